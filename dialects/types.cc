/*!
 * \file types.cc
 * \brief Tensor types with symbolic extents, and the classes of their elements.
 */
#include "dialects/types.h"

#include "dialects/gk.h"

namespace ingot::gk {

using namespace mlir;

bool isFloat(Type element) {
  return element.isF32() || element.isF16() || element.isF64() || element.isBF16();
}

bool isInteger(Type element) {
  auto integer = dyn_cast<IntegerType>(element);
  return integer && !integer.isSigned() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth());
}

bool isComplex(Type element) {
  return isa<ComplexType>(element) && (partOf(element).isF32() || partOf(element).isF64());
}

Type partOf(Type element) {
  auto complex = dyn_cast<ComplexType>(element);
  return complex ? complex.getElementType() : element;
}

int64_t bytesOf(Type element) {
  int64_t part = (partOf(element).getIntOrFloatBitWidth() + 7) / 8;
  return isa<ComplexType>(element) ? 2 * part : part;
}

std::string dtypeName(Type element) {
  if (isBool(element)) return "bool";
  const char* family = isComplex(element)            ? "complex"
                       : element.isBF16()            ? "bfloat"
                       : isFloat(element)            ? "float"
                       : element.isUnsignedInteger() ? "uint"
                                                     : "int";
  return family + std::to_string(8 * bytesOf(element));
}

Type findElement(MLIRContext* context, StringRef name) {
  Builder b(context);
  SmallVector<Type, 16> all = {b.getF32Type(),
                               b.getF16Type(),
                               b.getI1Type(),
                               b.getF64Type(),
                               b.getBF16Type(),
                               ComplexType::get(b.getF32Type()),
                               ComplexType::get(b.getF64Type())};
  for (unsigned width : {8, 16, 32, 64}) {
    all.append({b.getIntegerType(width), b.getIntegerType(width, /*isSigned=*/false)});
  }
  auto* found = llvm::find_if(all, [&](Type type) { return dtypeName(type) == name; });
  return found == all.end() ? Type() : *found;
}

bool isValidShape(ArrayRef<Expr> shape) {
  int64_t count = 1;
  for (const Expr& extent : shape) {
    int64_t size = extent.asConstant().value_or(1);
    if (size < 0 || size > kMaxElements / count) return false;
    count *= std::max<int64_t>(size, 1);
  }
  return std::ssize(shape) <= kMaxRank;
}

bool isTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !(isReal(tensor.getElementType()) || isComplex(tensor.getElementType()))) {
    return false;
  }
  if (!tensor.getEncoding()) return tensor.hasStaticShape() && isValidShape(shapeOf(type));
  auto sizes = dyn_cast<SizesAttr>(tensor.getEncoding());
  return sizes && isValidShape(sizes.getValues()) &&
         type == tensorType(sizes.getValues(), tensor.getElementType());
}

RankedTensorType tensorType(ArrayRef<Expr> shape, Type element) {
  SmallVector<int64_t> sizes;
  for (const Expr& extent : shape) {
    sizes.push_back(extent.asConstant().value_or(ShapedType::kDynamic));
  }
  if (ShapedType::isStaticShape(sizes)) return RankedTensorType::get(sizes, element);
  return RankedTensorType::get(sizes, element, SizesAttr::get(element.getContext(), shape));
}

Type withElement(Type tensor, Type element) {
  auto ranked = dyn_cast<RankedTensorType>(tensor);
  return ranked ? RankedTensorType::get(ranked.getShape(), element, ranked.getEncoding()) : tensor;
}

Shape shapeOf(Type tensor) {
  auto ranked = cast<RankedTensorType>(tensor);
  if (Attribute sizes = ranked.getEncoding()) return Shape(cast<SizesAttr>(sizes).getValues());
  return {ranked.getShape().begin(), ranked.getShape().end()};
}

}  // namespace ingot::gk
