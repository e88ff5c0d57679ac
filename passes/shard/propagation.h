/*!
 * \file propagation.h
 * \brief Chooses how the ranks share each op. It looks at the whole graph, and at no one rank.
 */
#pragma once

#include "passes/shard/route.h"
#include "passes/shard/rules.h"

namespace ingot::passes::shard {

/*! \brief One choice for each axis of the mesh. */
struct Sharing {
  llvm::SmallVector<Choice, 2> choices;

  Layout operand(unsigned position) const;
  Layout result() const;
};

struct Decisions {
  llvm::DenseMap<mlir::Operation*, Sharing> ops;
  /*! \brief Where each value lies once any partial results are combined. */
  llvm::DenseMap<mlir::Value, Layout> homes;
  llvm::SmallVector<Layout> outputs;
};

/*! \brief The graph holds only primitives, and the extents that it asks to split are static. */
Decisions propagate(mlir::func::FuncOp graph, const gk::Mesh& mesh, const gk::Target& target);

}  // namespace ingot::passes::shard
