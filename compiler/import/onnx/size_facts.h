/*!
 * \file size_facts.h
 * \brief What a model needs of its sizes but states nowhere, such as `total = past + length`.
 */
#pragma once

#include <set>

#include "compiler/import/onnx/size_samples.h"
#include "expanders/tensor.h"

namespace ingot::onnx {

/*!
 * \brief Facts are learned where two extents meet. The graph is then imported again, and has one
 * expression for both; each call is checked against the facts.
 */
class SizeFacts {
 public:
  size_t count() const { return facts_.size(); }
  /*! \brief From now on, learns nothing. */
  void close() { isClosed_ = true; }

  /*! \brief The size, with all that is known put in. */
  gk::Expr apply(const gk::Expr& size) const;
  gk::Shape apply(llvm::ArrayRef<gk::Expr> shape) const;

  /*! \brief Learns what makes two sizes equal, if that is plain. */
  void equate(const gk::Expr& a, const gk::Expr& b, mlir::Location origin);
  /*! \brief The same, unless they are sizes of inputs, either of which a caller may make 1. */
  void broadcast(const gk::Expr& a, const gk::Expr& b, mlir::Location origin);

  /*! \brief Builds ops that nothing uses, whose requirements are the facts. */
  void enforce(mlir::OpBuilder& builder) const;

 private:
  struct Fact {
    gk::Expr value;
    mlir::Location origin;
  };

  bool chooseSides(const gk::Expr& difference, const Samples& valid, int choices,
                   mlir::Location origin);
  void solveForName(const gk::Expr& difference, const gk::Expr& preferred, mlir::Location origin);

  std::map<gk::Expr, Fact> facts_;  //!< By atom.
  std::set<gk::Expr> weighed_;      //!< The differences that have given what they can.
  bool isClosed_ = false;
};

}  // namespace ingot::onnx
