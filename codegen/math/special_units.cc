/*!
 * \file special_units.cc
 * \brief The float32 functions for which a GPU's special-function units are accurate enough.
 */
#include "codegen/math/functions.h"
#include "codegen/math/reduction.h"

namespace ingot::codegen::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

mlir::Value callInEachLane(mlir::ImplicitLocOpBuilder& b, llvm::StringRef name, mlir::Value x) {
  auto vector = mlir::dyn_cast<mlir::VectorType>(x.getType());
  if (!vector) {
    return mlir::LLVM::CallIntrinsicOp::create(b, x.getType(), b.getStringAttr(name), x)
        .getResult(0);
  }
  llvm::SmallVector<mlir::Value> lanes;
  for (int64_t lane = 0; lane < vector.getNumElements(); ++lane)
    lanes.push_back(callInEachLane(b, name, mlir::vector::ExtractOp::create(b, x, lane)));
  return mlir::vector::FromElementsOp::create(b, vector, lanes);
}

}  // namespace

// exp(x) = 2^r * 2^n * 2^n, where x log2(e) = 2 n + r. The unit is within 2 ulp of 2^r, and the two
// roundings of r add 0.7 at most.
mlir::Value expOnGpu(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  // Like `clamp`, these keep NaN, and each is one instruction from sm_80 on.
  mlir::Value low = x.constant(-2 * ln2 * x.exponentBias()).value();
  x = {b, mlir::arith::MaximumFOp::create(b, operand, low)};
  x = {b, mlir::arith::MinimumFOp::create(b, x.value(), x.constant(89).value())};
  Nearest nearest(x, log2e / 2, x.exponentBias());
  constexpr double kHigh = static_cast<float>(log2e);
  Real r = fma(x, log2e - kHigh, fma(x, kHigh, nearest.times(-2)));
  Real scale = nearest.powerOfTwo();
  return (Real(b, callInEachLane(b, "llvm.nvvm.ex2.approx.ftz", r.value())) * scale * scale)
      .value();
}

mlir::Value rsqrtOnGpu(mlir::ImplicitLocOpBuilder& b, mlir::Value x) {
  return callInEachLane(b, "llvm.nvvm.rsqrt.approx.f", x);
}

}  // namespace ingot::codegen::math
