/*!
 * \file shares.h
 * \brief A loop's tasks, as one contiguous share for each thread.
 */
#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/abi.h"
#include "runtime/executor.h"

namespace ingot::runtime {

class Shares {
 public:
  explicit Shares(int threads) : shares_(threads) {}

  /*! \brief Starts a loop. No thread may be at work. */
  void divide(int64_t tasks) {
    count_ = static_cast<int>(std::min<int64_t>(tasks, std::ssize(shares_)));
    int64_t begin = 0;
    for (int i = 0; i < count_; ++i) {
      shares_[i].next.store(begin, std::memory_order_relaxed);
      begin += tasks / count_ + (i < tasks % count_ ? 1 : 0);
      shares_[i].end = begin;
    }
  }

  /*! \brief How many threads have a share. */
  int count() const { return count_; }

  /*! \brief Drains the thread's own share, and then the others. */
  void work(int thread, TaskBody body) {
    for (int i = 0; i < count_; ++i) shares_[(thread + i) % count_].drain(body);
  }

 private:
  struct alignas(abi::kAlignment) Share {
    /*! \brief Runs a third of what is left at a time: large pieces first, small ones to even out.
     */
    void drain(TaskBody body) {
      int64_t begin = next.load(std::memory_order_relaxed);
      while (begin < end) {
        int64_t stop = begin + (end - begin - 1) / 3 + 1;
        if (!next.compare_exchange_weak(begin, stop, std::memory_order_relaxed)) continue;
        body(begin, stop);
        begin = stop;
      }
    }

    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  std::vector<Share> shares_;
  int count_ = 0;
};

}  // namespace ingot::runtime
