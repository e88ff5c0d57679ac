/*!
 * \file simulator_test.cc
 * \brief The simulator reports each kind of faulty kernel, and goes on to run a sound one.
 */
#include <gtest/gtest.h>

#include "runtime/gpu/block_simulator.h"
#include "runtime/gpu/special_units.h"

namespace ingot::runtime::gpu {
namespace {

using abi::Request;

/*! \brief What an instrumented kernel has, for kernels that are written by hand. */
struct Thread {
  uint64_t ask(Request request, uint64_t x = 0, uint64_t y = 0, uint64_t site = 1) const {
    return simulator->handle(simulator, request, x, y, site);
  }
  uint64_t id() const { return ask(Request::kThread); }
  void useShared(Request request, uint64_t word) const {
    ask(request, ask(Request::kSharedMemory) + 4 * word, 4);
  }

  uint64_t buffer;
  abi::Simulator* simulator;
};

class Simulator : public testing::Test {
 protected:
  Simulator() {
    Buffer buffer = std::move(*Buffer::allocate(4 * abi::kBlockThreads));
    data = reinterpret_cast<uint32_t*>(buffer.data());
    memory.emplace(reinterpret_cast<uint64_t>(data), std::move(buffer));
  }

  template <typename Kernel>
  std::string run(Kernel) {
    Grid grid{.sharedBytes = 4 * abi::kBlockThreads};
    auto entry = [](const uint64_t* words, abi::Simulator* simulator) {
      Kernel()(Thread{words[0], simulator});
    };
    return blocks
        .run(entry, {.grid = &grid, .blocks = 2, .words = {reinterpret_cast<uint64_t>(data)}})
        .message();
  }

  void TearDown() override {
    EXPECT_EQ(run([](Thread t) {
                t.useShared(Request::kStoreShared, t.id());
                t.ask(Request::kBarrier);
                t.useShared(Request::kLoadShared, 0);
                t.ask(Request::kStoreGlobal, t.buffer + 4 * t.id(), 4);
                uint64_t votes = t.ask(Request::kBallot, t.id() % 32 < 3, 0, 2);
                std::bit_cast<uint32_t*>(t.buffer)[t.id()] =
                    t.ask(Request::kExchange, t.id(), 5, 3) + 1000 * votes;
              }),
              "");
    for (uint32_t i = 0; i < abi::kBlockThreads; ++i) EXPECT_EQ(data[i], (i ^ 5) + 7000);
  }

  uint32_t* data;
  Allocations memory;
  BlockSimulator blocks{memory};
};

TEST_F(Simulator, AnAccessOutOfBounds) {
  EXPECT_EQ(run([](Thread t) { t.ask(Request::kStoreGlobal, t.buffer + 4 * t.id() + 4, 4); }),
            "block 0: thread 255 stores 4 bytes of global memory out of bounds");
  EXPECT_EQ(run([](Thread t) {
              t.ask(Request::kLoadGlobal, t.buffer - 16 * t.ask(Request::kBlock), 16);
            }),
            "block 1: thread 0 loads 16 bytes of global memory out of bounds");
  EXPECT_EQ(run([](Thread t) { t.useShared(Request::kStoreShared, t.id() + 2); }),
            "block 0: thread 254 stores 4 bytes of shared memory out of bounds");
}

TEST_F(Simulator, AMisalignedAccess) {
  EXPECT_EQ(run([](Thread t) { t.ask(Request::kLoadGlobal, t.buffer + 8, 16); }),
            "block 0: thread 0 loads 16 bytes of global memory misaligned");
}

TEST_F(Simulator, ABarrierThatSomeThreadsMiss) {
  EXPECT_EQ(run([](Thread t) {
              if (t.id() >= 64) t.ask(Request::kBarrier);
            }),
            "block 0: thread 64 waits at a barrier that thread 0 misses");
  EXPECT_EQ(run([](Thread t) { t.ask(Request::kBarrier, 0, 0, t.id() < 7 ? 1 : 2); }),
            "block 0: thread 0 waits at a barrier that thread 7 misses");
  EXPECT_EQ(run([](Thread t) {
              if (t.id() != 40) t.ask(Request::kExchange, 0, 1);
            }),
            "block 0: thread 32 waits at a shuffle that thread 40 misses");
}

TEST_F(Simulator, ARaceInSharedMemory) {
  EXPECT_EQ(run([](Thread t) {
              t.useShared(Request::kStoreShared, t.id());
              t.useShared(Request::kLoadShared, 0);
            }),
            "block 0: thread 1 loads 4 bytes of shared memory in a race with another thread");
  EXPECT_EQ(run([](Thread t) {
              t.useShared(Request::kStoreShared, t.id());
              t.ask(Request::kBarrier);
              t.useShared(Request::kLoadShared, 9);
              t.useShared(Request::kStoreShared, t.id());
            }),
            "block 0: thread 9 stores 4 bytes of shared memory in a race with another thread");
}

TEST_F(Simulator, SharedMemoryDoesNotOutlastItsBlock) {
  EXPECT_EQ(run([](Thread t) {
              t.useShared(
                  t.ask(Request::kBlock) == 0 ? Request::kStoreShared : Request::kLoadShared,
                  t.id());
            }),
            "block 1: thread 0 loads 4 bytes of shared memory that nothing has written");
}

TEST(SpecialUnits, AreAsWrongAsTheHardwareMayBe) {
  int above = 0;
  for (int i = 1; i < 1000; ++i) {
    double exact = std::exp2(i / 1000.0);
    double ulps = (approximate(exact) - exact) / 0x1p-23;
    EXPECT_NEAR(std::abs(ulps), 1.5, 0.5);
    above += ulps > 0;
  }
  EXPECT_NEAR(above, 500, 100);
  EXPECT_EQ(approximate(1), 1);
}

}  // namespace
}  // namespace ingot::runtime::gpu
