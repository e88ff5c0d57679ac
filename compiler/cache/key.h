/*!
 * \file key.h
 * \brief A digest of all that a compiled plan depends on.
 */
#pragma once

#include <array>
#include <optional>

#include "dialects/gk.h"
#include "dialects/kernel/target.h"
#include "ingot/options.h"

namespace ingot::cache {

using Key = std::array<uint8_t, 32>;

/*!
 * \brief Covers the graph with its names, the target, the options and this build of the compiler.
 *
 * There is none if the compiler was linked without a build ID, or a formula from outside fails.
 */
std::optional<Key> keyOf(mlir::func::FuncOp graph, const gk::Target& target,
                         const CompileOptions& options);

}  // namespace ingot::cache
