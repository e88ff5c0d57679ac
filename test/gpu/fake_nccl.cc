/*!
 * \file fake_nccl.cc
 * \brief A stand-in for NCCL, which queues the MPI call that means the same.
 */
#define OMPI_SKIP_MPICXX

#include <mpi.h>
#include <nccl.h>

#include <cstring>

#include "test/gpu/fake_driver.h"

namespace ingot::test {
namespace {

std::vector<MPI_Request> requests;
CUstream groupStream = nullptr;

MPI_Comm asMpi(ncclComm_t group) { return reinterpret_cast<MPI_Comm>(group); }

MPI_Datatype typeOf(ncclDataType_t type) {
  return std::map<ncclDataType_t, MPI_Datatype>{{ncclUint8, MPI_BYTE}, {ncclFloat32, MPI_FLOAT}}.at(
      type);
}

MPI_Op operatorOf(ncclRedOp_t how) {
  return std::map<ncclRedOp_t, MPI_Op>{{ncclSum, MPI_SUM}, {ncclMax, MPI_MAX}}.at(how);
}

ncclResult_t queue(const char* name, CUstream stream, std::function<void()> work) {
  fakeGpu().libraryCalls.emplace_back(name);
  fakeGpu().queue(groupStream = stream, std::move(work));
  return ncclSuccess;
}

ncclResult_t broadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root,
                       ncclComm_t group, cudaStream_t stream) {
  return queue("broadcast", stream, [=] {
    int rank = 0;
    MPI_Comm_rank(asMpi(group), &rank);
    if (rank == root) std::memcpy(to, from, count);
    MPI_Bcast(to, count, typeOf(type), root, asMpi(group));
  });
}

ncclResult_t endGroup() {
  fakeGpu().queue(groupStream, [] {
    MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  });
  return ncclSuccess;
}

const FakeLibrary kFunctions = {
    // clang-format off
    INGOT_FAKE(ncclGetUniqueId, [](ncclUniqueId* id) {
      int rank = 0;
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      id->internal[0] = static_cast<char>(rank);
      return ncclSuccess;
    }),
    INGOT_FAKE(ncclCommInitRank, [](ncclComm_t* group, int ranks, ncclUniqueId id, int rank) {
      int found = 0;
      MPI_Comm_split(MPI_COMM_WORLD, id.internal[0], rank, reinterpret_cast<MPI_Comm*>(group));
      MPI_Comm_size(asMpi(*group), &found);
      return found == ranks && fakeGpu().contexts > 0 ? ncclSuccess : ncclInvalidUsage;
    }),
    INGOT_FAKE(ncclCommDestroy, [](ncclComm_t) { return ncclSuccess; }),
    INGOT_FAKE(ncclGroupStart, [] { return ncclSuccess; }),
    INGOT_FAKE(ncclGroupEnd, endGroup),
    INGOT_FAKE(ncclBroadcast, broadcast),
    INGOT_FAKE(ncclAllReduce, [](const void* from, void* to, size_t count, auto type, auto how, auto group, auto stream) {
      return queue("allreduce", stream, [=] { MPI_Allreduce(from == to ? MPI_IN_PLACE : from, to, count, typeOf(type), operatorOf(how), asMpi(group)); });
    }),
    INGOT_FAKE(ncclAllGather, [](const void* from, void* to, size_t count, auto type, auto group, auto stream) {
      return queue("allgather", stream, [=] { MPI_Allgather(from, count, typeOf(type), to, count, typeOf(type), asMpi(group)); });
    }),
    INGOT_FAKE(ncclReduceScatter, [](const void* from, void* to, size_t count, auto type, auto how, auto group, auto stream) {
      return queue("reducescatter", stream, [=] { MPI_Reduce_scatter_block(from, to, count, typeOf(type), operatorOf(how), asMpi(group)); });
    }),
    INGOT_FAKE(ncclReduce, [](const void* from, void* to, size_t count, auto type, auto how, int root, auto group, auto stream) {
      return queue("reduce", stream, [=] { MPI_Reduce(from, to, count, typeOf(type), operatorOf(how), root, asMpi(group)); });
    }),
    INGOT_FAKE(ncclSend, [](const void* from, size_t count, auto type, int peer, auto group, auto stream) {
      return queue("send", stream, [=] { MPI_Isend(from, count, typeOf(type), peer, 0, asMpi(group), &requests.emplace_back()); });
    }),
    INGOT_FAKE(ncclRecv, [](void* to, size_t count, auto type, int peer, auto group, auto stream) {
      return queue("receive", stream, [=] { MPI_Irecv(to, count, typeOf(type), peer, 0, asMpi(group), &requests.emplace_back()); });
    }),
    // clang-format on
};

}  // namespace
}  // namespace ingot::test
