/*!
 * \file line_joiner.h
 * \brief Joins the end of one row and the start of the next into whole cache lines.
 *
 * Only a whole line can be stored past the cache. An ordinary store to the line that two rows
 * share must first read it, and holds up the streaming stores behind it.
 */
#pragma once

#include "codegen/cpu/nest.h"

namespace ingot::codegen::cpu {

/*! \brief A vector of stored elements on its way to a result. */
struct VectorStore {
  Pointer result;
  mlir::Value offset;
  mlir::Value value;
  int64_t parts = 1;  //!< 2 for complex elements, whose parts alternate in `value`.

  Pointer target(Ir& b) const { return result.at(b, b.mul(offset, parts)); }
  void write(Ir& b, const Mask& mask) const;
};

/*!
 * \brief Holds back the live lanes of the current vector, which is aligned in the results and has
 * a `skip`. They go to `writeWhole` once later calls fill the vector, and are otherwise stored
 * plainly when another vector comes or the task ends. All `stores` have one offset.
 */
void joinLine(Task& task, llvm::ArrayRef<VectorStore> stores,
              llvm::function_ref<void(llvm::ArrayRef<VectorStore>)> writeWhole);

}  // namespace ingot::codegen::cpu
