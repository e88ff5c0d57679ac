/*!
 * \file guarded_tensor.h
 * \brief A tensor between pages that fault, to catch any access beyond it.
 */
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include "runtime/tensor.h"

namespace ingot::test {

class GuardedTensor {
 public:
  enum class Placement : uint8_t {
    kAtStart,    //!< A read before it faults.
    kAtEnd,      //!< A read after it faults.
    kUnaligned,  //!< One element into a page.
  };

  GuardedTensor(runtime::DType dtype, runtime::Shape shape, Placement placement)
      : shape_(std::move(shape)), view_{dtype, shape_} {
    size_t lead = placement == Placement::kUnaligned ? runtime::bytesOf(dtype) : 0;
    room_ = llvm::alignTo(lead + view_.bytes(), page_);
    if (placement == Placement::kAtEnd) lead = room_ - view_.bytes();
    void* pages = mmap(nullptr, room_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) llvm::report_bad_alloc_error("cannot map a guarded tensor");
    start_ = static_cast<char*>(pages) + page_;
    protect(PROT_READ | PROT_WRITE);
    std::memset(start_, kFiller, room_);
    view_.data = start_ + lead;
  }
  ~GuardedTensor() { munmap(start_ - page_, room_ + 2 * page_); }
  GuardedTensor(const GuardedTensor&) = delete;
  GuardedTensor& operator=(const GuardedTensor&) = delete;

  const runtime::TensorView& view() const { return view_; }

  void makeReadOnly() { protect(PROT_READ); }

  /*! \brief Whether the bytes between the tensor and its guards are as they were. */
  bool isIntact() const {
    auto isFiller = [](char byte) { return byte == kFiller; };
    char* data = static_cast<char*>(view_.data);
    return std::all_of(start_, data, isFiller) &&
           std::all_of(data + view_.bytes(), start_ + room_, isFiller);
  }

 private:
  static constexpr char kFiller = 0x5b;

  void protect(int access) {
    if (mprotect(start_, room_, access) != 0) llvm::report_bad_alloc_error("cannot protect pages");
  }

  size_t page_ = sysconf(_SC_PAGESIZE);
  runtime::Shape shape_;
  runtime::TensorView view_;
  char* start_;
  size_t room_;
};

}  // namespace ingot::test
