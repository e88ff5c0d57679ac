/*!
 * \file transport.h
 * \brief What MPI and NCCL each have to offer to run the collectives of a plan.
 */
#pragma once

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

class Mpi;

/*! \brief The elements of a buffer that go to one rank, or come from it. */
struct Part {
  int64_t first = 0;
  int64_t count = 0;
};

/*! \brief One collective, with the sizes and the addresses of a call. */
struct Transfer {
  Routine routine = Routine::kAllReduce;
  const Exchange& exchange;
  size_t launch = 0;  //!< Its own, or for `kWait` that of the all-reduce.
  DType dtype = DType::kFloat32;
  std::byte* from = nullptr;
  std::byte* to = nullptr;  //!< An all-reduce works in place.
  int64_t count = 0;        //!< The elements at `from`.
  std::vector<Part> sent;
  std::vector<Part> received;
};

class Transport {
 public:
  virtual ~Transport() = default;

  /*! \param stream On a GPU, the stream in whose order it takes effect. */
  virtual Status run(const Transfer& transfer, void* stream) = 0;
  /*! \brief Lets pending all-reduces advance, between two kernels. */
  virtual Status advance() { return {}; }
};

}  // namespace ingot::runtime
