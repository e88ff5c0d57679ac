/*!
 * \file inputs.cc
 * \brief Chooses sizes that a plan accepts, and ranges of values that keep a graph finite.
 */
#include "compiler/check/inputs.h"

#include "compiler/tensors/random.h"
#include "runtime/sizes.h"

namespace ingot {
namespace {

using mlir::Operation;
using mlir::Value;
using runtime::DType;
using runtime::Tensor;

/*! \brief No multiple of a vector's length, so that both full vectors and tails run. */
constexpr int64_t kDefaultSize = 37;
/*! \brief Reshapes tend to need multiples of these, and broadcasts 1. */
constexpr std::array<int64_t, 7> kRoundSizes = {48, 64, 240, 256, 768, 1024, 1};

/*! \brief The sizes that are worth trying for a symbol, the preferred first. */
std::vector<int64_t> candidateSizes(const runtime::Plan& plan, const NamedSizes& given) {
  constexpr size_t kMaxCandidates = 32;
  constexpr int64_t kMaxSize = 1 << 16;
  llvm::SetVector<int64_t, std::vector<int64_t>> sizes;
  sizes.insert(kDefaultSize);
  sizes.insert_range(llvm::make_second_range(given));
  sizes.insert_range(kRoundSizes);
  for (const runtime::SizeOp& op : plan.sizeProgram) {
    if (op.kind == runtime::SizeOp::Kind::kConstant && op.a > 1 && op.a <= kMaxSize &&
        sizes.size() < kMaxCandidates) {
      sizes.insert(op.a);
    }
  }
  return sizes.takeVector();
}

/*! \brief What the ops after a value ask of it. Of two needs, the later one here wins. */
enum class Need : uint8_t {
  kNone,
  kPositive,  //!< In [0.25, 2].
  kLarge,     //!< In [2, 16]: the left side of a difference that must be positive.
  kFraction,  //!< In [1/16, 1/2]: the right side.
};

bool isConstant(Value value, llvm::function_ref<bool(double)> test) {
  while (mlir::isa_and_present<gk::ViewOp, gk::CastOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  auto constant = value.getDefiningOp<gk::ConstantOp>();
  auto real = constant ? mlir::dyn_cast<mlir::FloatAttr>(constant.getValue()) : nullptr;
  return real && test(real.getValueAsDouble());
}

/*! \brief What an op asks of an operand, given what is asked of its result. */
Need needOf(mlir::OpOperand& operand, Need result) {
  Operation* op = operand.getOwner();
  bool first = operand.getOperandNumber() == 0;
  if (mlir::isa<gk::SqrtOp, gk::RsqrtOp, gk::LogOp, gk::Log1pOp>(op) ||
      (mlir::isa<gk::DivOp, gk::RemOp>(op) && !first)) {
    return Need::kPositive;
  }
  if (mlir::isa<gk::AsinOp, gk::AcosOp>(op)) return Need::kFraction;
  if (mlir::isa<gk::AcoshOp>(op)) return Need::kLarge;
  if (mlir::isa<gk::PowOp>(op)) {
    bool whole = isConstant(op->getOperand(1), [](double x) { return x == std::floor(x); });
    if (result == Need::kFraction) return first ? result : Need::kPositive;
    return first && !whole ? Need::kPositive : Need::kNone;
  }
  if (result == Need::kNone) return result;
  if (mlir::isa<gk::SubOp>(op)) return first ? Need::kLarge : Need::kFraction;
  if (mlir::isa<gk::MulOp>(op)) return llvm::all_equal(op->getOperands()) ? Need::kNone : result;
  if (mlir::isa<gk::MaxOp>(op)) {
    auto isPositive = [](Value side) { return isConstant(side, [](double x) { return x > 0; }); };
    return llvm::any_of(op->getOperands(), isPositive) ? Need::kNone : result;
  }
  bool keepsSign = mlir::isa<gk::AddOp, gk::DivOp, gk::MinOp, gk::SelectOp, gk::CastOp, gk::CopyOp,
                             gk::TanhOp, gk::ViewOp, gk::ConcatOp, gk::GatherOp, gk::ScatterOp,
                             gk::ReduceOp, gk::ScanOp, gk::MatMulOp>(op);
  return keepsSign ? result : Need::kNone;
}

llvm::DenseMap<Value, Need> findNeeds(mlir::func::FuncOp graph) {
  llvm::DenseMap<Value, Need> needs;
  for (Operation& op : llvm::reverse(graph.front().without_terminator())) {
    Need result = needs.lookup(op.getResult(0));
    for (mlir::OpOperand& operand : op.getOpOperands()) {
      Need& need = needs[operand.get()];
      need = std::max(need, needOf(operand, result));
    }
  }
  return needs;
}

/*! \brief Multiplies normal floats by a power of two, through their exponents. */
void scale(const Tensor& tensor, int64_t exponent) {
  auto add = [&]<typename Bits>(Bits, int fractionBits) {
    for (Bits& bits : tensor.as<Bits>()) bits += exponent * (int64_t{1} << fractionBits);
  };
  switch (tensor.dtype()) {
    case DType::kFloat16:
      return add(uint16_t{}, 10);
    case DType::kBFloat16:
      return add(uint16_t{}, 7);
    case DType::kFloat32:
      return add(uint32_t{}, 23);
    case DType::kFloat64:
      return add(uint64_t{}, 52);
    default:
      return;
  }
}

}  // namespace

llvm::Expected<std::vector<int64_t>> chooseSizes(const runtime::Plan& plan,
                                                 const NamedSizes& given) {
  for (const auto& [name, size] : given) {
    if (llvm::is_contained(plan.symbols, name)) continue;
    return llvm::createStringError("the graph has no dynamic size named '" + name + "'");
  }
  std::vector<int64_t> symbols(plan.symbols.size());
  std::vector<size_t> open;
  for (auto [position, name] : llvm::enumerate(plan.symbols)) {
    if (auto found = given.find(name); found != given.end()) {
      symbols[position] = found->second;
    } else {
      open.push_back(position);
    }
  }
  auto accepts = [&] { return runtime::evaluateSizes(plan, symbols).ok(); };
  auto setAll = [&](int64_t size) {
    for (size_t position : open) symbols[position] = size;
  };

  std::vector<int64_t> candidates = candidateSizes(plan, given);
  for (int64_t common : candidates) {
    setAll(common);
    if (accepts()) return symbols;
    for (size_t position : open) {
      for (int64_t exception : candidates) {
        symbols[position] = exception;
        if (accepts()) return symbols;
      }
      symbols[position] = common;
    }
  }
  setAll(kDefaultSize);
  std::string cause = runtime::evaluateSizes(plan, symbols).message();
  return llvm::createStringError(open.empty() ? cause
                                              : "found no default sizes that fit: " + cause);
}

llvm::Expected<std::vector<Tensor>> makeInputs(const runtime::Plan& plan, const NamedSizes& sizes,
                                               uint64_t seed, runtime::Executor& executor) {
  llvm::Expected<std::vector<int64_t>> symbols = chooseSizes(plan, sizes);
  if (!symbols) return symbols.takeError();
  runtime::Result<std::vector<Tensor>> inputs =
      randomInputs(plan, *symbols, {.seed = seed}, executor);
  if (!inputs.ok()) return llvm::createStringError(inputs.message());
  return std::move(*inputs);
}

llvm::Expected<std::vector<Tensor>> makeInputs(mlir::func::FuncOp graph, const runtime::Plan& plan,
                                               const NamedSizes& sizes, uint64_t seed,
                                               runtime::Executor& executor) {
  llvm::Expected<std::vector<Tensor>> inputs = makeInputs(plan, sizes, seed, executor);
  if (!inputs) return inputs;
  llvm::DenseMap<Value, Need> needs = findNeeds(graph);
  for (auto [position, spec, input] : llvm::enumerate(plan.inputs, *inputs)) {
    Need need = needs.lookup(graph.getArgument(position));
    if (need == Need::kNone || spec.indexLimit >= 0) continue;
    fillRandom(input.view(), {.seed = seed * plan.inputs.size() + position, .positive = true},
               executor);
    if (need != Need::kPositive) scale(input, need == Need::kLarge ? 3 : -2);
  }
  return inputs;
}

}  // namespace ingot
