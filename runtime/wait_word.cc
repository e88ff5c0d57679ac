/*!
 * \file wait_word.cc
 * \brief Spins, yields and sleeps.
 */
#include "runtime/wait_word.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>

namespace ingot::runtime {
namespace {

// Long enough to span the gap between two launches or two calls, and about the cost of a wake-up.
constexpr std::chrono::microseconds kSpinTime{80};
// A virtual machine that lets a processor sleep can take milliseconds to get it back.
constexpr std::chrono::microseconds kLongestSpin{3000};

// A few microseconds. Yielding hands the core to a thread with real work, if one is waiting.
constexpr int kPausesPerYield = 128;

void pauseBriefly() {
#ifdef __aarch64__
  // `yield` takes no time on a core that has one thread.
  asm volatile("isb");
#else
  __builtin_ia32_pause();
#endif
}

}  // namespace

uint32_t WaitWord::waitWhile(uint32_t old, const std::atomic<bool>& isNear, uint32_t group) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  Clock::time_point deadline = start + kSpinTime;
  do {
    for (int i = 0; i < kPausesPerYield; ++i) {
      if (uint32_t now = value.load(); now != old) return now;
      pauseBriefly();
    }
    sched_yield();
    if (isNear.load(std::memory_order_relaxed))
      deadline = std::min(Clock::now() + kSpinTime, start + kLongestSpin);
  } while (Clock::now() < deadline);

  ++sleepers_;
  uint32_t now = value.load();
  for (; now == old; now = value.load()) {
    syscall(SYS_futex, &value, FUTEX_WAIT_BITSET_PRIVATE, old, nullptr, nullptr, group);
  }
  --sleepers_;
  return now;
}

void WaitWord::wake(uint32_t groups) {
  if (sleepers_.load() == 0) return;
  syscall(SYS_futex, &value, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, groups);
}

}  // namespace ingot::runtime
