/*!
 * \file loaded_model.cc
 * \brief Loads, saves and releases the models of the C API.
 */
#include "runtime/api/loaded_model.h"

#include "runtime/api/errors.h"
#include "runtime/artifact.h"
#include "runtime/ranks/peers.h"
#include "runtime/thread_pool.h"

namespace ingot::runtime::api {
namespace {

Status checkOptions(const ingot_options& options) {
  if (options.struct_size != sizeof(ingot_options)) {
    return failure("the options have a struct_size of ", options.struct_size, ", not ",
                   sizeof(ingot_options), "; start from INGOT_OPTIONS_INIT of this release");
  }
  if (options.threads < 0 || options.threads > ThreadPool::kMaxThreads)
    return failure("expected up to ", ThreadPool::kMaxThreads, " threads, not ", options.threads);
  if (options.threads != 0 && options.parallel_for)
    return failure("the options give both a number of threads and a parallel_for");
  if (!options.allocate != !options.deallocate)
    return failure("the options give only one of allocate and deallocate");
  return {};
}

/*! \param origin Starts the message of a model that this machine cannot run. */
template <typename Read>
ingot_status load(const Read& read, const std::string& origin, const ingot_options* given,
                  ingot_model*& loaded) {
  static constexpr ingot_options kDefaults = INGOT_OPTIONS_INIT;
  const ingot_options& options = given ? *given : kDefaults;
  if (Status valid = checkOptions(options); !valid.ok()) return refuse(valid);
  Result<Plan> plan = read(VerifyWeights(options.verify_weights != 0));
  if (!plan.ok()) return report(plan.status(), INGOT_BAD_ARTIFACT);
  Result<Model> model = Model::create(
      std::move(*plan), {options.allocate, options.deallocate, options.allocator_context},
      options.communicator);
  if (!model.ok()) return report(failure(origin, model.status()), INGOT_UNSUPPORTED);
  loaded = new ingot_model(std::move(*model), options);
  return INGOT_OK;
}

}  // namespace

void HostExecutor::parallelFor(int64_t tasks, TaskBody body) {
  if (tasks == 1) body(0, 1);
  if (tasks <= 1) return;
  ingot_task task = [](void* state, int64_t begin, int64_t end) {
    if (begin < end) (*static_cast<TaskBody*>(state))(begin, end);
  };
  run_(context_, tasks, task, &body);
}

}  // namespace ingot::runtime::api

using namespace ingot::runtime;
using namespace ingot::runtime::api;

ingot_model::ingot_model(Model loaded, const ingot_options& options)
    : model(std::move(loaded)),
      signature(model.plan()),
      hostExecutor(options),
      executor(options.parallel_for ? static_cast<Executor&>(hostExecutor)
                                    : ThreadPool::shared(options.threads)) {}

const char* ingot_version() { return INGOT_VERSION; }

ingot_status ingot_model_load(const char* path, const ingot_options* options, ingot_model** model) {
  return guarded([&] {
    if (model) *model = nullptr;
    if (!path || !model) return refuse("the path or the place for the model is NULL");
    return load([&](VerifyWeights verify) { return loadPlan(path, verify); },
                std::string(path) + ": ", options, *model);
  });
}

ingot_status ingot_model_load_memory(const void* bytes, size_t size, const ingot_options* options,
                                     ingot_model** model) {
  return guarded([&] {
    if (model) *model = nullptr;
    if ((!bytes && size > 0) || !model)
      return refuse("the bytes or the place for the model is NULL");
    auto read = [&](VerifyWeights verify) {
      std::shared_ptr<const void> caller(std::shared_ptr<const void>(), bytes);
      return parsePlan({static_cast<const uint8_t*>(bytes), size}, verify,
                       options && options->borrow_bytes ? caller : nullptr);
    };
    return load(read, "", options, *model);
  });
}

ingot_status ingot_model_save(const ingot_model* model, const char* path) {
  return guarded([&] {
    if (!model || !path) return refuse("the model or the path is NULL");
    return report(savePlan(model->model.plan(), path), INGOT_FILE_ERROR);
  });
}

void ingot_model_abort(const ingot_model* model, const char* cause) {
  if (model && model->model.plan().ranks() > 1) model->model.peers()->abort(cause ? cause : "");
}

void ingot_model_release(ingot_model* model) { delete model; }
