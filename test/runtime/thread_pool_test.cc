/*!
 * \file thread_pool_test.cc
 * \brief The pool runs each task once, whoever calls it and however often.
 */
#include "runtime/thread_pool.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#include "runtime/processors.h"

#include <algorithm>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

namespace ingot::runtime {
namespace {

using namespace std::chrono_literals;

bool runsEachTaskOnce(ThreadPool& pool, int64_t tasks) {
  std::vector<std::atomic<int>> runs(tasks);
  pool.parallelFor(tasks, [&](int64_t begin, int64_t end) {
    EXPECT_LT(begin, end);
    for (int64_t task = begin; task < end; ++task) ++runs[task];
  });
  return std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; });
}

TEST(Workers, MayRunWhereverTheCallerMay) {
  ThreadPool pool(3);
  int expected = availableProcessors();
  std::latch started(pool.threads());
  pool.parallelFor(pool.threads(), [&](int64_t, int64_t) {
    started.arrive_and_wait();
    EXPECT_EQ(availableProcessors(), expected);
  });
}

/*! \brief Runs one task on each thread, since none ends until all have started. */
std::vector<std::thread::id> meetAllThreads(ThreadPool& pool) {
  std::vector<std::thread::id> threads(pool.threads());
  std::latch started(pool.threads());
  pool.parallelFor(pool.threads(), [&](int64_t task, int64_t) {
    threads[task] = std::this_thread::get_id();
    started.arrive_and_wait();
  });
  return threads;
}

class Pool : public testing::TestWithParam<int> {
 protected:
  ThreadPool pool{GetParam()};
};

TEST_P(Pool, RunsEachTaskOnce) {
  for (int round = 0; round < 200; ++round) {
    for (int64_t tasks : {0, 1, 2, 3, 7, 8, 100, 1001}) ASSERT_TRUE(runsEachTaskOnce(pool, tasks));
  }
}

TEST_P(Pool, CountsPastThirtyTwoBits) {
  constexpr int64_t kTasks = int64_t{1} << 40;
  std::atomic<int64_t> total = 0;
  pool.parallelFor(kTasks, [&](int64_t begin, int64_t end) { total += end - begin; });
  EXPECT_EQ(total, kTasks);
}

TEST_P(Pool, WakesEveryWorkerAndGivesItTheSameShare) {
  std::vector<std::thread::id> first = meetAllThreads(pool);
  EXPECT_EQ(first[0], std::this_thread::get_id());
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(meetAllThreads(pool), first);
}

TEST_P(Pool, ServesManyCallersAtOnce) {
  std::vector<std::jthread> callers(5);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int64_t tasks = 0; tasks < 500; ++tasks) ASSERT_TRUE(runsEachTaskOnce(pool, tasks));
    });
  }
}

TEST_P(Pool, ACallerWorksInlineWhenItIsBusy) {
  pool.parallelFor(2, [&](int64_t, int64_t) {
    std::vector<int64_t> ends;
    pool.parallelFor(50, [&](int64_t, int64_t end) { ends.push_back(end); });
    EXPECT_EQ(ends, std::vector<int64_t>{50});
  });
}

TEST_P(Pool, IsRebuiltAfterAForkInTheMiddleOfALoop) {
  std::latch started(1), forked(1);
  std::jthread caller([&] {
    pool.parallelFor(2, [&](int64_t begin, int64_t) {
      if (begin == 0) started.count_down();
      forked.wait();
    });
  });
  started.wait();
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meetAllThreads(pool);
    _exit(runsEachTaskOnce(pool, 1000) ? 0 : 1);
  }
  forked.count_down();
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

INSTANTIATE_TEST_SUITE_P(Threads, Pool, testing::Values(1, 2, 7, 40),
                         testing::PrintToStringParamName());

TEST(ThreadPool, OthersStealFromAStalledThread) {
  ThreadPool pool(2);
  constexpr int64_t kTasks = 60;
  std::latch finished(kTasks);
  std::atomic<int64_t> byCaller = 0;
  std::thread::id caller = std::this_thread::get_id();
  pool.parallelFor(kTasks, [&](int64_t begin, int64_t end) {
    finished.count_down(end - begin);
    if (std::this_thread::get_id() != caller) return;
    byCaller += end - begin;
    finished.wait();
  });
  EXPECT_LT(byCaller, kTasks / 2);
}

TEST(ThreadPool, IdleWorkersSleep) {
  ThreadPool pool(7);
  meetAllThreads(pool);
  std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);
}

TEST(ThreadPool, DefaultSizeFollowsAffinity) {
  std::jthread pinned([] {
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
    EXPECT_EQ(ThreadPool().threads(), CPU_COUNT(&allowed));
    for (int cpu = 0; CPU_COUNT(&allowed) > 1; ++cpu) CPU_CLR(cpu, &allowed);
    ASSERT_EQ(sched_setaffinity(0, sizeof(allowed), &allowed), 0);
    EXPECT_EQ(ThreadPool().threads(), 1);
  });
}

}  // namespace
}  // namespace ingot::runtime
