/*!
 * \file product.h
 * \brief How a CPU tiles a matrix product, and where it finds the factors.
 *
 * The packing of weights, the estimator and the emitters all take their answers from here.
 */
#pragma once

#include "dialects/kernel/space.h"
#include "dialects/kernel/target.h"

namespace ingot::gk {

namespace product_dims {
enum Dimension : unsigned { kBatch, kRow, kColumn, kDepth };
}  // namespace product_dims

/*! \brief The part of a result that is summed in registers. Its columns are one *panel*. */
struct RegisterTile {
  int64_t lanes = 0;
  int64_t vectors = 0;
  int64_t rows = 0;

  /*! \brief The tile that wastes least on a result with so many columns. */
  RegisterTile(const Expr& columns, mlir::Type element, const Target& target);
  int64_t columns() const { return lanes * vectors; }
};

/*! \brief A left factor that is read where it lies: in runs of neighbours along the depth. */
struct RunsInPlace {
  NodeId load = 0;
  Expr length;  //!< It divides the depth.
  /*! \brief A run is zeros, as in the padding of a convolution, if one of these is negative. */
  llvm::SmallVector<Expr> bounds;
};

/*! \brief A right factor whose panels can be read where they lie. */
struct PanelsInPlace {
  NodeId load = 0;
  Expr stride;            //!< From one step of the depth to the next.
  bool isPacked = false;  //!< Each panel is whole and contiguous, as a packed weight's is.
};

/*! \brief The load, perhaps widened, whose columns are neighbours and whose depth has a stride. */
std::optional<PanelsInPlace> findPanels(const Space& space, NodeId factor, unsigned columnDim,
                                        unsigned depthDim, int64_t columns);

/*! \brief The load that gives a factor in runs. `element` is what it must be stored as. */
std::optional<RunsInPlace> findRuns(const Space& space, NodeId factor, unsigned depthDim,
                                    mlir::Type element);

/*!
 * \brief A task is one panel of one block of rows. A thread takes neighbouring tasks together, a
 * block of the depth at a time, so that the left factor's block stays in its cache.
 */
struct ProductTiling {
  RegisterTile tile;
  std::optional<RunsInPlace> left;
  std::optional<PanelsInPlace> right;
  int64_t mostRows = 0;
  int64_t mostPanels = 0;
  int64_t blockDepth = 0;
  Expr rowBlocks;
  Expr blockRows;
  Expr panels;

  ProductTiling(const Space& space, const Target& target);
};

}  // namespace ingot::gk
