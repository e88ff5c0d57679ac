/*!
 * \file device.h
 * \brief What a GPU, or its simulator, has to offer to run a plan.
 */
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "runtime/plan.h"
#include "runtime/ranks/transport.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot::runtime::gpu {

/*! \brief A `CUstream` or a `cudaStream_t`. Null is the default stream. */
using Stream = void*;

/*! \brief One grid of blocks or one call of a library, with its arguments. */
struct Step {
  const Launch* launch = nullptr;
  const Grid* grid = nullptr;  //!< Null for a library.
  int64_t blocks = 0;
  std::vector<uint64_t> words;  //!< As in abi.h; for a library, the sizes and then the buffers.

  bool operator==(const Step&) const = default;
};

/*! \brief One stream. All but `wait` take effect in its order, and may return before that. */
class Queue {
 public:
  /*! \brief Waits for the device, and frees what is still allocated. */
  virtual ~Queue() = default;

  virtual Result<void*> allocate(int64_t bytes) = 0;
  virtual void release(void* memory) = 0;
  /*! \brief Either side may be on the host. */
  virtual Status copy(void* to, const void* from, int64_t bytes) = 0;
  virtual Status submit(std::span<const Step> steps) = 0;
  /*! \brief Runs a routine from `kSort` to `kEigen`, unless it leaves that one to the host. */
  virtual std::optional<Status> compute(Routine, std::span<const TensorView>) { return {}; }
  virtual Status wait() = 0;
  /*! \brief One for each launch, at first zero, in memory that the host and the device share. */
  virtual int32_t* errorWords() = 0;
};

/*! \brief A device with one plan's code loaded. It borrows the plan, and outlives its queues. */
class Device {
 public:
  virtual ~Device() = default;

  /*! \brief A number that no other stream has, even one that takes this one's address later. */
  virtual Result<uint64_t> identify(Stream stream) = 0;
  virtual Result<std::unique_ptr<Queue>> openQueue(Stream stream) = 0;
  /*! \brief What carries its memory to the other ranks; null if MPI itself can. */
  virtual Result<std::unique_ptr<Transport>> connect(const Mpi&) {
    return std::unique_ptr<Transport>();
  }
};

/*! \brief The GPU of the thread's current context, or else the first. */
Result<std::unique_ptr<Device>> openCuda(const Plan& plan);
Result<std::unique_ptr<Device>> openSimulator(const Plan& plan);

/*! \brief The compute capability of the GPU that `openCuda` would take, such as 90. */
Result<int> findCapability();

}  // namespace ingot::runtime::gpu
