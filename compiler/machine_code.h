/*!
 * \file machine_code.h
 * \brief Takes emitted kernels to the code of a plan, on several threads.
 */
#pragma once

#include "compiler/launches.h"

namespace ingot {

/*!
 * \brief Compiles for the plan's device, and tells its phases where they start.
 * \param threads Zero for all that the process may use. The code does not depend on it.
 */
mlir::LogicalResult addMachineCode(KernelCode& kernels, const gk::Target& target, int threads,
                                   runtime::Plan& plan);

}  // namespace ingot
