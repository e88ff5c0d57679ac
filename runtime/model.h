/*!
 * \file model.h
 * \brief A plan that is ready to run, and its calls.
 */
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

class Frame;
class FrameCache;
class Peers;

namespace gpu {
class Program;
}  // namespace gpu

/*! \brief Memory for the outputs of a call. */
struct Outputs {
  std::vector<TensorView> views;  //!< One for each output; an update points into its input.
  std::vector<Shape> shapes;      //!< What `views` borrow.
  std::vector<Buffer> buffers;
};

/*!
 * \brief A call whose sizes and buffers are resolved, to run whole or a launch at a time.
 *
 * It borrows its model and the elements of its tensors, and serves one thread at a time.
 */
class PreparedCall {
 public:
  Status run(Executor& executor);
  Status runLaunch(size_t launch, Executor& executor);

  int64_t size(SizeId id) const;
  std::span<const int64_t> symbols() const;
  /*! \brief The values of `Plan::measured`, but for any at the end that a loop has skipped. */
  std::span<const int64_t> measured() const;

  /*! \brief The addresses of a launch's `Launch::buffers`. */
  std::span<void* const> buffers(size_t launch) const;

 private:
  friend class Model;

  struct Recycle {
    FrameCache* cache;
    void operator()(Frame* frame) const;
  };

  PreparedCall(FrameCache& cache, const uint8_t* code, gpu::Program* program);

  Status run(size_t first, size_t last, Executor& executor);
  /*! \brief Binds the sizes, and runs the launches that measure the rest of them. */
  Status measure(std::span<const TensorView> inputs, Executor& executor);

  std::unique_ptr<Frame, Recycle> frame_;
  const uint8_t* code_;
  gpu::Program* program_;
};

/*!
 * \brief A plan with its code mapped. Any number of threads may call one model at once.
 *
 * Tensors are passed in the plan's order. An output that updates an input is written to that
 * input's elements, so its own view must point there or nowhere. They are on the host: a model for
 * a GPU copies them there and back, and waits. `program` takes tensors that are on the GPU already.
 */
class Model {
 public:
  /*!
   * \brief Validates the plan, checks that this machine can run it, and loads its code.
   *
   * A plan with a mesh joins the other ranks of `communicator`, as `Peers::join` describes.
   */
  static Result<Model> create(Plan plan, const Allocator& allocator = {},
                              void* communicator = nullptr);
  static Result<Model> load(const std::string& path);

  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  const Plan& plan() const;
  /*! \brief Null for a CPU. */
  gpu::Program* program() const;
  /*! \brief Null unless the plan is part of a job of ranks. */
  Peers* peers() const;

  /*! \brief Where they depend on the inputs' elements, this runs what it takes to find them. */
  Result<std::vector<Shape>> outputShapes(std::span<const TensorView> inputs) const;
  /*! \brief This reads no element, and so fails there. */
  Status outputShapes(std::span<const TensorView> inputs, int64_t* const* shapes) const;
  Result<Outputs> allocateOutputs(std::span<const TensorView> inputs) const;

  /*! \brief Fails as `run` would on these arguments. */
  Status check(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const;

  Result<PreparedCall> prepare(std::span<const TensorView> inputs,
                               std::span<const TensorView> outputs) const;

  /*! \brief Prepares and runs a call. With the sizes of the call before, it allocates nothing. */
  Status run(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
             Executor& executor) const;

  /*! \brief Gives each output memory, once its type and shape are known. */
  using Provider = std::function<Status(std::span<TensorView> outputs)>;
  Status run(std::span<const TensorView> inputs, const Provider& provide, Executor& executor) const;

 private:
  struct State;
  explicit Model(std::unique_ptr<State> state);

  Status finish(PreparedCall& call, std::span<const TensorView> inputs,
                std::span<const TensorView> outputs, Executor& executor) const;

  std::unique_ptr<State> state_;
};

}  // namespace ingot::runtime
