/*!
 * \file control.h
 * \brief Formulas that steer a call: sizes that depend on data, checks, loops and routines.
 */
#pragma once

#include "expanders/composite.h"

namespace ingot::expanders {

/*! \brief A `gk.routine` with that result. */
Tensor callRoutine(gk::Routine routine, llvm::ArrayRef<Tensor> inputs, llvm::ArrayRef<Expr> shape,
                   mlir::Type element, bool descending = false);

/*! \brief The elements of an integer tensor of static shape, as sizes. A negative one fails the
 * call. */
Shape measure(const Tensor& values, llvm::StringRef complaint = "a size is negative",
              llvm::StringRef names = "");
/*! \brief The attribute of a composite that measures, and `measure` with the names that it gives.
 */
Option sizeNames();
Shape measure(const Call& call, const Tensor& values);

/*! \brief Fails the call unless every element holds. */
void check(const Tensor& holds, const llvm::Twine& complaint);

/*! \brief The ops that are built from its construction to `repeat` are its body. */
class Loop {
 public:
  Loop(const Tensor& condition, llvm::ArrayRef<Tensor> initial);

  /*! \brief In the body, those of the current round. After it, the last ones. */
  llvm::ArrayRef<Tensor> states() const { return states_; }
  void repeat(const Tensor& condition, llvm::ArrayRef<Tensor> next);

 private:
  Results states_;
  Tensor goesOn_;
  Tensor head_;
};

/*! \brief Gives the next states, and then any number of rows. The step is an int64 of rank 0. */
using Round = llvm::function_ref<Results(const Tensor& step, llvm::ArrayRef<Tensor> states)>;

/*! \brief The last states, and then the rows of all rounds, stacked along a new first axis. */
Results forSteps(Scope& scope, const Expr& count, llvm::ArrayRef<Tensor> initial, Round round);

}  // namespace ingot::expanders
