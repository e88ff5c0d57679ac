/*!
 * \file rewriter.h
 * \brief Builds what replaces an op, and recognises constants.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::passes::simplify {

/*! \brief Inserts ops just before one op, with its location. */
class Rewriter {
 public:
  explicit Rewriter(mlir::Operation* op) : builder_(op), loc_(op->getLoc()) {}

  template <typename Op, typename... Arguments>
  mlir::Value create(Arguments&&... arguments) {
    return Op::create(builder_, loc_, std::forward<Arguments>(arguments)...);
  }

  /*! \brief An elementwise op. Only `Cast` needs the result's `element`. */
  mlir::Value compute(gk::ScalarOp kind, llvm::ArrayRef<mlir::Value> operands,
                      mlir::Type element = {}) {
    return gk::createElementwise(builder_, loc_, kind, operands, element);
  }

  /*! \brief A constant of a real tensor type. */
  mlir::Value fill(mlir::Type tensor, mlir::TypedAttr value) {
    return create<gk::ConstantOp>(tensor, value);
  }
  mlir::Value fill(mlir::Type tensor, const llvm::APFloat& value) {
    return fill(tensor, builder_.getFloatAttr(mlir::getElementTypeOrSelf(tensor), value));
  }
  mlir::Value zeros(mlir::Type tensor) {
    return fill(tensor, builder_.getZeroAttr(mlir::getElementTypeOrSelf(tensor)));
  }
  mlir::Value ones(mlir::Type tensor) {
    return fill(tensor, builder_.getOneAttr(mlir::getElementTypeOrSelf(tensor)));
  }

  mlir::Value broadcast(mlir::Value input, llvm::ArrayRef<gk::Expr> shape) {
    return create<gk::BroadcastOp>(gk::tensorType(shape, gk::elementOf(input)), input);
  }
  mlir::Value transpose(mlir::Value input, llvm::ArrayRef<int64_t> permutation);

 private:
  mlir::OpBuilder builder_;
  mlir::Location loc_;
};

/*! \brief The number that fills a constant, or null. */
mlir::TypedAttr constantOf(mlir::Value value);
std::optional<llvm::APFloat> floatConstantOf(mlir::Value value);

/*! \brief Whether results of this element type may be kept in float32 rather than rounded. */
inline bool isNarrowFloat(mlir::Type element) { return element.isF16() || element.isBF16(); }

/*! \brief The op as an elementwise op, or null. A copy is there for its buffer, so it is none. */
gk::ElementwiseOp asComputation(mlir::Operation* op);

void replace(mlir::Operation* op, mlir::ValueRange replacements);
void eraseDeadOps(mlir::Block& block);

}  // namespace ingot::passes::simplify
