/*!
 * \file float_mode.h
 * \brief The floating-point mode that generated code expects.
 */
#pragma once

#ifdef __aarch64__
#include <cstdint>
#else
#include <xmmintrin.h>
#endif

namespace ingot::runtime {

/*! \brief While it lives, this thread rounds to nearest, keeps subnormals and does not trap. */
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if (differs()) write(kDefault);
  }
  ~DefaultFloatMode() {
    if (differs()) write(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#ifdef __aarch64__
  using Word = uint64_t;
  static constexpr Word kDefault = 0;
  static constexpr Word kFlags = 0;  // They have a register of their own.

  static Word read() {
    Word word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    return word;
  }
  static void write(Word word) { asm volatile("msr fpcr, %0" : : "r"(word) : "memory"); }
#else
  using Word = unsigned;
  static constexpr Word kDefault = _MM_MASK_MASK;
  static constexpr Word kFlags = _MM_EXCEPT_MASK;

  static Word read() { return _mm_getcsr(); }
  static void write(Word word) { _mm_setcsr(word); }
#endif

  bool differs() const { return (saved_ & ~kFlags) != kDefault; }

  Word saved_ = read();
};

}  // namespace ingot::runtime
