/*!
 * \file plan.h
 * \brief Everything in a compiled graph, as plain data: what a `.ingot` file holds.
 */
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/dtype.h"

namespace ingot::runtime {

/*! \brief The position of a value in `Plan::sizeProgram`. */
using SizeId = uint32_t;

/*! \brief One instruction of the straight-line program that computes sizes for a call. */
struct SizeOp {
  /*! \brief `kSpare` is the number of unused rows in caches that grow in place, or else 0. */
  enum class Kind : uint8_t {
    kConstant,
    kSymbol,
    kAdd,
    kMul,
    kFloorDiv,
    kMod,
    kMin,
    kMax,
    kSpare,
    kMeasured
  };
  Kind kind = Kind::kConstant;
  int64_t a = 0;  //!< The constant, a position in `symbols` or `measured`, or an earlier SizeId.
  int64_t b = 0;  //!< An earlier SizeId. Division and remainder by zero give zero.
};

/*! \brief A condition on the sizes that every call must meet. */
struct Requirement {
  enum class Kind : uint8_t { kEqual, kAtMost };
  Kind kind = Kind::kEqual;
  SizeId left = 0;
  SizeId right = 0;
  std::string message;  //!< Names the op and what it needs; the runtime adds the sizes given.
  uint32_t measured =
      0;  //!< It is checked when so many of `Plan::measured` have just become known.
};

/*! \brief An input or an output. Some input has each symbol, or a multiple of it, as an extent. */
struct TensorSpec {
  std::string name;
  DType dtype = DType::kFloat32;
  std::vector<SizeId> shape;
  int32_t updates = -1;     //!< For an output that lives in an input's buffer, that input.
  int64_t indexLimit = -1;  //!< For an input of indices, a SizeId that they must stay below.
};

/*! \brief Memory that temporaries share one after another: as large as the largest of them. */
struct WorkspaceSlot {
  std::vector<SizeId> bytes;
};

/*! \brief Bytes, and what keeps them. */
struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::span<const uint8_t> bytes;
  size_t headroom = 0;  //!< So many bytes before them are the owner's too, and may be written.
};

/*! \brief A constant tensor in `Plan::weightData`. */
struct Weight {
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

/*! \brief Where a kernel's argument lives. */
struct BufferRef {
  enum class Space : uint8_t { kInput, kOutput, kWorkspace, kWeight };
  Space space = Space::kInput;
  uint32_t index = 0;
  uint64_t offset = 0;  //!< In a slot that the tensors of one all-reduce share.
};

/*! \brief One parallel loop over tasks. It starts when the phase before it has finished. */
struct Phase {
  uint64_t entry = 0;  //!< The offset of an `abi::Entry` in `Plan::code`.
  SizeId tasks = 0;
  SizeId elements = 0;  //!< How many it works on, which its cost is taken to follow.
};

/*! \brief One fused kernel. */
struct Member {
  uint32_t firstBuffer = 0;   //!< Where its `abi::Call::buffers` start in `Launch::buffers`.
  std::vector<SizeId> sizes;  //!< Its `abi::Call::sizes`.
  std::vector<Phase> phases;
  SizeId scratchBytes = 0;      //!< For each thread.
  double microsPerElement = 0;  //!< On one thread, as predicted.
};

/*! \brief On a GPU, phase i of the members that have one. Their tasks are blocks. */
struct Grid {
  std::string function;           //!< Its entry in the PTX.
  uint64_t entry = 0;             //!< For the simulator, the offset of an `abi::SimulatedEntry`.
  std::vector<uint32_t> members;  //!< In the order of their blocks and parameters.
  int64_t sharedBytes = 0;        //!< Of each block.
};

/*! \brief What a vendor library or the runtime computes in place of a launch's only member. */
enum class Routine : uint8_t {
  kNone,
  kMatMul,
  kConvolution,
  kAppend,
  kAttention,
  // From here on, as `gk.routine` in dialects/ops.td describes them.
  kSort,
  kOrder,
  kSparseProduct,
  kSuppress,
  kCholesky,
  kSubstitute,
  kInvert,
  kPivots,
  kOrthogonalize,
  kEigen,
  // These only copy, exchange with other ranks, or steer the call.
  kReinterpret,
  kCollect,
  kAllReduce,
  kAllGather,
  kReduceScatter,
  kAllToAll,
  kHalo,
  kWait,
  kMeasure,
  kCheck,
  kCarry,
  kWhile,
  kRepeat,
};

constexpr bool isCollective(Routine routine) {
  return routine >= Routine::kAllReduce && routine <= Routine::kWait;
}

enum class Combiner : uint8_t { kSum, kProd, kMax, kMin };

/*! \brief As `gk.collective` in dialects/ops.td describes these. */
struct Exchange {
  uint32_t axis = 0;
  Combiner combiner = Combiner::kSum;
  uint8_t pending = 0;
  std::vector<SizeId> sent;
  std::vector<SizeId> received;
};

/*! \brief The arguments of a routine from `kSort` on. */
struct RoutineCall {
  std::vector<TensorSpec> tensors;  //!< One for each buffer.
  /*! \brief 1 for a descending order; the first of `Plan::measured`; the launch to go on at, or to
   * wait for. */
  int64_t setting = 0;
  std::string complaint;
  Exchange exchange;
};

/*! \brief Independent kernels, most often one. Phase i of all of them is one parallel loop. */
struct Launch {
  std::string name;
  std::string skeleton;
  std::vector<std::string> ops;  //!< The source ops that it computes.
  std::vector<BufferRef> buffers;
  std::vector<Member> members;
  SizeId bytesRead = 0;  //!< Each operand once.
  SizeId bytesWritten = 0;
  SizeId operations = 0;
  double predictedMicros = 0;  //!< With dynamic sizes, at the size that the estimator assumes.
  std::vector<Grid> grids;
  Routine routine = Routine::kNone;  //!< gpu/library_call.h and caches.h list its sizes.
  DType factorType = DType::kFloat32;
  DType resultType = DType::kFloat32;
  RoutineCall call;

