/*!
 * \file instructions.cc
 * \brief The instructions that the evaluator emits for a node.
 */
#include "passes/estimate/instructions.h"

#include "dialects/kernel/borders.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

// In operations or shuffles for each lane. Loads have ports of their own, and so count for little.
constexpr double kLoad = 0.4;
constexpr double kStore = 1.2;
constexpr double kHalfLoad = 0.8;
constexpr double kHalfStore = 0.7;
constexpr double kHalfCast = 0.75;
constexpr double kBoolLoad = 1;
constexpr double kStridedShuffles = 0.9;
constexpr double kWindowShuffles = 2.5;
constexpr double kLaneDivision = 5.5;
constexpr double kConcatPart = 4;
constexpr double kRangeMask = 1.5;

Instructions polynomial(double exponentials, Type element, double divisions = 0) {
  // Twice the digits take more terms.
  if (element.isF64()) exponentials *= 1.5;
  return {.exponentials = exponentials, .divisions = divisions, .latency = 45 * exponentials};
}

/*! \brief A function whose float32 form takes only so many exponentials with AVX-512. */
Instructions orTabled(Instructions portable, Type element, double exponentials) {
  if (!element.isF64()) portable.savedByTables = portable.exponentials - exponentials;
  return portable;
}

Instructions ofCast(Type from, Type to) {
  if (isBool(from) || isBool(to)) return {.operations = 1, .latency = 3};
  if (isFloat(from) && !isFloat(to)) return {.operations = 6, .shuffles = 1, .latency = 10};
  if (to.isBF16()) return {.operations = 6, .latency = 6};
  if (to.isF16()) return {.shuffles = kHalfCast, .latency = 14};
  bool same = isFloat(from) == isFloat(to) && widthOf(from) == widthOf(to);
  return same ? Instructions() : Instructions{.shuffles = 1, .latency = 5};
}

Instructions ofDivision(const Space& space, const Node& node, unsigned dim) {
  Type element = node.element();
  if (!isFloat(element)) {
    // Integers of 64 bits are divided one lane at a time.
    if (bytesOf(element) == 8) return {.operations = 4, .gathers = 3, .latency = 60};
    return {.operations = 6, .divisions = 3, .shuffles = 6, .latency = 35};
  }
  bool hoisted = node.variesAlong(dim) && !space.nodes[node.operands[1]].variesAlong(dim) &&
                 !node.value.getDefiningOp()->hasAttr(kExactAttr);
  if (hoisted) return {.operations = 2, .latency = 7};
  return {.operations = 1, .divisions = element.isF64() ? 1.6 : 1, .latency = 12};
}

Instructions ofCompute(const Space& space, const Node& node, unsigned dim) {
  Type element = space.nodes[node.operands.front()].element();
  switch (node.value.getDefiningOp<ElementwiseOp>().getScalarOp()) {
      // clang-format off
    case ScalarOp::Cast: return ofCast(element, node.element());
    case ScalarOp::Div: return ofDivision(space, node, dim);
    case ScalarOp::Rem: return isFloat(element) ? polynomial(1.2, element, 1)
                                                : ofDivision(space, node, dim);
    case ScalarOp::Max:
    case ScalarOp::Min: return {.operations = 1.5, .latency = 3};
    case ScalarOp::Sqrt: return {.operations = 1, .divisions = 1.5, .latency = 16};
    case ScalarOp::Rsqrt: return {.operations = 2, .divisions = 2.5, .latency = 28};
    case ScalarOp::Exp: return orTabled(polynomial(1, element), element, 0.55);
    case ScalarOp::Expm1: return polynomial(1, element);
    case ScalarOp::Log: return orTabled(polynomial(1.5, element), element, 0.7);
    case ScalarOp::Log1p: return polynomial(1.6, element);
    case ScalarOp::Tanh: return polynomial(1.2, element, 1);
    case ScalarOp::Erf: return orTabled(polynomial(1.7, element), element, 0.9);
    case ScalarOp::Erfc: return orTabled(polynomial(3, element, 1), element, 2.2);
    case ScalarOp::Sin:
    case ScalarOp::Cos: return polynomial(1.7, element);
    case ScalarOp::Asin:
    case ScalarOp::Acos:
    case ScalarOp::Atan: return polynomial(1.1, element, 1.2);
    case ScalarOp::Atan2: return polynomial(1.5, element, 1);
    case ScalarOp::Asinh:
    case ScalarOp::Acosh: return polynomial(3, element, 2.5);
    case ScalarOp::Pow: return polynomial(5, element);
    // It has 75 operations, on words of half the operands' width.
    case ScalarOp::Threefry: return {.operations = 40, .shuffles = 2, .latency = 60};
    default: return {.operations = 1, .latency = 3};
      // clang-format on
  }
}

