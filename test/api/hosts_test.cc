/*!
 * \file hosts_test.cc
 * \brief The C API in a host that has threads, an allocator and children of its own.
 */
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "test/api/models.h"

namespace ingot::test {
namespace {

constexpr size_t kSize = sizeof(ingot_options);

int64_t residentBytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

int64_t countThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Host, EightThreadsCallTwoModels) {
  const ingot_options options = {kSize, 3};
  const Loaded models[] = {load(artifactOf(scaledSum()), &options),
                           load(artifactOf(scaledSum(), {.fusion = Fusion::kNone}), &options)};
  constexpr int kThreads = 8;
  constexpr int kCalls = 100'000;
  std::atomic<int> wrong = 0;
  std::vector<int64_t> resident;
  resident.reserve(3);
  std::barrier measure(kThreads, [&]() noexcept { resident.push_back(residentBytes()); });
  auto caller = [&](int id) {
    // The sizes change from call to call, and the last is large enough for the pool.
    auto first = static_cast<float>(id);
    ScaledSumCall calls[] = {{2, 3, first}, {1 + id, 7, first}, {64, 512, first}};
    for (int i = 0; i < kCalls; ++i) {
      for (const Loaded& model : models)
        wrong += calls[i % 2000 == 0 ? 2 : i / 50 % 2].givesTheRightBits(model) ? 0 : 1;
      if (i == kCalls / 5 || i == kCalls - 1) measure.arrive_and_wait();
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int id = 0; id < kThreads; ++id) threads.emplace_back(caller, id);
  threads.clear();
  EXPECT_EQ(wrong, 0);
#if !__has_feature(address_sanitizer) && \
    !__has_feature(thread_sanitizer)  // They keep what is freed.
  // Each caller may yet come to need a workspace of its own. A byte for each call would be more.
  EXPECT_LT(resident[1] - resident[0], 1'200'000);
#endif
}

TEST(Host, ModelsShareTheirThreads) {
  Artifact artifact = artifactOf(scaledSum());
  const ingot_options options = {kSize, 5};
  int64_t before = countThreads();
  std::vector<Loaded> models;
  for (int i = 0; i < 10; ++i)
    ASSERT_TRUE(
        ScaledSumCall(512, 512).givesTheRightBits(models.emplace_back(load(artifact, &options))));
  EXPECT_GE(countThreads() - before, 4);
  EXPECT_LE(countThreads() - before, 5);  // A sanitizer may start one.
}

TEST(Host, AForkedChildRunsAModel) {
  const ingot_options options = {kSize, 2};
  Artifact artifact = artifactOf(scaledSum(), {.fusion = Fusion::kNone});
  Loaded model = load(artifact, &options);
  ScaledSumCall call(256, 512), other(256, 512);
  ASSERT_TRUE(call.givesTheRightBits(model));
  ASSERT_TRUE(other.givesTheRightBits(model));
  std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_EQ(other.run(model), INGOT_OK);
  });
  for (int i = 0; i < 5; ++i) {
    pid_t child = fork();
    if (child == 0)
      _exit(call.givesTheRightBits(model) && call.givesTheRightBits(load(artifact, &options)) ? 0
                                                                                              : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST(Host, SuppliesItsOwnParallelFor) {
  int loops = 0;
  ingot_options options = {.struct_size = kSize, .parallel_context = &loops};
  options.parallel_for = [](void* context, int64_t count, ingot_task task, void* state) {
    ++*static_cast<int*>(context);
    std::jthread backwards([=] {
      for (int64_t i = count; i-- > count / 2;) task(state, i, i + 1);
    });
    task(state, 0, 0);
    task(state, 0, count / 2);
  };
  Loaded model = load(artifactOf(scaledSum()), &options);
  EXPECT_TRUE(ScaledSumCall(2, 3).givesTheRightBits(model));
  EXPECT_EQ(loops, 0);
  EXPECT_TRUE(ScaledSumCall(512, 512).givesTheRightBits(model));
  EXPECT_EQ(loops, 1);
}

TEST(Host, SuppliesItsOwnAllocator) {
  struct Heap {
    std::map<void*, size_t> blocks;
    bool isFull = false;
  } heap;
  ingot_options options = {.struct_size = kSize, .allocator_context = &heap};
  options.allocate = [](void* context, size_t bytes, size_t alignment) -> void* {
    Heap& own = *static_cast<Heap*>(context);
    return own.isFull
               ? nullptr
               : own.blocks.emplace(std::aligned_alloc(alignment, bytes), bytes).first->first;
  };
  options.deallocate = [](void* context, void* memory, size_t bytes) {
    EXPECT_EQ(static_cast<Heap*>(context)->blocks.extract(memory).mapped(), bytes);
    std::free(memory);
  };
  Loaded model = load(artifactOf(scaledSum(), {.fusion = Fusion::kNone}), &options);
  EXPECT_TRUE(ScaledSumCall(100, 100).givesTheRightBits(model));
  ASSERT_EQ(heap.blocks.size(), 1);
  EXPECT_GE(heap.blocks.begin()->second, 40000);

  heap.isFull = true;
  EXPECT_TRUE(ScaledSumCall(50, 100).givesTheRightBits(model));
  EXPECT_FAILS(ScaledSumCall(200, 100).run(model), INGOT_OUT_OF_MEMORY,
               "workspace: cannot allocate");
  heap.isFull = false;
  EXPECT_TRUE(ScaledSumCall(200, 100).givesTheRightBits(model));
  model.reset();
  EXPECT_TRUE(heap.blocks.empty());
}

}  // namespace
}  // namespace ingot::test
