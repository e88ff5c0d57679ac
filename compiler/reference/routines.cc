/*!
 * \file routines.cc
 * \brief The plain meaning of each `gk.routine`.
 *
 * What LAPACK computes has no error bound here, and so is unknown. So are the boxes that are kept.
 */
#include "compiler/reference/routines.h"

#include <numeric>

#include "compiler/reference/accumulators.h"

namespace ingot::reference {
namespace {

using Kind = gk::Routine;

bool isOfKind(const Node& node, Kind kind) {
  const auto* routine = std::get_if<Routine>(&node.op);
  return routine && gk::RoutineOp(routine->op).getRoutine() == kind;
}

/*! \brief No element of a sorted row can be further off than the furthest of the row. */
void orderRow(std::span<const Element> row, DType type, gk::RoutineOp op,
              std::span<Element> result) {
  auto less = [&](Element a, Element b) {
    if (op.getDescending()) std::swap(a, b);
    if (!isFloat(type)) return integerFormat(type).less(a.integer, b.integer);
    return a.real < b.real || (std::isnan(b.real) && !std::isnan(a.real));
  };
  std::vector<int64_t> order(row.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::sort(order, [&](int64_t a, int64_t b) {
    return less(row[a], row[b]) || (!less(row[b], row[a]) && a < b);
  });
  double error = 0;
  for (Element x : row) error = std::max(error, x.error);
  auto areClose = [&](size_t a, size_t b) {
    if (error == 0 || std::max(a, b) >= row.size()) return false;
    Element x = row[order[a]];
    Element y = row[order[b]];
    double gap = isFloat(type) ? std::abs(x.real - y.real)
                               : integerFormat(type).distance(x.integer, y.integer);
    return !(gap > 2 * error);
  };
  for (auto [place, element] : llvm::enumerate(result)) {
    if (op.getRoutine() == Kind::Order) {
      bool inDoubt = error == kUnknown || areClose(place, place - 1) || areClose(place, place + 1);
      element = integerElement(order[place], inDoubt ? kUnknown : 0);
      continue;
    }
    element = row[order[place]];
    element.error = error == 0 && isFloat(type) && element.real == 0 ? kEitherZero : error;
    if (error > 0 && isFloat(type) && !std::isfinite(element.real)) element.error = kUnknown;
  }
}

llvm::Error multiplySparse(std::span<const Elements> operands, const Routine& routine,
                           const Node& node) {
  const Elements& columns = operands[1];
  const Elements& offsets = operands[2];
  int64_t width = routine.shapes.back()[1];
  auto malformed = [] { return llvm::createStringError("the sparse matrix is malformed"); };
  if (offsets.front().integer != 0 || offsets.back().integer != std::ssize(columns) ||
      !std::ranges::is_sorted(offsets, {}, [](Element x) { return x.integer; }) ||
      llvm::any_of(columns,
                   [&](Element x) { return x.integer < 0 || x.integer >= routine.shapes[3][0]; })) {
    return malformed();
  }
  FloatRules rules(node.type);
  FloatSum sum(node.type, /*serial=*/true);
  for (int64_t i = 0; i < node.count; ++i) {
    FloatSum::State state = sum.start();
    for (int64_t entry = offsets[i / width].integer; entry < offsets[i / width + 1].integer;
         ++entry)
      sum.add(state, rules.multiply(operands[0][entry],
                                    operands[3][columns[entry].integer * width + i % width]));
    node.elements()[i] = sum.finish(state);
  }
  return llvm::Error::success();
}

void reinterpret(const Elements& operand, DType from, const Node& node) {
  std::vector<uint8_t> bytes;
  bool isSure = true;
  for (Element x : operand) {
    uint64_t bits = x.integer;
    if (isFloat(from)) {
      llvm::APFloat real(x.real);
      bool isInexact = false;
      real.convert(from == DType::kFloat16    ? llvm::APFloat::IEEEhalf()
                   : from == DType::kBFloat16 ? llvm::APFloat::BFloat()
                   : from == DType::kFloat32  ? llvm::APFloat::IEEEsingle()
                                              : llvm::APFloat::IEEEdouble(),
                   llvm::APFloat::rmNearestTiesToEven, &isInexact);
      bits = real.bitcastToAPInt().getZExtValue();
      isSure &= !isInexact && !real.isNaN() && !std::signbit(x.error);
    }
    isSure &= x.isExact();
    for (int64_t byte = 0; byte < bytesOf(from); ++byte) bytes.push_back(bits >> (8 * byte));
  }
  std::vector<int64_t> offsets(node.count);
  std::iota(offsets.begin(), offsets.end(), 0);
  Memory{bytes.data(), node.type}.load(offsets, node.elements());
  if (!isSure) std::fill_n(node.elements(), node.count, integerElement(0, kUnknown));
}

}  // namespace

llvm::Error storeRoutine(std::vector<Node>& nodes, Node& node, std::span<const Elements> operands) {
  const auto& routine = std::get<Routine>(node.op);
  gk::RoutineOp op = routine.op;
  auto refuse = [&](llvm::StringRef cause) {
    return llvm::createStringError(gk::sourceName(op) + ": " + cause);
  };
  DType from = nodes[node.operands[0]].type;
  std::span<Element> result(node.elements(), node.count);
  switch (op.getRoutine()) {
    case Kind::Sort:
    case Kind::Order:
      for (int64_t row = 0, length = routine.shapes[0][1], kept = routine.shapes[1][1];
           row < routine.shapes[0][0]; ++row) {
        orderRow(std::span(operands[0]).subspan(row * length, length), from, op,
                 result.subspan(row * kept, kept));
      }
      break;
    case Kind::SparseProduct:
      return multiplySparse(operands, routine, node);
    case Kind::Reinterpret:
      reinterpret(operands[0], from, node);
      break;
    case Kind::Collect:
      if (operands[1][0].integer < 0 || operands[1][0].integer >= routine.shapes[2][0])
        return refuse("an index is out of range");
      llvm::copy(operands[0], &result[operands[1][0].integer * operands[0].size()]);
      break;
    case Kind::Repeat:
      for (size_t states = operands.size() / 2, i = 1; i <= states; ++i)
        llvm::copy(operands[i + states], nodes[node.operands[i]].elements());
      break;
    case Kind::Measure:
      for (auto [found, said] : llvm::zip(operands[0], routine.measured)) {
        if (integerFormat(from).distance(found.integer, said) > found.error)
          return refuse("a size differs from the one that the call measured last");
      }
      llvm::copy(operands[0], result.begin());
      break;
    case Kind::Check:
      if (operands[0][0].isExact() && operands[0][0].integer == 0)
        return refuse(op.getComplaint().value_or("a check failed"));
      result[0] = operands[0][0];
      break;
    case Kind::While:
      if (!operands[0][0].isExact()) return refuse("rounding decides when the loop ends");
      [[fallthrough]];
    case Kind::Carry:
      llvm::copy(operands[0], result.begin());
      break;
    default:
      llvm::fill(result, integerElement(0, node.type == DType::kBool ? 1 : kUnknown));
  }
  return llvm::Error::success();
}

std::optional<NodeId> jumpOf(const std::vector<Node>& nodes, NodeId id) {
  if (isOfKind(nodes[id], Kind::Repeat)) return nodes[id].operands[0];
  if (!isOfKind(nodes[id], Kind::While) || nodes[id].elements()->integer != 0) return std::nullopt;
  NodeId end = id;
  while (!isOfKind(nodes[end], Kind::Repeat) || nodes[end].operands[0] != id) ++end;
  return end + 1;
}

}  // namespace ingot::reference