/*! \brief What it takes to compute an offset in every lane. */
double operationsOf(const Space& space, const Expr& offset) {
  // No instruction gives the high half of a 64-bit product, so such lanes are divided one by one.
  double division = space.narrow ? kLaneDivision : 8 * kLaneDivision;
  double operations = 2.0 * static_cast<double>(offset.terms().size());
  offset.walk([&](const AtomData& atom) {
    bool divides = atom.kind == AtomData::Kind::kFloorDiv || atom.kind == AtomData::Kind::kMod;
    if (!divides || atom.invariant) return;
    operations += llvm::isPowerOf2_64(atom.rhs.asConstant().value_or(0)) ? 1 : division;
  });
  return operations;
}

Instructions ofLoad(const Profile& profile, const Node& node, unsigned dim, int64_t lanes) {
  Instructions cost = instructionsToLoad(node.element());
  Stride stride = profile.strideOf(node, dim, lanes);
  double apart = stride.elements * (isComplex(elementOf(node.value)) ? 2 : 1);
  if (stride.masked) cost.operations += kRangeMask;
  if (stride.kind == Stride::Kind::kWindow) {
    cost.operations += operationsOf(profile.space, node.offset);
    cost.shuffles += kWindowShuffles;
  } else if (stride.kind == Stride::Kind::kIrregular || apart > kMaxShuffledStride) {
    cost.operations += operationsOf(profile.space, node.offset);
    // No instruction gathers elements of under four bytes, so each is tested, loaded and inserted.
    cost.gathers += bytesOf(node.element()) < 4 ? 1.5 : 1;
  } else if (apart > 1) {
    cost.shuffles += kStridedShuffles * apart;
  }
  return cost;
}

Instructions widened(const Instructions& narrow, double width) {
  Instructions wide{.latency = narrow.latency};
  wide.add(narrow, width);
  wide.gathers = narrow.gathers;
  return wide;
}

}  // namespace

void Instructions::add(const Instructions& other, double times) {
  operations += times * other.operations;
  exponentials += times * other.exponentials;
  savedByTables += times * other.savedByTables;
  divisions += times * other.divisions;
  shuffles += times * other.shuffles;
  gathers += times * other.gathers;
}

double Instructions::issueMicros(const Target& target) const {
  double polynomials =
      exponentials - (savedByTables > 0 && target.has("avx512f") ? savedByTables : 0);
  return operations / target.operationsPerMicro + polynomials / target.exponentialsPerMicro +
         shuffles / target.shufflesPerMicro + gathers / target.gathersPerMicro;
}

double widthOf(Type element) {
  return std::max(static_cast<double>(bytesOf(element)) / 4, isFloat(element) ? 1 : 0.0);
}

Instructions instructionsFor(const Profile& profile, const Node& node, unsigned dim,
                             int64_t lanes) {
  const Space& space = profile.space;
  double width = widthOf(node.element());
  switch (node.kind) {
    case Node::Kind::kLoad:
      return widened(ofLoad(profile, node, dim, lanes), std::max(width, 1.0));
    case Node::Kind::kCompute:
      width = std::max(width, widthOf(space.nodes[node.operands.back()].element()));
      return widened(ofCompute(space, node, dim), width);
    case Node::Kind::kInteger:
      return {.operations = operationsOf(space, node.positions.front())};
    case Node::Kind::kConcat:
      if (findBorders(space, node, uint64_t{1} << dim)) return {.operations = 0.5, .latency = 1};
      return {.operations = kConcatPart * static_cast<double>(node.positions.size()), .latency = 2};
    case Node::Kind::kGather:
      return {.operations = space.nodes[node.operands.front()].variesAlong(dim) ? 8.0 : 0};
    default:
      return {};
  }
}

Instructions instructionsToLoad(Type element) {
  if (element.isF16() || element.isBF16()) return {.operations = kLoad, .shuffles = kHalfLoad};
  return {.operations = isBool(element) ? kBoolLoad : kLoad};
}

Instructions instructionsToStore(const Store& store) {
  Type element = partOf(elementOf(store.value));
  Instructions cost{.operations = kStore};
  if (element.isF16() || element.isBF16()) cost.shuffles += kHalfStore;
  if (element.isBF16()) cost.operations += 6;
  if (store.parts.size() == 2) cost.shuffles += 1;
  return widened(cost, std::max(widthOf(element), 1.0) * static_cast<double>(store.parts.size()));
}

Instructions instructionsToCombine(const Node& anchor) {
  Type element = anchor.element();
  auto reduce = anchor.value.getDefiningOp<ReduceOp>();
  Instructions cost{.operations = 1, .latency = isFloat(element) ? 3.0 : 1};
  // An extremum also tests for NaN.
  if (reduce && isFloat(element) && reduce.getCombiner() >= Combiner::Max) cost.operations = 3;
  return widened(cost, widthOf(element));
}

}  // namespace ingot::passes
