/*!
 * \file json_sizes.h
 * \brief Gives meaning to the dynamic extents of descriptors, and holds tensors to them.
 */
#pragma once

#include "compiler/import/json_description.h"
#include "expanders/tensor.h"

namespace ingot::json {

/*! \brief The extent that each symbol of a graph stands for. */
class SizeTable {
 public:
  /*! \brief Makes a named size of each dynamic extent of the graph's inputs. */
  explicit SizeTable(const GraphDesc& graph);

  const gk::Shape& inputShape(size_t position) const { return inputShapes_[position]; }

  /*! \brief The value of an extent, unless it is dynamic and has no symbol that was seen before. */
  std::optional<gk::Expr> lookUp(const ExtentDesc& extent) const;

  /*! \brief As `lookUp`, but a new symbol has the value of its formula, if that can be known. */
  std::optional<gk::Expr> derive(const ExtentDesc& extent) const;

  /*!
   * \brief `x` with the type that the descriptor states, which must be able to be its own.
   *
   * A new symbol names the extent of `x`. Extents that may or may not agree are checked by each
   * call.
   */
  expanders::Tensor check(const expanders::Tensor& x, const TensorDesc& described);

 private:
  const llvm::StringMap<std::string>& formulas_;
  llvm::StringMap<gk::Expr> extents_;
  std::vector<gk::Shape> inputShapes_;
};

}  // namespace ingot::json
