/*!
 * \file workload.h
 * \brief A call that can be repeated, on buffers that the copy kernel can walk too.
 */
#pragma once

#include <span>
#include <vector>

#include "compiler/tensors/random.h"
#include "runtime/model.h"
#include "runtime/thread_pool.h"
#include "tools/measure/arena.h"

namespace ingot::measure {

struct WorkloadOptions {
  std::vector<int64_t> symbols;  //!< A value for each of `Plan::symbols`.
  std::vector<bool> isRead;      //!< For each input, whether its old value matters.
  uint64_t seed = 0;
};

/*! \brief Whether kernels take each input for more than to store its new value. */
std::vector<bool> findReadInputs(const runtime::Plan& plan);

/*! \brief Positive random inputs and room for the outputs. It borrows all that it is given. */
class Workload {
 public:
  static runtime::Result<Workload> create(const runtime::Model& model,
                                          const WorkloadOptions& options, Arena& arena,
                                          runtime::ThreadPool& pool);

  std::span<const runtime::TensorView> inputs() const { return inputs_; }
  std::span<const runtime::TensorView> outputs() const { return outputs_; }
  /*! \brief Each input that is read and each output, once. Temporaries are no part of it. */
  const Traffic& traffic() const { return traffic_; }

  runtime::Result<Timing> timeCall(double budgetMicros);
  /*! \brief The same without the copy. */
  runtime::Result<double> timeCallAlone(double budgetMicros);

  /*! \brief The call of each of several models with this signature, in interleaved rounds. */
  runtime::Result<std::vector<double>> timeRivals(std::span<const runtime::Model> models,
                                                  double budgetMicros);

  runtime::Result<runtime::PreparedCall> prepare() const;
  /*! \brief Launches must be timed in order, because each needs what those before it left. */
  runtime::Result<Timing> timeLaunch(runtime::PreparedCall& call, size_t launch,
                                     const Traffic& traffic, double budgetMicros);
  /*! \brief The time of each launch within whole calls. */
  runtime::Result<std::vector<double>> timeLaunchesInTurn(runtime::PreparedCall& call,
                                                          double budgetMicros);

 private:
  Workload(const runtime::Model& model, runtime::ThreadPool& pool) : model_(&model), pool_(&pool) {}

  /*! \brief Places and fills the tensors. Without shapes of `outputs`, the sizes decide them. */
  runtime::Status layOut(const WorkloadOptions& options, std::span<const int64_t> sizes,
                         std::span<const runtime::Shape> outputs, Arena& arena);
  /*! \brief Before each round: refills updated inputs that have drifted. */
  void refreshUpdatedInputs();
  runtime::Result<Timing> time(const std::function<runtime::Status()>& subject,
                               const Traffic& traffic, double budgetMicros);

  const runtime::Model* model_;
  runtime::ThreadPool* pool_;
  std::vector<runtime::Shape> shapes_;  //!< What the views borrow.
  std::vector<runtime::TensorView> inputs_;
  std::vector<runtime::TensorView> outputs_;
  std::vector<RandomOptions> values_;  //!< How each input is filled.
  std::vector<size_t> updatedInputs_;  //!< Those that are read, too.
  Traffic traffic_;
};

}  // namespace ingot::measure
