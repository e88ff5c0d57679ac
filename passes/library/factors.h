/*!
 * \file factors.h
 * \brief What a vendor library can be told about the factors of a product.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::passes {

/*! \brief An element of a value, as one of the tensor that the value is a view of. */
struct Origin {
  mlir::Value tensor;
  gk::Expr offset;
};

/*! \brief Looks through views as far as `stop`, and through a cast that widens `narrow`. */
Origin findOrigin(mlir::Value value, gk::Expr offset, mlir::Type narrow = {},
                  mlir::Value stop = {});

/*! \brief The operand of a cast from `narrow`, or else the value itself. */
mlir::Value beforeWidening(mlir::Value value, mlir::Type narrow);

/*! \brief How a library reads the factors of a product. */
struct Factors {
  gk::Routine routine = gk::Routine::MatMul;
  llvm::SmallVector<mlir::Value, 3> tensors;  //!< In the routine's order.
  gk::Shape geometry;                         //!< As `gk.kernel` lists it, with nothing added.
  size_t termField = 0;                       //!< Where `geometry` says what is added.
  /*! \brief A bias has `biasLength` elements, each of which serves so many results in a row. */
  gk::Expr biasLength;
  gk::Expr biasRepeat = 1;
};

/*! \brief The factors as strided matrices of `narrow`, if given. Copies those that are none. */
Factors asMatrices(gk::MatMulOp product, mlir::Type narrow);

/*! \brief The factors as an image and its filters, if the product is a convolution. */
std::optional<Factors> asConvolution(gk::MatMulOp product, mlir::Type narrow);

/*! \brief A value with the tensor's elements in their order, that some buffer holds. */
mlir::Value inBuffer(mlir::OpBuilder& builder, mlir::Value tensor);

}  // namespace ingot::passes
