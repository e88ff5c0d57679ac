/*!
 * \file sweeps.h
 * \brief The passes over its data that a chain of reductions needs, and what each node costs.
 */
#pragma once

#include "dialects/kernel/space.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"

namespace ingot::gk {

/*! \brief One pass over the reduced elements. */
struct Sweep {
  llvm::SmallVector<NodeId> reductions;
  llvm::SmallVector<NodeId, 0> crossReductions;
  llvm::SmallVector<const Store*> stores;

  /*! \brief The nodes that it evaluates at each element. */
  llvm::SmallVector<NodeId> roots(const Space& space) const;
};

/*!
 * \brief The sweeps in order. Only the last one stores, so no sweep reads an input that an
 * earlier one has updated in place.
 */
llvm::SmallVector<Sweep> planSweeps(const Space& space);

/*! \brief The stores made once for each reduction, after the last sweep. */
llvm::SmallVector<const Store*> rowStores(const Space& space);

/*! \brief The nodes that `roots` need, not looking behind anchors or nodes that `stop` accepts. */
llvm::BitVector neededNodes(const Space& space, llvm::ArrayRef<NodeId> roots,
                            llvm::function_ref<bool(NodeId)> stop = nullptr);

/*! \brief What a sweep needs, loads aside, that varies along the kept `dim` but no reduced one. */
llvm::SmallVector<NodeId> sameAlongRows(const Space& space, const Sweep& sweep, unsigned dim);

/*! \brief The costly values that a CPU's sweeps over a row share, with the first to need each. */
llvm::MapVector<NodeId, size_t> keptBetweenSweeps(const Space& space, llvm::ArrayRef<Sweep> sweeps);

/*! \brief The nodes needed by everything that the space stores. */
llvm::BitVector neededByStores(const Space& space, llvm::function_ref<bool(NodeId)> stop);

/*! \brief Roughly how many vector instructions a node takes. */
int64_t instructionsOf(const Node& node);

}  // namespace ingot::gk
