/*!
 * \file mpi.cc
 * \brief Collectives through Open MPI.
 *
 * Its handles are pointers, and the predefined ones the addresses of its globals. That holds for
 * every `libmpi.so.40`, from release 3.0 on, so building Ingot needs no MPI.
 */
#include "runtime/ranks/mpi.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <mutex>

#include "runtime/ranks/job.h"
#include "runtime/shared_library.h"

namespace ingot::runtime {
namespace {

using Handle = void*;
using Counts = const int*;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define INGOT_MPI(name, ...) \
  int (*name)(__VA_ARGS__) = reinterpret_cast<int (*)(__VA_ARGS__)>(find("MPI_" #name))
// NOLINTEND(bugprone-macro-parentheses)

class OpenMpi : public SharedLibrary {
  /*! \brief A program that names a global has the copy of it that the library then uses too. */
  Handle global(const std::string& name) {
    std::string symbol = "ompi_mpi_" + name;
    void* programs = dlsym(RTLD_DEFAULT, symbol.c_str());
    return programs ? programs : find(symbol.c_str());
  }

 public:
  OpenMpi() : SharedLibrary({"libmpi.so.40"}) {}

  INGOT_MPI(Initialized, int*);
  INGOT_MPI(Finalized, int*);
  INGOT_MPI(Init_thread, int*, char***, int, int*);
  INGOT_MPI(Finalize, );
  INGOT_MPI(Abort, Handle, int);
  INGOT_MPI(Error_string, int, char*, int*);
  INGOT_MPI(Comm_rank, Handle, int*);
  INGOT_MPI(Comm_size, Handle, int*);
  INGOT_MPI(Comm_split, Handle, int, int, Handle*);
  INGOT_MPI(Comm_split_type, Handle, int, int, Handle, Handle*);
  INGOT_MPI(Comm_free, Handle*);
  INGOT_MPI(Bcast, void*, int, Handle, int, Handle);
  INGOT_MPI(Allreduce, const void*, void*, int, Handle, Handle, Handle);
  INGOT_MPI(Iallreduce, const void*, void*, int, Handle, Handle, Handle, Handle*);
  INGOT_MPI(Allgatherv, const void*, int, Handle, void*, Counts, Counts, Handle, Handle);
  INGOT_MPI(Reduce_scatter, const void*, void*, Counts, Handle, Handle, Handle);
  INGOT_MPI(Alltoallv, const void*, Counts, Counts, Handle, void*, Counts, Counts, Handle, Handle);
  INGOT_MPI(Test, Handle*, int*, void*);
  INGOT_MPI(Wait, Handle*, void*);

  Handle world = global("comm_world");
  Handle noInfo = global("info_null");
  std::array<Handle, 4> combiners = {global("op_sum"), global("op_prod"), global("op_max"),
                                     global("op_min")};
  /*! \brief What can be combined. Any other element travels as one of `bySize`. */
  std::map<DType, Handle> numbers = {
      {DType::kInt32, global("int32_t")},   {DType::kInt64, global("int64_t")},
      {DType::kUInt32, global("uint32_t")}, {DType::kUInt64, global("uint64_t")},
      {DType::kFloat32, global("float")},   {DType::kFloat64, global("double")}};
  std::array<Handle, 5> bySize = {global("uint8_t"), global("uint16_t"), global("uint32_t"),
                                  global("uint64_t"), global("c_double_complex")};

  Handle typeOf(DType dtype) const {
    auto found = numbers.find(dtype);
    return found != numbers.end() ? found->second
                                  : bySize[std::countr_zero(static_cast<uint64_t>(bytesOf(dtype)))];
  }
  Handle operatorOf(Combiner combiner) const { return combiners[static_cast<size_t>(combiner)]; }
  bool says(int (*question)(int*)) const {
    int answer = 0;
    return question(&answer) == 0 && answer != 0;
  }
};

const OpenMpi& mpi() {
  // It outlives the models that are released at exit.
  static const auto* const library = new OpenMpi;
  return *library;
}

const void* const kInPlace = std::bit_cast<const void*>(uintptr_t{1});
/*! \brief The process in which Ingot has started MPI. A child of `fork` must not shut it down. */
std::atomic<pid_t> starter = 0;

Status check(int error) {
  if (error == 0) return {};
  std::array<char, 1024> text = {};
  int length = 0;
  mpi().Error_string(error, text.data(), &length);
  return failure("MPI: ", text.data());
}

bool assumesNetwork() { return std::getenv("INGOT_MPI_OVERLAP") != nullptr; }

Status start(int64_t ranks) {
  constexpr int kThreadSerialized = 2;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  if (!mpi().problem.empty())
    return failure("a sharded graph needs Open MPI, such as Debian's openmpi-bin: ", mpi().problem);
  if (mpi().says(mpi().Finalized)) return failure("MPI has already been shut down");
  if (mpi().says(mpi().Initialized)) return {};
  if (!findJob().isLaunched) {
    return failure("the mesh has ", ranks, " ranks, but this process is alone; start it with ",
                   "`mpirun -n ", ranks, "`");
  }
  int provided = 0;
  if (Status begun = check(mpi().Init_thread(nullptr, nullptr, kThreadSerialized, &provided));
      !begun.ok())
    return begun;
  starter = getpid();
  on_exit(
      [](int status, void*) {
        if (status == 0) finishMpi();
      },
      nullptr);
  return {};
}

/*! \brief Parts as MPI takes them. */
struct Division {
  explicit Division(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      fits &= part.first + part.count <= INT32_MAX;
      firsts.push_back(static_cast<int>(part.first));
      counts.push_back(static_cast<int>(part.count));
    }
  }

  std::vector<int> firsts;
  std::vector<int> counts;
  bool fits = true;
};

}  // namespace

void finishMpi() {
  if (starter.exchange(0) == getpid() && !mpi().says(mpi().Finalized)) mpi().Finalize();
}

Result<std::unique_ptr<Mpi>> Mpi::join(const Plan& plan, void* communicator) {
  if (Status begun = start(plan.ranks()); !begun.ok()) return begun;
  std::unique_ptr<Mpi> joined(new Mpi);
  if (Status divided = joined->divide(plan, communicator ? communicator : mpi().world);
      !divided.ok())
    return divided;
  return joined;
}

Status Mpi::divide(const Plan& plan, void* communicator) {
  int rank = 0;
  int ranks = 0;
  if (Status copied = check(mpi().Comm_split(communicator, 0, 0, &all_)); !copied.ok())
    return copied;
  mpi().Comm_rank(all_, &rank);
  mpi().Comm_size(all_, &ranks);
  // No rank gives up before all have met, or the others would wait for it.
  std::array<int64_t, 3> own = {static_cast<int64_t>(plan.fingerprint), plan.rank - rank,
                                assumesNetwork()};
  Result<bool> agree = allHave(own);
  if (!agree.ok()) return agree.status();
  if (ranks != plan.ranks())
    return failure("the mesh has ", plan.ranks(), " ranks, but the job has ", ranks);
  if (rank != plan.rank)
    return failure("it was compiled for rank ", plan.rank, ", but this is rank ", rank);
  if (!*agree) {
    return failure("the ranks do not fit together: each needs its own part of one graph, with one ",
                   "sharding, and compiled for one kind of machine");
  }
  for (int stride = ranks; const MeshAxis& axis : plan.mesh) {
    stride /= static_cast<int>(axis.size);
    auto place = static_cast<int>(rank / stride % axis.size);
    if (Status added = addGroup(rank - place * stride, place, axis.size); !added.ok()) return added;
  }
  return {};
}

Status Mpi::addGroup(int colour, int coordinate, int64_t ranks) {
  constexpr int kSharedMemory = 0;
  Group& group = groups_.emplace_back(nullptr, coordinate, ranks);
  Handle machine = nullptr;
  int error = mpi().Comm_split(all_, colour, coordinate, &group.communicator);
  if (error == 0)
    error = mpi().Comm_split_type(group.communicator, kSharedMemory, 0, mpi().noInfo, &machine);
  if (error != 0) return check(error);
  int neighbours = 0;
  mpi().Comm_size(machine, &neighbours);
  if (Status freed = check(mpi().Comm_free(&machine)); !freed.ok()) return freed;
  // Through shared memory the ranks' own cores do the copying, so nothing can overlap with it.
  if (neighbours == ranks && !assumesNetwork()) return {};
  return check(mpi().Comm_split(group.communicator, 0, coordinate, &group.background));
}

Mpi::~Mpi() {
  if (mpi().says(mpi().Finalized)) return;
  groups_.push_back({all_});
  for (Group& group : groups_) {
    if (group.communicator) mpi().Comm_free(&group.communicator);
    if (group.background) mpi().Comm_free(&group.background);
  }
}

Result<bool> Mpi::allHave(std::span<const int64_t> numbers) const {
  std::vector<int64_t> own;
  for (int64_t number : numbers) own.insert(own.end(), {number, ~number});
  std::vector<int64_t> largest(own.size());
  Status met =
      check(mpi().Allreduce(own.data(), largest.data(), static_cast<int>(own.size()),
                            mpi().typeOf(DType::kInt64), mpi().operatorOf(Combiner::kMax), all_));
  return met.ok() ? Result<bool>(own == largest) : met;
}

Status Mpi::broadcast(size_t axis, void* bytes, int count) const {
  return check(mpi().Bcast(bytes, count, mpi().bySize[0], 0, groups_[axis].communicator));
}

void Mpi::abort() const {
  mpi().Abort(all_, 1);
  std::_Exit(1);
}

Status Mpi::allReduce(const Transfer& transfer) {
  // It is fastest in pieces that stay in the cache. Tried from 16 KiB to 32 MiB, on two ranks.
  constexpr int64_t kPieceBytesForEachRank = 512 << 10;
  const Group& group = groups_[transfer.exchange.axis];
  int64_t piece = kPieceBytesForEachRank * group.ranks / bytesOf(transfer.dtype);
  Handle type = mpi().typeOf(transfer.dtype);
  Handle combiner = mpi().operatorOf(transfer.exchange.combiner);
  for (int64_t first = 0; first < transfer.count; first += piece) {
    std::byte* data = transfer.to + first * bytesOf(transfer.dtype);
    auto count = static_cast<int>(std::min(piece, transfer.count - first));
    if (transfer.exchange.pending && group.background) {
      pieces_.push_back({transfer.launch, data, count, type, combiner, group.background});
    } else if (int error =
                   mpi().Allreduce(kInPlace, data, count, type, combiner, group.communicator)) {
      return check(error);
    }
  }
  return startPieces();
}

Status Mpi::startPieces() {
  // Open MPI gives each a buffer of its own. Starting all at once nearly doubles the time.
  constexpr size_t kMostUnderWay = 2;
  for (size_t i = 0; i < std::min(pieces_.size(), kMostUnderWay); ++i) {
    Piece& piece = pieces_[i];
    if (piece.request) continue;
    if (int error = mpi().Iallreduce(kInPlace, piece.data, piece.count, piece.type, piece.combiner,
                                     piece.communicator, &piece.request))
      return check(error);
  }
  return {};
}

Status Mpi::wait(size_t launch) {
  while (std::ranges::any_of(pieces_, [&](const Piece& piece) { return piece.launch == launch; })) {
    if (int error = mpi().Wait(&pieces_.front().request, nullptr)) return check(error);
    pieces_.pop_front();
    if (Status started = startPieces(); !started.ok()) return started;
  }
  return {};
}

Status Mpi::advance() {
  while (!pieces_.empty()) {
    // Asking about any one advances them all.
    int done = 0;
    int error = mpi().Test(&pieces_.front().request, &done, nullptr);
    if (error != 0 || done == 0) return check(error);
    pieces_.pop_front();
    if (Status started = startPieces(); !started.ok()) return started;
  }
  return {};
}

Status Mpi::run(const Transfer& transfer, void*) {
  if (transfer.routine == Routine::kAllReduce) return allReduce(transfer);
  if (transfer.routine == Routine::kWait) return wait(transfer.launch);
  Division sent(transfer.sent);
  Division received(transfer.received);
  if (!sent.fits || !received.fits)
    return failure("only an all-reduce can exchange 2^31 elements or more through MPI");
  Handle type = mpi().typeOf(transfer.dtype);
  Handle group = groups_[transfer.exchange.axis].communicator;
  if (transfer.routine == Routine::kAllGather) {
    return check(mpi().Allgatherv(transfer.from, static_cast<int>(transfer.count), type,
                                  transfer.to, received.counts.data(), received.firsts.data(), type,
                                  group));
  }
  if (transfer.routine == Routine::kReduceScatter) {
    return check(mpi().Reduce_scatter(transfer.from, transfer.to, sent.counts.data(), type,
                                      mpi().operatorOf(transfer.exchange.combiner), group));
  }
  return check(mpi().Alltoallv(transfer.from, sent.counts.data(), sent.firsts.data(), type,
                               transfer.to, received.counts.data(), received.firsts.data(), type,
                               group));
}

}  // namespace ingot::runtime
