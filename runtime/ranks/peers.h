/*!
 * \file peers.h
 * \brief The other ranks of a plan's mesh, and the launches that exchange tensors with them.
 */
#pragma once

#include "runtime/ranks/mpi.h"

namespace ingot::runtime {

class CallMemory;
class Frame;

namespace gpu {
class Device;
}  // namespace gpu

/*! \brief All ranks must make the same calls, one at a time. */
class Peers {
 public:
  /*!
   * \brief Meets the ranks of an `MPI_Comm`, or of the world, and checks that their plans fit.
   * \param device Null for a CPU.
   */
  static Result<std::unique_ptr<Peers>> join(const Plan& plan, void* communicator,
                                             gpu::Device* device);

  /*! \brief At the start of a call: checks that its named sizes are those of the other ranks. */
  Status compareSizes(const Frame& frame) const;
  /*! \brief Runs a launch whose routine is a collective. */
  Status exchange(const Frame& frame, size_t launch, CallMemory& memory);
  Status advance() { return transport().advance(); }

  /*! \brief Prints the cause and ends the job, whose other ranks would wait for this one. */
  [[noreturn]] void abort(const char* cause) const;

 private:
  Transport& transport() const { return direct_ ? *direct_ : *mpi_; }

  int64_t rank_ = 0;
  std::unique_ptr<Mpi> mpi_;
  std::unique_ptr<Transport> direct_;  //!< Between GPUs.
};

}  // namespace ingot::runtime
