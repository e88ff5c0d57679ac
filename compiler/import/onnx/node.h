/*!
 * \file node.h
 * \brief One node of a model, as the formula of its op sees it.
 */
#pragma once

#include "compiler/import/onnx/known_values.h"
#include "compiler/import/onnx/size_facts.h"
#include "compiler/import/onnx/weights.h"
#include "expanders/formula.h"

namespace ingot::onnx {

using expanders::Axes;
using expanders::Expr;
using expanders::Results;
using expanders::Shape;
using expanders::Tensor;

/*! \brief A mistake fails the scope and gives a harmless value. See Note [Poison]. */
struct Node {
  expanders::Scope& scope;
  llvm::ArrayRef<mlir::Value> inputs;  //!< Null where one is left out.
  llvm::ArrayRef<StringRef> outputs;   //!< Empty where one is not wanted.
  int64_t opset;
  expanders::Options options;
  const TensorProto* tensor;  //!< The attribute of that type, or null.
  const KnownValues& known;
  SizeFacts& facts;
  WeightReader& weights;
  mlir::Value isTaken;  //!< Whether a call takes the branch that the node is in; null if all do.
  /*! \brief Imports a graph of the node's. Its nodes count only where the condition holds, if any.
   */
  llvm::function_ref<Results(StringRef name, llvm::ArrayRef<Tensor> inputs, mlir::Value condition)>
      subgraph;

  bool has(size_t input) const { return input < inputs.size() && inputs[input]; }
  bool wants(size_t output) const { return output < outputs.size() && !outputs[output].empty(); }
  Tensor operator[](size_t input) const;
  /*! \brief The input, or else a number of that type. */
  Tensor orElse(size_t input, expanders::Number number, mlir::Type element) const {
    return has(input) ? (*this)[input] : scope.fill(number, element);
  }
  llvm::SmallVector<Tensor> all() const;
  /*! \brief An attribute that is a list of floats, or nothing. */
  llvm::SmallVector<double> reals(StringRef name) const;
  /*! \brief A float attribute. */
  double real(StringRef name, float fallback) const;

  /*! \brief Whether an input is left out, or follows from shapes and constants. */
  bool isKnown(size_t input) const;
  /*! \brief The same, where it may not depend on a dynamic size either. */
  bool isFixed(size_t input) const;
  /*! \brief The elements of an input, which must be known. */
  KnownElements elements(size_t input) const;
  /*! \brief Those of integers. Unless they are known, each call measures them, and none may be
   * negative. */
  Shape sizes(size_t input) const;
  /*! \brief The only element of an input of any type, rounded toward zero. */
  Expr size(size_t input) const;
  /*! \brief The elements of an input, which must be fixed. */
  Axes integers(size_t input) const;
  /*! \brief A list that is an attribute before opset `since`, and from then on an input. */
  std::optional<Axes> list(StringRef name, size_t input, int64_t since) const;

  /*! \brief `measure` and `check`, which cannot fail a call that does not take the node's branch.
   */
  Shape measured(const Tensor& values) const;
  void demand(const Tensor& holds, const llvm::Twine& complaint) const;

  /*! \brief The tensor with the facts that are known by now in its shape. */
  Tensor settled(const Tensor& x) const;
  /*! \brief Learns from extents that broadcast with each other, aligned on the right. */
  void meet(llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b) const;
  /*! \brief Nothing is learned in a branch that a call may not take. */
  void equate(const Expr& a, const Expr& b) const {
    if (!isTaken) facts.equate(a, b, scope.location());
  }
  /*! \brief The tensors, settled after all have met. */
  llvm::SmallVector<Tensor> together(llvm::ArrayRef<Tensor> tensors) const;
  /*! \brief A gather whose indices cannot fail a call that does not take the node's branch. */
  Tensor lookUp(const Tensor& x, const Tensor& indices, int64_t axis) const;
  /*! \brief The same for `takeAlong`. */
  Tensor lookUpAlong(const Tensor& x, const Tensor& indices, int64_t axis) const;
  /*! \brief A matrix product whose operands' sizes have met. */
  Tensor product(const Tensor& a, const Tensor& b) const;

  using Setting = std::pair<StringRef, std::variant<int64_t, double, Axes, StringRef>>;
  mlir::DictionaryAttr settings(llvm::ArrayRef<Setting> values) const;
  Results callAll(StringRef composite, llvm::ArrayRef<Tensor> operands,
                  llvm::ArrayRef<Setting> values = {}) const;
  /*! \brief The first result of one of Ingot's composites. */
  Tensor call(StringRef composite, llvm::ArrayRef<Tensor> operands,
              llvm::ArrayRef<Setting> values = {}) const;
};

}  // namespace ingot::onnx