  std::span<const BufferRef> buffersOf(size_t member) const {
    size_t end = member + 1 < members.size() ? members[member + 1].firstBuffer : buffers.size();
    return std::span(buffers).first(end).subspan(members[member].firstBuffer);
  }
};

enum class DeviceKind : uint8_t { kCpu, kCuda, kCudaSim };

constexpr const char* nameOf(DeviceKind device) {
  return device == DeviceKind::kCpu ? "cpu" : device == DeviceKind::kCuda ? "cuda" : "cuda-sim";
}

struct MeshAxis {
  std::string name;
  int64_t size = 1;
};

/*! \brief A compiled graph. */
struct Plan {
  std::string name;
  DeviceKind device = DeviceKind::kCpu;
  int32_t capability = 0;             //!< Of the GPU compiled for: 90 for `sm_90`.
  uint8_t tf32 = 0;                   //!< Whether libraries may round float32 factors to TF32.
  std::string cpu;                    //!< LLVM's name of the processor compiled for.
  std::vector<std::string> features;  //!< LLVM's names of the features that the code may use.
  std::vector<MeshAxis> mesh;         //!< Empty unless the plan is one rank's part of a graph.
  int64_t rank = 0;
  uint64_t fingerprint = 0;  //!< Equal on the ranks that were compiled to work together.
  std::vector<std::string> symbols;
  std::vector<std::string> measured;  //!< The sizes that launches find, in that order.
  std::vector<SizeOp> sizeProgram;
  std::vector<Requirement> requirements;
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  std::vector<WorkspaceSlot> workspace;
  std::vector<Weight> weights;
  std::vector<Launch> launches;
  double shareMicros = 0;     //!< A phase predicted to take less stays on the calling thread.
  std::vector<uint8_t> code;  //!< PTX for CUDA, and otherwise position-independent machine code.
  SharedBytes weightData;

  int64_t ranks() const {
    int64_t count = 1;
    for (const MeshAxis& axis : mesh) count *= axis.size;
    return count;
  }

  /*! \brief The launches that run before every size is known. They write no output. */
  size_t measuringLaunches() const {
    size_t count = measured.empty() ? 0 : launches.size();
    while (count > 0 && launches[count - 1].routine < Routine::kMeasure) --count;
    return count;
  }
};

}  // namespace ingot::runtime
