/*!
 * \file nccl.cc
 * \brief Collectives between GPUs through NCCL. MPI only introduces the ranks.
 */
#include <nccl.h>

#include <algorithm>
#include <array>

#include "runtime/cuda/module.h"
#include "runtime/ranks/mpi.h"

namespace ingot::runtime::cuda {
namespace {

struct Functions : SharedLibrary {
  Functions() : SharedLibrary({"libnccl.so.2"}) {}

  INGOT_IMPORT(ncclGetErrorString);
  INGOT_IMPORT(ncclGetUniqueId);
  INGOT_IMPORT(ncclCommInitRank);
  INGOT_IMPORT(ncclCommDestroy);
  INGOT_IMPORT(ncclGroupStart);
  INGOT_IMPORT(ncclGroupEnd);
  INGOT_IMPORT(ncclAllReduce);
  INGOT_IMPORT(ncclAllGather);
  INGOT_IMPORT(ncclReduceScatter);
  INGOT_IMPORT(ncclBroadcast);
  INGOT_IMPORT(ncclReduce);
  INGOT_IMPORT(ncclSend);
  INGOT_IMPORT(ncclRecv);
};

const Functions& nccl() {
  static const Functions functions;
  return functions;
}

Status check(ncclResult_t result) {
  return result == ncclSuccess ? Status() : failure("NCCL: ", nccl().ncclGetErrorString(result));
}

ncclDataType_t typeOf(DType dtype) {
  switch (dtype) {
    case DType::kInt32:
      return ncclInt32;
    case DType::kUInt32:
      return ncclUint32;
    case DType::kInt64:
      return ncclInt64;
    case DType::kUInt64:
      return ncclUint64;
    case DType::kFloat32:
      return ncclFloat32;
    default:
      return ncclFloat64;
  }
}

ncclRedOp_t operatorOf(Combiner combiner) {
  constexpr std::array kOperators = {ncclSum, ncclProd, ncclMax, ncclMin};
  return kOperators[static_cast<size_t>(combiner)];
}

bool areEqual(const std::vector<Part>& parts) {
  return std::ranges::all_of(parts, [&](const Part& part) { return part.count == parts[0].count; });
}

/*! \brief What one rank's parts add to a collective whose parts differ in size. */
ncclResult_t exchangeWith(int peer, const Transfer& t, ncclComm_t group, CUstream stream) {
  int64_t size = bytesOf(t.dtype);
  Part out = t.sent.empty() ? Part() : t.sent[peer];
  Part in = t.received.empty() ? Part() : t.received[peer];
  ncclResult_t result = ncclSuccess;
  if (t.routine == Routine::kAllGather) {
    return in.count == 0 ? result
                         : nccl().ncclBroadcast(t.from, t.to + in.first * size, in.count * size,
                                                ncclUint8, peer, group, stream);
  }
  if (t.routine == Routine::kReduceScatter) {
    return out.count == 0
               ? result
               : nccl().ncclReduce(t.from + out.first * size, t.to, out.count, typeOf(t.dtype),
                                   operatorOf(t.exchange.combiner), peer, group, stream);
  }
  if (out.count > 0) {
    result = nccl().ncclSend(t.from + out.first * size, out.count * size, ncclUint8, peer, group,
                             stream);
  }
  if (in.count == 0 || result != ncclSuccess) return result;
  return nccl().ncclRecv(t.to + in.first * size, in.count * size, ncclUint8, peer, group, stream);
}

ncclResult_t enqueue(const Transfer& t, ncclComm_t group, CUstream stream) {
  ncclRedOp_t combiner = operatorOf(t.exchange.combiner);
  if (t.routine == Routine::kAllReduce)
    return nccl().ncclAllReduce(t.to, t.to, t.count, typeOf(t.dtype), combiner, group, stream);
  if (t.routine == Routine::kAllGather && areEqual(t.received))
    return nccl().ncclAllGather(t.from, t.to, t.count * bytesOf(t.dtype), ncclUint8, group, stream);
  if (t.routine == Routine::kReduceScatter && areEqual(t.sent)) {
    return nccl().ncclReduceScatter(t.from, t.to, t.sent[0].count, typeOf(t.dtype), combiner, group,
                                    stream);
  }
  ncclResult_t result = nccl().ncclGroupStart();
  if (result != ncclSuccess) return result;
  auto ranks = static_cast<int>(std::max(t.sent.size(), t.received.size()));
  for (int peer = 0; peer < ranks && result == ncclSuccess; ++peer)
    result = exchangeWith(peer, t, group, stream);
  ncclResult_t ended = nccl().ncclGroupEnd();
  return result != ncclSuccess ? result : ended;
}

/*!
 * \brief Every collective runs on one stream of its own, between events of the caller's.
 *
 * So a pending one overlaps with kernels, and no two communicators ever wait for each other.
 */
class Nccl : public Transport {
 public:
  explicit Nccl(const Gpu& gpu) : gpu_(gpu), cu_(*gpu.driver) {}
  ~Nccl() override {
    ContextScope scope(gpu_);
    cu_.cuCtxSynchronize();
    for (ncclComm_t group : groups_) nccl().ncclCommDestroy(group);
    for (auto [launch, event] : events_) cu_.cuEventDestroy(event);
    if (own_) cu_.cuStreamDestroy(own_);
  }

