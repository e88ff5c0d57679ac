/*!
 * \file thread_pool.cc
 * \brief Shares a loop's tasks among the caller and whichever workers turn up.
 */
#include "runtime/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include "runtime/processors.h"
#include "runtime/shares.h"
#include "runtime/wait_word.h"

namespace ingot::runtime {
namespace {

/*! \brief A number that differs between a process and its forked child. */
uint64_t forkGeneration() {
  static std::atomic<uint64_t> generation = 0;
  [[maybe_unused]] static int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

/*!
 * \brief Moves a new thread off this one's processor, and then lets it run wherever it could
 * before.
 *
 * Linux often starts a thread beside its parent, where it can wait for 10 ms or more.
 */
void moveAway(std::thread& worker) {
  cpu_set_t allowed;
  int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  if (pthread_setaffinity_np(worker.native_handle(), sizeof(others), &others) == 0) {
    pthread_setaffinity_np(worker.native_handle(), sizeof(allowed), &allowed);
  }
}

}  // namespace

// Note [The gate]
//
// A loop must not wait for a worker that is asleep or has no core. So no task is assigned: thread
// i starts on share i, which keeps its cache warm from one call to the next, and then drains the
// others. The caller can therefore finish alone.
//
// Workers read the loop's description only from inside the gate, a word that holds an "open" bit
// and the number of workers inside. The caller opens it, works until no task is left to take,
// closes it, and waits only for those inside. A latecomer finds it closed, or joins a later loop.
class ThreadPool::Crew {
 public:
  explicit Crew(int threads) : shares_(threads) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  ~Crew() {
    stopping_ = true;
    ++epoch_.value;
    epoch_.wake();
    for (std::thread& worker : workers_) worker.join();
  }

  /*! \brief Whether this is a parent process's crew, whose threads do not exist here. */
  bool isInherited() const { return generation_ != forkGeneration(); }

  /*! \brief Runs the loop, unless another one is running. */
  bool tryRun(int64_t tasks, TaskBody body) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    body_ = &body;
    shares_.divide(tasks);
    hireWorkers();
    gate_.value = kOpen;
    ++epoch_.value;
    epoch_.wake(groupOf(shares_.count() - 1) * 2 - 1);
    shares_.work(0, body);
    uint32_t inside = gate_.value &= ~kOpen;
    while (inside != 0) inside = gate_.waitWhile(inside, busy_);
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  static constexpr uint32_t kOpen = uint32_t{1} << 31;

  /*! \brief Lets a loop with few tasks wake only the workers that have a share in it. */
  static uint32_t groupOf(int thread) { return uint32_t{1} << std::min(thread, 31); }

  void hireWorkers() {
    if (!canHire_ || std::ssize(workers_) + 1 >= shares_.count()) return;
    // Workers inherit this mask, which leaves the host's signals to the host's threads.
    sigset_t blocked, saved;
    sigfillset(&blocked);
    for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPROF}) sigdelset(&blocked, signal);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    try {
      for (auto thread = static_cast<int>(workers_.size()) + 1; thread < shares_.count();
           ++thread) {
        moveAway(workers_.emplace_back(&Crew::serve, this, thread, epoch_.value.load()));
      }
    } catch (const std::system_error&) {
      canHire_ = false;  // The threads that exist drain the shares of those that do not.
    }
    pthread_sigmask(SIG_SETMASK, &saved, nullptr);
  }

  void serve(int thread, uint32_t epoch) {
    pthread_setname_np(pthread_self(), "ingot-worker");
    while (true) {
      epoch = epoch_.waitWhile(epoch, busy_, groupOf(thread));
      if (stopping_) return;
      if (!enterGate()) continue;
      if (thread < shares_.count()) shares_.work(thread, *body_);
      if (--gate_.value == 0) gate_.wake();
    }
  }

  bool enterGate() {
    uint32_t state = gate_.value.load();
    while ((state & kOpen) != 0) {
      if (gate_.value.compare_exchange_weak(state, state + 1)) return true;
    }
    return false;
  }

  WaitWord epoch_;  //!< Counts loops.
  WaitWord gate_;
  const TaskBody* body_ = nullptr;
  Shares shares_;
  std::vector<std::thread> workers_;
  uint64_t generation_ = forkGeneration();
  bool canHire_ = true;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> stopping_ = false;
};

ThreadPool::ThreadPool(int threads)
    : threads_(std::min(threads > 0 ? threads : availableProcessors(), kMaxThreads)) {}

// Never destroyed: another thread may still be calling a model when the process exits.
ThreadPool& ThreadPool::shared(int threads) {
  static std::array<std::atomic<ThreadPool*>, kMaxThreads + 1> pools = {};
  auto fresh = std::make_unique<ThreadPool>(threads);
  ThreadPool* pool = nullptr;
  return pools[fresh->threads()].compare_exchange_strong(pool, fresh.get()) ? *fresh.release()
                                                                            : *pool;
}

ThreadPool::~ThreadPool() {
  Crew* crew = crew_.load();
  if (crew != nullptr && !crew->isInherited()) delete crew;
}

// An inherited crew is abandoned: it may be in the middle of a loop, and cannot be joined.
ThreadPool::Crew& ThreadPool::currentCrew() {
  Crew* crew = crew_.load();
  if (crew != nullptr && !crew->isInherited()) return *crew;
  auto fresh = std::make_unique<Crew>(threads_);
  return crew_.compare_exchange_strong(crew, fresh.get()) ? *fresh.release() : *crew;
}

void ThreadPool::parallelFor(int64_t tasks, TaskBody body) {
  if (tasks <= 0) return;
  if (tasks == 1 || threads_ == 1 || !currentCrew().tryRun(tasks, body)) body(0, tasks);
}

}  // namespace ingot::runtime
