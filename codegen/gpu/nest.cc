/*!
 * \file nest.cc
 * \brief The memory that a GPU skeleton works in.
 */
#include "codegen/gpu/nest.h"

namespace ingot::codegen::gpu {

using namespace mlir;

int64_t alignedBytes(Type element, int64_t count) {
  return llvm::divideCeilSigned(count * gk::bytesOf(element), gk::kAccessBytes) * gk::kAccessBytes;
}

Pointer Block::shared(Type element, int64_t count) {
  Pointer array = transient(element, count, 0);
  keptBytes += alignedBytes(element, count);
  return array;
}

Pointer Block::transient(Type element, int64_t count, int64_t byteOffset) {
  int64_t start = keptBytes + byteOffset;
  peakBytes = std::max(peakBytes, start + alignedBytes(element, count));
  return {Pointer{sharedMemory, b.getI8Type()}.at(b, b.index(start)).address, element};
}

Pointer Block::global(const PhaseArray& array) {
  Value base = eval.buffer(kernel.getNumOperands() + kernel.getNumResults(), b.getI8Type()).address;
  Pointer units{base, VectorType::get({gk::kAccessBytes}, b.getI8Type())};
  return {units.at(b, eval.index(array.start)).address, array.element};
}

Pointer Block::result(const gk::Store& store) {
  return eval.buffer(kernel.getNumOperands() + store.result,
                     gk::partOf(gk::elementOf(store.value)));
}

}  // namespace ingot::codegen::gpu