  Status connect(const Plan& plan, const Mpi& mpi) {
    ContextScope scope(gpu_);
    Status status = cu_.check(cu_.cuStreamCreate(&own_, CU_STREAM_NON_BLOCKING), "make a stream");
    for (size_t axis = 0; axis < plan.mesh.size() && status.ok(); ++axis) {
      ncclUniqueId id = {};
      ncclComm_t group = nullptr;
      if (mpi.coordinate(axis) == 0) status = check(nccl().ncclGetUniqueId(&id));
      if (status.ok()) status = mpi.broadcast(axis, &id, sizeof(id));
      if (status.ok()) {
        status = check(nccl().ncclCommInitRank(&group, static_cast<int>(plan.mesh[axis].size), id,
                                               mpi.coordinate(axis)));
      }
      if (status.ok()) groups_.push_back(group);
    }
    return status;
  }

  Status run(const Transfer& transfer, void* stream) override {
    ContextScope scope(gpu_);
    auto* callers = static_cast<CUstream>(stream);
    CUevent& event = events_[transfer.launch];
    CUresult result = event ? CUDA_SUCCESS : cu_.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    if (transfer.routine != Routine::kWait) {
      if (!result) result = cu_.cuEventRecord(event, callers);
      if (!result) result = cu_.cuStreamWaitEvent(own_, event, 0);
      if (result) return cu_.check(result, "order a collective");
      if (Status queued = check(enqueue(transfer, groups_[transfer.exchange.axis], own_));
          !queued.ok())
        return queued;
      result = cu_.cuEventRecord(event, own_);
    }
    if (!result && !transfer.exchange.pending) result = cu_.cuStreamWaitEvent(callers, event, 0);
    return cu_.check(result, "order a collective");
  }

 private:
  Gpu gpu_;
  const Driver& cu_;
  CUstream own_ = nullptr;
  std::vector<ncclComm_t> groups_;
  std::map<size_t, CUevent> events_;
};

}  // namespace

Result<std::unique_ptr<Transport>> Module::connect(const Mpi& mpi) {
  if (!nccl().problem.empty()) return failure("GPUs exchange through NCCL: ", nccl().problem);
  auto transport = std::make_unique<Nccl>(gpu);
  if (Status connected = transport->connect(plan, mpi); !connected.ok()) return connected;
  return std::unique_ptr<Transport>(std::move(transport));
}

}  // namespace ingot::runtime::cuda
