/*!
 * \file aarch64.h
 * \brief Describes the AArch64 processors.
 */
#pragma once

#include <optional>

#include "dialects/kernel/target.h"
#include "llvm/ADT/StringRef.h"

namespace ingot::codegen::cpu {

/*! \brief By LLVM's name for a processor or for a version of the architecture, or `aarch64`. */
std::optional<gk::Target> describeAArch64(llvm::StringRef name);

}  // namespace ingot::codegen::cpu
