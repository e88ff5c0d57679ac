/*!
 * \file interpreter.h
 * \brief The plain meaning of a block of gk primitives, with an error bound on each element.
 *
 * It shares no code with the emitters, which it judges. docs/checking.md describes the bounds.
 */
#pragma once

#include <span>

#include "compiler/reference/element.h"
#include "compiler/reference/sizes.h"
#include "llvm/Support/Error.h"
#include "mlir/IR/Block.h"
#include "runtime/executor.h"

namespace ingot::reference {

/*! \brief Consecutive elements of one result. */
struct ResultBatch {
  size_t result;
  int part;  //!< 1 for the imaginary parts of a complex result.
  std::span<const int64_t> offsets;
  const Element* elements;
};

/*!
 * \brief Evaluates the body of a graph or a kernel, and passes each element of each result to
 * `use`.
 *
 * Several threads call `use` at once, in no particular order. Fails on inputs or sizes that do not
 * suit the block, on an index out of range, and when memory runs out.
 */
llvm::Error interpret(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                      const NamedSizes& sizes, runtime::Executor& executor,
                      llvm::function_ref<void(const ResultBatch&)> use);

}  // namespace ingot::reference
