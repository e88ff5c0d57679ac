/*!
 * \file scalar_ops.h
 * \brief The elementwise ops and the combiners, on scalars or vectors in register form.
 */
#pragma once

#include "codegen/common/ir.h"
#include "dialects/gk.h"

namespace ingot::codegen {

/*! \brief Computes an elementwise op on real operands that all have the same number of lanes. */
mlir::Value emitElementwise(Ir& b, gk::ElementwiseOp op, mlir::ValueRange operands);

mlir::Value emitExp(Ir& b, mlir::Value x);

/*! \brief Two factors, such that `x * first * second` is `x / divisor` to within 2 ulp. */
std::pair<mlir::Value, mlir::Value> emitReciprocal(Ir& b, mlir::Value divisor);

/*! \brief The arithmetic of a reduction or a scan. */
class Reducer {
 public:
  /*! \brief `anchor` is a reduction, a scan or a scatter; any other op sums. */
  Reducer(Ir& b, mlir::Operation* anchor);

  /*! \brief The element of the accumulator of one block of terms. */
  mlir::Type type() const;
  /*! \brief The element in which blocks are combined: `f64` for a sum of floats. */
  mlir::Type wideType() const;
  mlir::Value identity(mlir::Type type) const;
  mlir::Value combine(mlir::Value total, mlir::Value term) const;
  /*! \brief Combines the lanes of a vector, in a fixed tree. */
  mlir::Value acrossLanes(mlir::Value vector) const;
  mlir::Value widen(mlir::Value value) const;
  mlir::Value narrow(mlir::Value value) const;

 private:
  Ir& b_;
  gk::Combiner combiner_ = gk::Combiner::Sum;
  mlir::Type element_;
};

}  // namespace ingot::codegen
