/*!
 * \file routines.cc
 * \brief Gives each routine its tensors, and the default floating-point mode on every thread.
 */
#include "runtime/routines/routines.h"

#include "runtime/float_mode.h"
#include "runtime/launch.h"
#include "runtime/sizes.h"

namespace ingot::runtime {
namespace {

struct WithDefaultFloatMode : Executor {
  explicit WithDefaultFloatMode(Executor& threads) : threads(threads) {}

  void parallelFor(int64_t tasks, TaskBody body) override {
    threads.parallelFor(tasks, [&](int64_t begin, int64_t end) {
      DefaultFloatMode own;
      body(begin, end);
    });
  }

  Executor& threads;
  DefaultFloatMode callers;
};

}  // namespace

Status runRoutine(const Launch& launch, std::span<const int64_t> sizes,
                  std::span<void* const> buffers, Executor& executor) {
  std::vector<Shape> shapes;
  std::vector<TensorView> tensors;
  shapes.reserve(buffers.size());
  tensors.reserve(buffers.size());
  for (const TensorSpec& spec : launch.call.tensors)
    tensors.emplace_back(spec.dtype, shapes.emplace_back(shapeOf(spec, sizes)),
                         buffers[tensors.size()]);
  if (tensors.back().elements() == 0) return {};
  WithDefaultFloatMode threads(executor);
  bool descending = launch.call.setting != 0;
  Status done = launch.routine == Routine::kSort    ? sortRows(tensors, descending, threads)
                : launch.routine == Routine::kOrder ? orderRows(tensors, descending, threads)
                : launch.routine == Routine::kSparseProduct ? multiplySparse(tensors, threads)
                : launch.routine == Routine::kSuppress
                    ? suppressBoxes(tensors)
                    : callLapack(launch.routine, tensors, threads);
  return done.ok() ? done : failure(describe(launch), ": ", done);
}

}  // namespace ingot::runtime
