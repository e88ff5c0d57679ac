/*!
 * \file compare.h
 * \brief Judges computed tensors by the interpreter.
 */
#pragma once

#include <optional>
#include <span>
#include <string>

#include "compiler/reference/sizes.h"
#include "llvm/Support/Error.h"
#include "mlir/IR/Block.h"
#include "runtime/executor.h"

namespace ingot::reference {

struct Mismatch {
  size_t result;     //!< The first one that is wrong.
  std::string text;  //!< How many are wrong, and the first: position, got, expected and bound.
};

struct Comparison {
  std::optional<Mismatch> mismatch;
  int64_t elements = 0;  //!< The parts of a complex element count apart.
  int64_t loose = 0;     //!< Those whose bound exceeds 5% of their size plus that of neighbours.
  int64_t nans = 0;      //!< Those that must be NaN.
};

/*! \brief Compares `results` with what the block gives for `inputs`. Fails as `interpret` does. */
llvm::Expected<Comparison> compare(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                                   std::span<const runtime::TensorView> results,
                                   const NamedSizes& sizes, runtime::Executor& executor);

}  // namespace ingot::reference
