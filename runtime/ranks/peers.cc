/*!
 * \file peers.cc
 * \brief Turns the collectives of a plan into transfers.
 */
#include "runtime/ranks/peers.h"

#include <cstdio>

#include "runtime/gpu/device.h"
#include "runtime/launch.h"

namespace ingot::runtime {
namespace {

std::vector<Part> partsOf(const std::vector<SizeId>& counts, const Frame& frame) {
  std::vector<Part> parts;
  for (int64_t first = 0; SizeId id : counts)
    first += parts.emplace_back(first, frame.sizes()[id]).count;
  return parts;
}

}  // namespace

Result<std::unique_ptr<Peers>> Peers::join(const Plan& plan, void* communicator,
                                           gpu::Device* device) {
  Result<std::unique_ptr<Mpi>> mpi = Mpi::join(plan, communicator);
  if (!mpi.ok()) return mpi.status();
  auto peers = std::make_unique<Peers>();
  peers->rank_ = plan.rank;
  peers->mpi_ = std::move(*mpi);
  if (!device) return peers;
  Result<std::unique_ptr<Transport>> direct = device->connect(*peers->mpi_);
  if (!direct.ok()) return direct.status();
  peers->direct_ = std::move(*direct);
  return peers;
}

Status Peers::compareSizes(const Frame& frame) const {
  Result<bool> agree = frame.symbols().empty() ? true : mpi_->allHave(frame.symbols());
  if (!agree.ok() || *agree) return agree.status();
  std::string sizes;
  for (size_t i = 0; i < frame.symbols().size(); ++i)
    sizes += ", " + frame.plan().symbols[i] + " = " + std::to_string(frame.symbols()[i]);
  return failure(Cause::kBadData, "the ranks were given different sizes; this one has",
                 sizes.substr(1));
}

Status Peers::exchange(const Frame& frame, size_t index, CallMemory& memory) {
  const Launch& launch = frame.plan().launches[index];
  const RoutineCall& call = launch.call;
  auto address = [&](size_t buffer) {
    return static_cast<std::byte*>(memory.addressOf(index, buffer));
  };
  // The operands of an all-reduce lie in one slot, with padding that is combined too.
  size_t operands = launch.buffers.size() / 2;
  DType dtype = call.tensors[0].dtype;
  auto skipped = static_cast<int64_t>(launch.buffers[operands - 1].offset) -
                 static_cast<int64_t>(launch.buffers[0].offset);
  Status done = transport().run(
      {.routine = launch.routine,
       .exchange = call.exchange,
       .launch = launch.routine == Routine::kWait ? static_cast<size_t>(call.setting) : index,
       .dtype = dtype,
       .from = address(0),
       .to = address(operands),
       .count = skipped / bytesOf(dtype) + frame.sizes()[call.tensors[operands - 1].shape[0]],
       .sent = partsOf(call.exchange.sent, frame),
       .received = partsOf(call.exchange.received, frame)},
      memory.stream());
  return done.ok() ? done : failure(describe(launch), ": ", done);
}

void Peers::abort(const char* cause) const {
  std::fprintf(stderr, "ingot: rank %lld: %s\n", static_cast<long long>(rank_), cause);
  mpi_->abort();
}

}  // namespace ingot::runtime
