/*!
 * \file values.h
 * \brief Writes numbers into tensors of any element type.
 */
#pragma once

#include <cstring>

#include "compiler/reference/element.h"
#include "llvm/ADT/APFloat.h"
#include "runtime/tensor.h"

namespace ingot::test {

/*! \brief How many numbers a tensor holds: two for each complex element. */
inline int64_t countNumbers(const runtime::TensorView& tensor) {
  return tensor.bytes() / runtime::bytesOf(reference::partOf(tensor.dtype));
}

/*! \brief Sets a number to the low bits of `bits`. */
inline void setBits(const runtime::TensorView& tensor, int64_t position, uint64_t bits) {
  int64_t bytes = runtime::bytesOf(reference::partOf(tensor.dtype));
  std::memcpy(static_cast<char*>(tensor.data) + position * bytes, &bits, bytes);
}

/*! \brief Sets a number to the nearest float, or to an integer that `int64_t` holds. */
inline void setNumber(const runtime::TensorView& tensor, int64_t position, double value) {
  using runtime::DType;
  DType type = reference::partOf(tensor.dtype);
  uint64_t bits = 0;
  if (!reference::isFloat(type)) {
    bits = static_cast<int64_t>(value);
  } else if (type == DType::kFloat64) {
    bits = std::bit_cast<uint64_t>(value);
  } else if (type == DType::kFloat32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  } else {
    llvm::APFloat narrow(value);
    bool inexact = false;
    narrow.convert(type == DType::kFloat16 ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat(),
                   llvm::APFloat::rmNearestTiesToEven, &inexact);
    bits = narrow.bitcastToAPInt().getZExtValue();
  }
  setBits(tensor, position, bits);
}

}  // namespace ingot::test
