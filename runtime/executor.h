/*!
 * \file executor.h
 * \brief The parallel-for hook, through which a host can supply its own threads.
 */
#pragma once

#include <concepts>
#include <cstdint>

namespace ingot::runtime {

/*! \brief A borrowed callable that runs tasks [begin, end). */
class TaskBody {
 public:
  template <std::invocable<int64_t, int64_t> Callable>
  TaskBody(const Callable& callable)
      : callable_(&callable), invoke_([](const void* erased, int64_t begin, int64_t end) {
          (*static_cast<const Callable*>(erased))(begin, end);
        }) {}

  void operator()(int64_t begin, int64_t end) const { invoke_(callable_, begin, end); }

 private:
  const void* callable_;
  void (*invoke_)(const void*, int64_t, int64_t);
};

/*! \brief Something that runs independent tasks. Any number of threads may call it at once. */
class Executor {
 public:
  virtual ~Executor() = default;

  /*! \brief Calls `body` on non-empty ranges that partition [0, tasks), and waits for them. */
  virtual void parallelFor(int64_t tasks, TaskBody body) = 0;
};

/*! \brief Runs every task on the calling thread. */
struct InlineExecutor : Executor {
  void parallelFor(int64_t tasks, TaskBody body) override {
    if (tasks > 0) body(0, tasks);
  }
};

}  // namespace ingot::runtime
