/*!
 * \file calls.cc
 * \brief The calls of the C API, on the host and on a stream.
 */
#include <algorithm>

#include "runtime/api/errors.h"
#include "runtime/api/loaded_model.h"
#include "runtime/gpu/program.h"

namespace ingot::runtime::api {
namespace {

using Views = std::span<const TensorView>;

/*! \brief The caller's tensors, as the runtime takes them. The usual few need no allocation. */
class Arguments {
 public:
  Arguments() {}  // It leaves the views uninitialised.

  ingot_status read(const ingot_tensor* tensors, size_t count,
                    const std::vector<ingot_tensor_spec>& specs, const char* role) {
    if (count != specs.size())
      return refuse("got ", count, " ", role, "s, expected ", specs.size());
    if (!tensors && count > 0) return refuse("the ", role, "s are NULL");
    if (count > kFew) many_.resize(count);
    TensorView* first = count > kFew ? many_.data() : few_;
    for (size_t i = 0; i < count; ++i) {
      const ingot_tensor& given = tensors[i];
      if (specs[i].updates >= 0) {
        std::construct_at(first + i, TensorView{.data = given.data});
        continue;
      }
      if (numberOf(given.dtype) >= kDTypes.size())
        return refuse(role, " '", specs[i].name, "' has the unknown type ", numberOf(given.dtype));
      if (given.rank < 0 || (given.rank > 0 && !given.shape))
        return refuse(role, " '", specs[i].name, "' has a negative rank or no shape");
      std::construct_at(first + i, static_cast<DType>(given.dtype),
                        std::span(given.shape, given.rank), given.data, given.strides);
    }
    views = {first, count};
    return INGOT_OK;
  }

  Views views;

 private:
  static constexpr size_t kFew = 16;

  union {
    TensorView few_[kFew];
  };
  std::vector<TensorView> many_;
};

template <typename Call>
ingot_status withArguments(const ingot_model* model, const ingot_tensor* inputs, size_t inputCount,
                           const ingot_tensor* outputs, size_t outputCount, const Call& call) {
  return guarded([&] {
    if (!model) return refuse("the model is NULL");
    Arguments in;
    Arguments out;
    ingot_status status = in.read(inputs, inputCount, model->signature.inputs, "input");
    if (status == INGOT_OK)
      status = out.read(outputs, outputCount, model->signature.outputs, "output");
    if (status != INGOT_OK) return status;
    Status done = call(in.views, out.views);
    if (done.ok()) return INGOT_OK;
    bool areValid = model->model.check(in.views, out.views).ok();
    return reportFailure(done, areValid ? INGOT_DEVICE_ERROR : INGOT_INVALID_ARGUMENT);
  });
}

/*! \brief The status of a call that any other ranks take part in. */
ingot_status jointly(const ingot_model* model, ingot_status status) {
  if (status != INGOT_OK) ingot_model_abort(model, ingot_error_message());
  return status;
}

ingot_status checkIsGpu(const ingot_model* model) {
  if (!model) return refuse("the model is NULL");
  return model->model.program() ? INGOT_OK : refuse("a model for the CPU has no streams");
}

template <typename Use>
ingot_status withProgram(const ingot_model* model, const Use& use) {
  return guarded([&] {
    if (ingot_status status = checkIsGpu(model); status != INGOT_OK) return status;
    return report(use(*model->model.program()), INGOT_DEVICE_ERROR);
  });
}

ingot_status checkRowMajor(const ingot_tensor* tensors, size_t count,
                           const std::vector<ingot_tensor_spec>& specs, const char* role) {
  for (size_t i = 0; tensors && i < std::min(count, specs.size()); ++i) {
    const ingot_tensor& given = tensors[i];
    if (specs[i].updates >= 0 || !given.strides || !given.shape || given.rank < 0) continue;
    if (!TensorView{.shape = std::span(given.shape, given.rank), .strides = given.strides}
             .isDense())
      return refuse(role, " '", specs[i].name, "' is on the GPU, so it must be in row-major order");
  }
  return INGOT_OK;
}

}  // namespace
}  // namespace ingot::runtime::api

using namespace ingot::runtime;
using namespace ingot::runtime::api;

ingot_status ingot_model_output_shapes(const ingot_model* model, const ingot_tensor* inputs,
                                       size_t input_count, int64_t* const* shapes) {
  return guarded([&] {
    if (!model || !shapes) return refuse("the model or the place for the shapes is NULL");
    Arguments in;
    ingot_status status = in.read(inputs, input_count, model->signature.inputs, "input");
    if (status != INGOT_OK) return status;
    for (size_t i = 0; i < model->signature.outputs.size(); ++i) {
      const ingot_tensor_spec& spec = model->signature.outputs[i];
      if (spec.rank > 0 && !shapes[i])
        return refuse("the place for the shape of '", spec.name, "' is NULL");
    }
    return report(model->model.outputShapes(in.views, shapes), INGOT_INVALID_ARGUMENT);
  });
}

