/*!
 * \file wait_word.h
 * \brief A word that threads wait on: spinning for a moment, then asleep on a futex.
 */
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/abi.h"

namespace ingot::runtime {

/*! \brief Whoever changes `value` calls `wake`. Waiters are in groups, one for each bit. */
class alignas(abi::kAlignment) WaitWord {
 public:
  static constexpr uint32_t kAllGroups = ~uint32_t{0};

  /*! \brief Returns the value once it is no longer `old`. Spins for longer while `isNear`. */
  uint32_t waitWhile(uint32_t old, const std::atomic<bool>& isNear, uint32_t group = kAllGroups);

  /*! \brief Costs a system call only when someone is asleep. */
  void wake(uint32_t groups = kAllGroups);

  std::atomic<uint32_t> value = 0;

 private:
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace ingot::runtime
