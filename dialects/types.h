/*!
 * \file types.h
 * \brief Tensor types with symbolic extents, and the classes of their elements.
 */
#pragma once

#include "dialects/expr.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace ingot::gk {

inline constexpr int64_t kMaxRank = 32;
/*! \brief The limit on the product of a tensor's static, non-zero extents. */
inline constexpr int64_t kMaxElements = int64_t{1} << 44;

bool isFloat(mlir::Type element);
/*! \brief Whether it is an integer of 8 to 64 bits. */
bool isInteger(mlir::Type element);
bool isComplex(mlir::Type element);
inline bool isBool(mlir::Type element) { return element.isSignlessInteger(1); }
inline bool isNumber(mlir::Type element) { return isFloat(element) || isInteger(element); }
inline bool isReal(mlir::Type element) { return isNumber(element) || isBool(element); }
/*! \brief The type of a complex element's parts; any other type itself. */
mlir::Type partOf(mlir::Type element);
/*! \brief The size of an element in memory. */
int64_t bytesOf(mlir::Type element);

/*! \brief The NumPy name of an element type, such as `float32`. */
std::string dtypeName(mlir::Type element);
/*! \brief The element type with that name, or null. */
mlir::Type findElement(mlir::MLIRContext* context, llvm::StringRef name);

/*! \brief Whether a shape has no negative extent and keeps to the limits above. */
bool isValidShape(llvm::ArrayRef<Expr> shape);
/*! \brief Whether it is a ranked tensor with a known element, a valid shape and named extents. */
bool isTensor(mlir::Type type);
mlir::RankedTensorType tensorType(llvm::ArrayRef<Expr> shape, mlir::Type element);
/*! \brief The tensor type of the same shape with another element. */
mlir::Type withElement(mlir::Type tensor, mlir::Type element);

Shape shapeOf(mlir::Type tensor);
inline Shape shapeOf(mlir::Value tensor) { return shapeOf(tensor.getType()); }
inline Expr elementCount(mlir::Value tensor) { return product(shapeOf(tensor)); }
inline mlir::Type elementOf(mlir::Value tensor) {
  return mlir::cast<mlir::RankedTensorType>(tensor.getType()).getElementType();
}
inline Expr byteCount(mlir::Value tensor) {
  return elementCount(tensor) * bytesOf(elementOf(tensor));
}

}  // namespace ingot::gk