ingot_status ingot_model_check(const ingot_model* model, const ingot_tensor* inputs,
                               size_t input_count, const ingot_tensor* outputs,
                               size_t output_count) {
  return withArguments(model, inputs, input_count, outputs, output_count,
                       [&](Views in, Views out) { return model->model.check(in, out); });
}

ingot_status ingot_model_run(const ingot_model* model, const ingot_tensor* inputs,
                             size_t input_count, const ingot_tensor* outputs, size_t output_count) {
  auto run = [&](Views in, Views out) { return model->model.run(in, out, model->executor); };
  return jointly(model, withArguments(model, inputs, input_count, outputs, output_count, run));
}

ingot_status ingot_model_run_providing(const ingot_model* model, const ingot_tensor* inputs,
                                       size_t input_count, ingot_provide provide, void* context) {
  ingot_status ran = guarded([&] {
    if (!model || !provide) return refuse("the model or the function that provides memory is NULL");
    Arguments in;
    ingot_status status = in.read(inputs, input_count, model->signature.inputs, "input");
    if (status != INGOT_OK) return status;
    auto provideAll = [&](std::span<TensorView> outputs) -> Status {
      std::vector<ingot_tensor> provided(outputs.size());
      for (size_t i = 0; i < outputs.size(); ++i) {
        const ingot_tensor_spec& spec = model->signature.outputs[i];
        provided[i] = {nullptr, spec.dtype, spec.rank, outputs[i].shape.data(), nullptr};
        if (spec.updates < 0 && provide(context, i, &provided[i]) != 0)
          return failure(Cause::kOutOfMemory, "output '", spec.name, "' was given no memory");
      }
      Arguments out;
      if (out.read(provided.data(), provided.size(), model->signature.outputs, "output") !=
          INGOT_OK)
        return failure(ingot_error_message());
      std::ranges::copy(out.views, outputs.begin());
      return {};
    };
    return report(model->model.run(in.views, provideAll, model->executor), INGOT_INVALID_ARGUMENT);
  });
  return jointly(model, ran);
}

ingot_status ingot_stream_run(const ingot_model* model, void* stream, const ingot_tensor* inputs,
                              size_t input_count, const ingot_tensor* outputs,
                              size_t output_count) {
  ingot_status status = guarded([&] {
    if (ingot_status isGpu = checkIsGpu(model); isGpu != INGOT_OK) return isGpu;
    ingot_status dense = checkRowMajor(inputs, input_count, model->signature.inputs, "input");
    if (dense != INGOT_OK) return dense;
    return checkRowMajor(outputs, output_count, model->signature.outputs, "output");
  });
  if (status != INGOT_OK) return jointly(model, status);
  auto run = [&](Views in, Views out) { return model->model.program()->enqueue(in, out, stream); };
  return jointly(model, withArguments(model, inputs, input_count, outputs, output_count, run));
}

ingot_status ingot_stream_allocate(const ingot_model* model, void* stream, size_t bytes,
                                   void** memory) {
  if (!memory) return guarded([] { return refuse("the place for the address is NULL"); });
  *memory = nullptr;
  return withProgram(model, [&](gpu::Program& program) {
    Result<gpu::DeviceMemory> allocated =
        program.allocate(static_cast<int64_t>(std::min<size_t>(bytes, INT64_MAX)), stream);
    if (allocated.ok()) *memory = (*allocated).release();
    return allocated.status();
  });
}

ingot_status ingot_stream_free(const ingot_model* model, void* stream, void* memory) {
  return withProgram(model, [&](gpu::Program& program) { return program.release(memory, stream); });
}

ingot_status ingot_stream_copy(const ingot_model* model, void* stream, void* to, const void* from,
                               size_t bytes) {
  if (bytes > 0 && (!to || !from)) return guarded([] { return refuse("an address is NULL"); });
  return withProgram(model, [&](gpu::Program& program) {
    return program.copy(to, from, static_cast<int64_t>(bytes), stream);
  });
}

ingot_status ingot_stream_wait(const ingot_model* model, void* stream) {
  return jointly(model,
                 withProgram(model, [&](gpu::Program& program) { return program.wait(stream); }));
}

ingot_status ingot_stream_forget(const ingot_model* model, void* stream) {
  return withProgram(model, [&](gpu::Program& program) { return program.forget(stream); });
}
