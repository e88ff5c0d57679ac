/*!
 * \file merge.h
 * \brief The phase that merges the partial results of many blocks, in a fixed order.
 */
#pragma once

#include "codegen/gpu/nest.h"

namespace ingot::codegen::gpu {

struct Merge {
  gk::Run results;  //!< With one lane or none, as in the phases before, so that both round alike.
  gk::Expr parts;
  llvm::ArrayRef<gk::NodeId> anchors;
  llvm::ArrayRef<PhaseArray> partials;  //!< For each anchor, a row of results for each part.
};

/*! \brief `finish` runs in one thread for each result, with the anchors defined. */
void emitMerge(Nest& nest, const Merge& merge, llvm::function_ref<void(Block&)> finish);

}  // namespace ingot::codegen::gpu
