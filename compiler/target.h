/*!
 * \file target.h
 * \brief The machine that a compilation plans for.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "ingot/options.h"
#include "llvm/Support/Error.h"

namespace ingot {

llvm::Expected<gk::Target> describeTarget(const CompileOptions& options);

}  // namespace ingot
