/*!
 * \file fiber.cc
 * \brief A function with a stack of its own.
 *
 * `swapcontext` makes a system call for the signal mask, so it only enters a new stack, and
 * `_longjmp` does the switching from then on.
 */
// The fortified `_longjmp` refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "runtime/gpu/fiber.h"

#include <sys/mman.h>

#include <atomic>

namespace ingot::runtime::gpu {
namespace {

// Unoptimised code keeps every value of a large kernel on the stack. Only what is used is backed.
constexpr size_t kStackBytes = size_t{2} << 20;

thread_local Fiber* starting = nullptr;

}  // namespace

Fiber::~Fiber() {
  if (stack_) munmap(stack_, kStackBytes);
}

void Fiber::enter() {
  Fiber* self = starting;
  for (;;) {
    self->pause();
    self->body_();
  }
}

Status Fiber::start() {
  void* pages = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) return failure("cannot allocate the stacks of the simulator's threads");
  stack_ = pages;
  madvise(pages, kStackBytes, MADV_NOHUGEPAGE);
  // Stacks that all began at one offset in a page would share a few sets of the cache.
  static std::atomic<size_t> count = 0;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = pages, .ss_size = kStackBytes - count++ % 251 * 320};
  makecontext(&context, enter, 0);
  starting = this;
  if (_setjmp(outside_) == 0) setcontext(&context);
  return {};
}

void Fiber::resume() {
  if (_setjmp(outside_) == 0) _longjmp(inside_, 1);
}

void Fiber::pause() {
  if (_setjmp(inside_) == 0) _longjmp(outside_, 1);
}

}  // namespace ingot::runtime::gpu
