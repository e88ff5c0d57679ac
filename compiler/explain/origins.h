/*!
 * \file origins.h
 * \brief Traces the primitives in kernels back to the ops and tensors of the source file.
 *
 * Every pass keeps locations, so each primitive is given one of its own before the passes run.
 */
#pragma once

#include "dialects/gk.h"
#include "llvm/ADT/StringMap.h"

namespace ingot::explanation {

class Origins {
 public:
  /*! \brief Source ops are numbered in the order of the graph. */
  using OpId = size_t;

  struct SourceTensor {
    std::string name;
    mlir::Type type;
  };

  /*! \brief Expands the composites of a graph, and marks every primitive. */
  mlir::LogicalResult mark(mlir::func::FuncOp graph);

  /*! \brief What a primitive came from: first the op that gives its result, then any it absorbed.
   */
  llvm::SmallVector<OpId, 2> opsOf(mlir::Operation* primitive);

  /*!
   * \brief Whether it is a constant, or a view or an index that only serves an op's arithmetic.
   *
   * These are shared among ops and copied into kernels, so they do not show where an op is
   * computed.
   */
  bool isIncidental(mlir::Operation* primitive);

  /*! \brief The tensor that a primitive's result is; null if that is a step inside a source op. */
  const SourceTensor* tensorOf(mlir::Value result) const;

  /*! \brief Indexed by `OpId`. An op that is a constant has none. */
  llvm::ArrayRef<std::string> opNames() const { return opNames_; }

 private:
  struct Primitive {
    mlir::Type type;
    std::optional<SourceTensor> tensor;
  };

  OpId findOp(const std::string& name);

  std::vector<std::string> opNames_;
  llvm::StringMap<OpId> opIds_;
  llvm::DenseSet<OpId> computing_;
  std::vector<Primitive> primitives_;  //!< Indexed by the number in an opaque location.
};

}  // namespace ingot::explanation
