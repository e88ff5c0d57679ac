/*!
 * \file replays.h
 * \brief Replays the steps of a call as one CUDA graph, when they have come up before.
 *
 * Making a graph costs far more than launching its kernels, and a graph holds its addresses. So
 * steps are launched one by one the first time, and recorded if the very same ones come again.
 */
#pragma once

#include <deque>
#include <functional>

#include "runtime/cuda/driver.h"
#include "runtime/gpu/device.h"

namespace ingot::runtime::cuda {

/*! \brief Its context must be current whenever it is used or destroyed. */
class Replays {
 public:
  explicit Replays(const Driver& driver) : cu_(driver) {}
  ~Replays();
  Replays(const Replays&) = delete;
  Replays& operator=(const Replays&) = delete;

  /*! \param launchAll Launches the steps one by one, on the stream that it is given. */
  Status submit(std::span<const gpu::Step> steps, CUstream stream,
                const std::function<Status(CUstream)>& launchAll);
  /*! \brief For when memory that the graphs use, other than their steps' buffers, has moved. */
  void invalidate() { stale_ = true; }

 private:
  struct Entry {
    std::vector<gpu::Step> steps;
    CUgraphExec graph = nullptr;
    bool refused = false;
  };

  CUgraphExec record(const std::function<Status(CUstream)>& launchAll);
  void keep(size_t count);

  const Driver& cu_;
  CUstream recorder_ = nullptr;  //!< The default stream cannot be captured, so another stands in.
  std::deque<Entry> recent_;     //!< The latest first.
  bool stale_ = false;
};

}  // namespace ingot::runtime::cuda
