/*!
 * \file avx512.cc
 * \brief Calls LLVM's intrinsics for AVX-512, one register at a time.
 */
#include "codegen/math/avx512.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace ingot::codegen::math {
namespace {

using namespace mlir;

constexpr int64_t kLanes = 16;
constexpr int64_t kCurrentRounding = 4;

/// Applies `emit` to each register's worth of the operands, filling up a short one with repeats.
Value byRegisters(ImplicitLocOpBuilder& b, ValueRange operands,
                  function_ref<Value(ValueRange)> emit) {
  auto each = [&](function_ref<Value(Value)> change) {
    return llvm::map_to_vector(operands, change);
  };
  auto pick = [&](Value x, Value y, int64_t count, function_ref<int64_t(int64_t)> lane) -> Value {
    return vector::ShuffleOp::create(b, x, y, llvm::map_to_vector(llvm::seq(count), lane));
  };
  auto type = dyn_cast<VectorType>(operands.front().getType());
  if (!type) {
    Value whole = emit(each([&](Value x) -> Value {
      return vector::BroadcastOp::create(b, VectorType::get(kLanes, x.getType()), x);
    }));
    return vector::ExtractOp::create(b, whole, 0);
  }
  int64_t lanes = type.getNumElements();
  if (lanes == kLanes) return emit(operands);
  auto part = [&](int64_t first, int64_t count) {
    auto lane = [&](int64_t i) { return (first + i) % lanes; };
    return byRegisters(b, each([&](Value x) { return pick(x, x, count, lane); }), emit);
  };
  int64_t half = std::max(lanes / 2, kLanes);
  Value low = part(0, half);
  return pick(low, lanes < kLanes ? low : part(half, half), lanes, std::identity());
}

Value call(ImplicitLocOpBuilder& b, StringRef name, ValueRange arguments, Type element) {
  return LLVM::CallIntrinsicOp::create(b, VectorType::get(kLanes, element),
                                       b.getStringAttr("llvm.x86.avx512." + name), arguments)
      .getResult(0);
}

/// An instruction whose intrinsic also takes a mask and a rounding mode.
Real callUnmasked(StringRef name, ArrayRef<Real> operands, std::optional<int> immediate = {}) {
  ImplicitLocOpBuilder& b = operands.front().builder();
  auto emit = [&](ValueRange registers) {
    SmallVector<Value> arguments(registers);
    if (immediate) arguments.push_back(arith::ConstantIntOp::create(b, *immediate, 32));
    arguments.append({registers.front(), arith::ConstantIntOp::create(b, -1, kLanes),
                      arith::ConstantIntOp::create(b, kCurrentRounding, 32)});
    return call(b, name, arguments, b.getF32Type());
  };
  return {b, byRegisters(b, llvm::map_to_vector(operands, [](Real x) { return x.value(); }), emit)};
}

}  // namespace

Real lookUp(const LaneTable& table, Bits index) {
  ImplicitLocOpBuilder& b = index.builder();
  auto type = VectorType::get(kLanes, b.getF32Type());
  Value entries = arith::ConstantOp::create(b, DenseElementsAttr::get(type, ArrayRef(table)));
  auto emit = [&](ValueRange x) {
    return call(b, "permvar.sf.512", {entries, x[0]}, b.getF32Type());
  };
  return {b, byRegisters(b, index.value(), emit)};
}

Real piecewise(Real x, ArrayRef<LaneTable> coefficients, Bits index) {
  Real sum = lookUp(coefficients.back(), index);
  for (const LaneTable& table : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, lookUp(table, index));
  return sum;
}

Real timesPowerOfTwo(Real x, Real exponent) {
  return callUnmasked("mask.scalef.ps.512", {x, exponent});
}

Mask isSubnormal(Real x) {
  ImplicitLocOpBuilder& b = x.builder();
  Value subnormals = arith::ConstantIntOp::create(b, 0x20, 32);
  auto emit = [&](ValueRange r) {
    return call(b, "fpclass.ps.512", {r[0], subnormals}, b.getI1Type());
  };
  return {b, byRegisters(b, x.value(), emit)};
}

Real exponentOf(Real x) { return callUnmasked("mask.getexp.ps.512", x); }

Real mantissaNearOne(Real x) {
  // The low two bits choose the interval. The others drop the sign, and make NaN of a negative x.
  return callUnmasked("mask.getmant.ps.512", x, 0b1111);
}

}  // namespace ingot::codegen::math
