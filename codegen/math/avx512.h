/*!
 * \file avx512.h
 * \brief The instructions of AVX-512 that MLIR has no op for, on float32 lanes of any number.
 *
 * A scalar goes through the same instruction as a vector, and so gets the same bits.
 */
#pragma once

#include <array>

#include "codegen/math/real.h"

namespace ingot::codegen::math {

/// As many constants as one register holds. On Zen 4, choosing from two registers costs as much as
/// the multiply-add that a table twice as long would save.
using LaneTable = std::array<float, 16>;

/// The entry that the low four bits choose.
Real lookUp(const LaneTable& table, Bits index);

/// Horner's rule, with the coefficients that `index` chooses and the lowest power first.
Real piecewise(Real x, llvm::ArrayRef<LaneTable> coefficients, Bits index);

/// x 2^floor(exponent), with one rounding.
Real timesPowerOfTwo(Real x, Real exponent);

Mask isSubnormal(Real x);

/// floor(log2 |x|), also of subnormals, zeros and infinities.
Real exponentOf(Real x);

/// x scaled by a power of two into [3/4, 3/2): NaN below zero, and 1 for zeros and infinity.
Real mantissaNearOne(Real x);

}  // namespace ingot::codegen::math
