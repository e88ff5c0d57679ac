/*!
 * \file plans.h
 * \brief Hand-written plans and kernels, which let the runtime be tested without the compiler.
 */
#pragma once

#include <cstdint>

#include "runtime/abi.h"
#include "runtime/plan.h"

namespace ingot::test {

runtime::SizeId addSize(runtime::Plan& plan, runtime::SizeOp::Kind kind, int64_t a, int64_t b = 0);
runtime::SizeId addConstant(runtime::Plan& plan, int64_t value);

/*! \brief Appends code that jumps to a function of the test program, and returns its offset. */
uint64_t addJump(runtime::Plan& plan, abi::Entry function);

/*! \brief The sizes that `squaredSumPlan` starts with. */
enum SampleSize : uint8_t { kRows, kOne, kFour, kTensorBytes };

/*!
 * \brief `z = (x + y)²` over int32 of shape [n, 1], as two kernels with a temporary between them.
 *
 * Both have one task for each row, and their code is position independent.
 */
runtime::Plan squaredSumPlan();

}  // namespace ingot::test
