/*!
 * \file block_simulator.cc
 * \brief Runs a grid on the host, one block at a time.
 */
#include "runtime/gpu/block_simulator.h"

#include "runtime/gpu/special_units.h"

namespace ingot::runtime::gpu {
namespace {

using abi::Request;

constexpr int kWarp = 32;
constexpr uint64_t kEnded = 0;

}  // namespace

BlockSimulator::BlockSimulator(const Allocations& memory) : memory_(memory) {
  handle = [](abi::Simulator* self, Request request, uint64_t x, uint64_t y, uint64_t site) {
    return static_cast<BlockSimulator*>(self)->answer(request, x, y, site);
  };
}

const char* BlockSimulator::checkGlobal(uint64_t address, uint64_t bytes) {
  auto after = memory_.upper_bound(address);
  if (after == memory_.begin()) return "out of bounds";
  const auto& [start, buffer] = *std::prev(after);
  return address - start + bytes > static_cast<uint64_t>(buffer.bytes()) ? "out of bounds"
                                                                         : nullptr;
}

const char* BlockSimulator::checkShared(uint64_t address, uint64_t bytes, bool stores) {
  uint64_t start = address - reinterpret_cast<uint64_t>(shared_.data());
  if (start >= history_.size() || start + bytes > history_.size()) return "out of bounds";
  for (History& byte : std::span(history_).subspan(start, bytes)) {
    if ((byte.written == epoch_ && byte.writer != current_) ||
        (stores && byte.read == epoch_ && byte.reader != current_)) {
      return "in a race with another thread";
    }
    if (stores) {
      byte.written = epoch_;
      byte.writer = static_cast<int16_t>(current_);
      continue;
    }
    if (byte.written < blockEpoch_) return "that nothing has written";
    byte.reader =
        static_cast<int16_t>(byte.read == epoch_ && byte.reader != current_ ? -1 : current_);
    byte.read = epoch_;
  }
  return nullptr;
}

uint64_t BlockSimulator::answer(Request request, uint64_t x, uint64_t y, uint64_t site) {
  auto real = std::bit_cast<float>(static_cast<uint32_t>(x));
  switch (request) {
      // clang-format off
    case Request::kThread: return current_;
    case Request::kBlock: return block_;
    case Request::kSharedMemory: return reinterpret_cast<uint64_t>(shared_.data());
    case Request::kExp2: return std::bit_cast<uint32_t>(approximate(std::exp2(double{real})));
    case Request::kRsqrt: return std::bit_cast<uint32_t>(approximate(1 / std::sqrt(double{real})));
    case Request::kToBFloat16: return toBFloat16(real);
    case Request::kBarrier:
    case Request::kExchange:
    case Request::kBallot: break;
      // clang-format on
    default:
      fault_ = (x & (y - 1)) != 0 ? "misaligned"
               : request <= Request::kStoreGlobal
                   ? checkGlobal(x, y)
                   : checkShared(x, y, request == Request::kStoreShared);
      if (!fault_) return 0;
  }
  Thread& thread = threads_[current_];
  thread.request = request;
  thread.site = site;
  thread.x = x;
  thread.y = y;
  thread.fiber.pause();
  return thread.answer;
}

Status BlockSimulator::checkTogether(int first, int count) const {
  for (int other = first + 1; other < first + count; ++other) {
    if (threads_[other].site == threads_[first].site) continue;
    auto [waits, misses] =
        threads_[first].site == kEnded ? std::pair(other, first) : std::pair(first, other);
    return failure("thread ", waits, " waits at a ",
                   threads_[waits].request == Request::kBarrier ? "barrier" : "shuffle",
                   " that thread ", misses, " misses");
  }
  return {};
}

Status BlockSimulator::runWarp(int first) {
  for (;;) {
    for (current_ = first; current_ < first + kWarp; ++current_) {
      Thread& thread = threads_[current_];
      thread.fiber.resume();
      if (!fault_) continue;
      bool stores =
          thread.request == Request::kStoreGlobal || thread.request == Request::kStoreShared;
      return failure("thread ", current_, stores ? " stores " : " loads ", thread.y, " bytes of ",
                     thread.request <= Request::kStoreGlobal ? "global" : "shared", " memory ",
                     fault_);
    }
    if (Status together = checkTogether(first, kWarp); !together.ok()) return together;
    const Thread& leader = threads_[first];
    if (leader.site == kEnded || leader.request == Request::kBarrier) return {};
    uint64_t votes = 0;
    for (int i = 0; i < kWarp; ++i) votes |= (threads_[first + i].x & 1) << i;
    for (int i = 0; i < kWarp; ++i) {
      Thread& thread = threads_[first + i];
      thread.answer =
          leader.request == Request::kBallot ? votes : threads_[first + (i ^ thread.y) % kWarp].x;
    }
  }
}

Status BlockSimulator::runBlock() {
  blockEpoch_ = epoch_ + 1;
  do {
    ++epoch_;
    for (int first = 0; first < abi::kBlockThreads; first += kWarp) {
      if (Status ran = runWarp(first); !ran.ok()) return ran;
    }
    if (Status together = checkTogether(0, abi::kBlockThreads); !together.ok()) return together;
  } while (threads_.front().site != kEnded);
  return {};
}

Status BlockSimulator::run(abi::SimulatedEntry entry, const Step& step) {
  entry_ = entry;
  step_ = &step;
  history_.assign(step.grid->sharedBytes, {});
  Status status = shared_.reserve(step.grid->sharedBytes);
  while (status.ok() && std::ssize(threads_) < abi::kBlockThreads) {
    status = threads_
                 .emplace_back([this] {
                   entry_(step_->words.data(), this);
                   threads_[current_].site = kEnded;
                 })
                 .fiber.start();
  }
  for (block_ = 0; status.ok() && block_ < step.blocks; ++block_) {
    if (Status ran = runBlock(); !ran.ok()) status = failure("block ", block_, ": ", ran.message());
  }
  if (!status.ok()) threads_.clear();
  fault_ = nullptr;
  return status;
}

}  // namespace ingot::runtime::gpu
