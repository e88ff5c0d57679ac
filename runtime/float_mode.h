/*!
 * \file float_mode.h
 * \brief The floating-point mode that generated code expects.
 */
#pragma once

#include <xmmintrin.h>

namespace ingot::runtime {

/*! \brief While it lives, this thread rounds to nearest, keeps subnormals and does not trap. */
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if (differs()) _mm_setcsr(kDefault);
  }
  ~DefaultFloatMode() {
    if (differs()) _mm_setcsr(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  static constexpr unsigned kDefault = _MM_MASK_MASK;

  bool differs() const { return (saved_ & ~_MM_EXCEPT_MASK) != kDefault; }

  unsigned saved_ = _mm_getcsr();
};

}  // namespace ingot::runtime
