/*!
 * \file device_workload.h
 * \brief A call that can be repeated on a GPU, beside a copy of as many bytes.
 */
#pragma once

#include "runtime/gpu/program.h"
#include "tools/measure/workload.h"

namespace ingot::measure {

/*! \brief The tensors of a workload, copied to its model's GPU. It borrows the workload. */
class DeviceWorkload {
 public:
  static runtime::Result<DeviceWorkload> upload(const Workload& host,
                                                runtime::gpu::Program& program);

  /*!
   * \brief The time of a call or of one launch, among many that are queued one after another.
   * The limit is that of the driver's own copy, which reads half of `bytes` and writes the rest.
   */
  runtime::Result<Timing> time(std::optional<size_t> launch, int64_t bytes, double budgetMicros);
  /*! \brief How long the host takes to queue a call, while the queue has room. */
  runtime::Result<double> timeHost();

 private:
  explicit DeviceWorkload(runtime::gpu::Program& program) : program_(&program) {}

  runtime::gpu::Program* program_;
  std::vector<runtime::gpu::DeviceMemory> memory_;
  std::vector<runtime::TensorView> inputs_;
  std::vector<runtime::TensorView> outputs_;
};

}  // namespace ingot::measure
