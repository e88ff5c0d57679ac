/*!
 * \file fiber.h
 * \brief A function with a stack of its own, which can pause and be resumed.
 */
#pragma once

#include <ucontext.h>

#include <csetjmp>
#include <functional>

#include "runtime/status.h"

namespace ingot::runtime::gpu {

/*! \brief It may be dropped while paused, so its frames must hold nothing that needs destroying. */
class Fiber {
 public:
  explicit Fiber(std::function<void()> body) : body_(std::move(body)) {}
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /*! \brief Gets a stack. The fiber then runs its body over and over, pausing after each time. */
  Status start();
  /*! \brief Runs it until it pauses. */
  void resume();
  /*! \brief Called from within. */
  void pause();

 private:
  static void enter();

  std::function<void()> body_;
  void* stack_ = nullptr;
  jmp_buf inside_ = {};
  jmp_buf outside_ = {};
};

}  // namespace ingot::runtime::gpu
