/*!
 * \file weights.cc
 * \brief The elements of a `gk.weight`, which stay in the file that they came from.
 */
#include "dialects/weights.h"

#include <sys/mman.h>

#include "llvm/Support/Process.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace ingot::gk {

using namespace mlir;

DenseResourceElementsAttr weightIn(std::shared_ptr<const llvm::MemoryBuffer> file, StringRef bytes,
                                   RankedTensorType type, StringRef key) {
  // MLIR's own blobs are all mutable, so `dropPages` can tell a mapped file by this.
  bool isMutable = file->getBufferKind() != llvm::MemoryBuffer::MemoryBuffer_MMap;
  auto keep = [file = std::move(file)](void*, size_t, size_t) {};
  return DenseResourceElementsAttr::get(
      type, key, AsmResourceBlob({bytes.data(), bytes.size()}, 1, std::move(keep), isMutable));
}

StringRef bytesOf(WeightOp weight) {
  ArrayRef<char> bytes = weight.getValue().getData();
  return {bytes.data(), bytes.size()};
}

TypedAttr numberIn(StringRef bytes, Type element) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytesOf(element));
  APInt number(element.getIntOrFloatBitWidth(), isBool(element) ? bits != 0 : bits);
  if (auto real = dyn_cast<FloatType>(element))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), number));
  return IntegerAttr::get(element, number);
}

void dropPages(WeightOp weight, StringRef part) {
  AsmResourceBlob* blob = weight.getValue().getRawHandle().getBlob();
  if (!blob || blob->isMutable()) return;
  const char* first = part.data();
  size_t head = reinterpret_cast<uintptr_t>(first) % llvm::sys::Process::getPageSizeEstimate();
  madvise(const_cast<char*>(first - head), head + part.size(), MADV_DONTNEED);
}

}  // namespace ingot::gk
