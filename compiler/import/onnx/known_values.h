/*!
 * \file known_values.h
 * \brief Evaluates the small tensors that follow from shapes and constants alone.
 */
#pragma once

#include <variant>

#include "dialects/gk.h"

namespace ingot::onnx {

/*! \brief An integer or a bool as an expression over named sizes, or a float. */
using Known = std::variant<gk::Expr, double>;
using KnownElements = llvm::SmallVector<Known, 1>;

/*! \brief It works on primitives, so an ONNX op needs no rule of its own. */
class KnownValues {
 public:
  /*! \brief Takes in an op whose operands it has seen. */
  void evaluate(mlir::Operation* op);
  /*! \brief In row-major order; null unless all are known. */
  const KnownElements* find(mlir::Value value) const;

 private:
  std::optional<Known> elementOf(mlir::Operation* op, int64_t offset) const;
  std::optional<Known> at(mlir::Value value, const gk::Expr& offset) const;

  llvm::DenseMap<mlir::Value, KnownElements> values_;
};

}  // namespace ingot::onnx
