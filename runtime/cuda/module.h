/*!
 * \file module.h
 * \brief A plan's PTX, assembled by the driver for its GPU.
 */
#pragma once

#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "runtime/cuda/driver.h"
#include "runtime/gpu/device.h"

namespace ingot::runtime::cuda {

inline Status warmUpFirst() {
  return failure("the stream is being captured; first make one call on it with the same sizes");
}

class Module : public gpu::Device {
 public:
  Module(const Plan& plan, const Gpu& gpu) : plan(plan), gpu(gpu) {}
  ~Module() override;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Status load();
  CUfunction functionOf(const Grid& grid) const { return functions_.find(&grid)->second; }

  Result<uint64_t> identify(gpu::Stream stream) override;
  Result<std::unique_ptr<gpu::Queue>> openQueue(gpu::Stream stream) override;  // In queue.cc.
  Result<std::unique_ptr<Transport>> connect(const Mpi& mpi) override;         // In nccl.cc.

  const Plan& plan;
  const Gpu gpu;

 private:
  CUmodule module_ = nullptr;
  std::mutex mutex_;
  /*! \brief The last stream at each address. One address stands for each thread's own stream. */
  std::map<std::pair<CUstream, std::thread::id>, uint64_t> streams_;
  std::unordered_map<const Grid*, CUfunction> functions_;
};

}  // namespace ingot::runtime::cuda
