/*!
 * \file block_simulator.h
 * \brief Runs a grid on the host, one block at a time, and reports what a GPU would not forgive.
 *
 * Each thread is a fiber. A warp runs as far as it can before the next one starts, which is the
 * order most likely to show a missing barrier.
 */
#pragma once

#include <deque>
#include <map>

#include "runtime/abi.h"
#include "runtime/buffer.h"
#include "runtime/gpu/device.h"
#include "runtime/gpu/fiber.h"

namespace ingot::runtime::gpu {

/*! \brief The allocations of a simulated device, by their addresses. */
using Allocations = std::map<uint64_t, Buffer>;

class BlockSimulator : abi::Simulator {
 public:
  explicit BlockSimulator(const Allocations& memory);

  /*! \brief Stops at the first access that is out of bounds, misaligned or racy, or a missed
   * barrier. */
  Status run(abi::SimulatedEntry entry, const Step& step);

 private:
  /*! \brief A thread that has not ended waits at a site, with the operands of its request. */
  struct Thread {
    explicit Thread(std::function<void()> body) : fiber(std::move(body)) {}
    Fiber fiber;
    abi::Request request = abi::Request::kBarrier;
    uint64_t site = 0;
    uint64_t x = 0;
    uint64_t y = 0;
    uint64_t answer = 0;
  };
  /*! \brief Who has used a byte of shared memory, and after how many barriers. */
  struct History {
    uint64_t written = 0;
    uint64_t read = 0;
    int16_t writer = 0;
    int16_t reader = 0;  //!< Negative for several.
  };

  uint64_t answer(abi::Request request, uint64_t x, uint64_t y, uint64_t site);
  const char* checkGlobal(uint64_t address, uint64_t bytes);
  const char* checkShared(uint64_t address, uint64_t bytes, bool stores);
  Status runBlock();
  Status runWarp(int first);
  Status checkTogether(int first, int count) const;

  const Allocations& memory_;
  std::deque<Thread> threads_;
  abi::SimulatedEntry entry_ = nullptr;
  const Step* step_ = nullptr;
  Buffer shared_;
  std::vector<History> history_;
  int64_t block_ = 0;
  int current_ = 0;
  uint64_t epoch_ = 0;  //!< Counts blocks and barriers.
  uint64_t blockEpoch_ = 0;
  const char* fault_ = nullptr;
};

}  // namespace ingot::runtime::gpu
