/*!
 * \file thread_pool.h
 * \brief The default executor.
 */
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/executor.h"

namespace ingot::runtime {

/*!
 * \brief Runs tasks on the caller and on workers that start at first use, and again after `fork`.
 *
 * A caller that finds the pool busy runs its own tasks rather than wait.
 */
class ThreadPool final : public Executor {
 public:
  static constexpr int kMaxThreads = 1024;

  /*! \param threads Counts the caller. Zero means `availableProcessors()`. */
  explicit ThreadPool(int threads = 0);
  ~ThreadPool() override;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /*! \brief The process's one pool of that size, so that many models need few threads. */
  static ThreadPool& shared(int threads);

  int threads() const { return threads_; }
  void parallelFor(int64_t tasks, TaskBody body) override;

 private:
  class Crew;
  Crew& currentCrew();

  int threads_;
  std::atomic<Crew*> crew_ = nullptr;
};

}  // namespace ingot::runtime
