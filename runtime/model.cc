/*!
 * \file model.cc
 * \brief Joins a plan, its mapped code and its frames into something to call.
 */
#include "runtime/model.h"

#include <algorithm>
#include <utility>

#include "runtime/artifact.h"
#include "runtime/code_image.h"
#include "runtime/cpu_features.h"
#include "runtime/frame.h"
#include "runtime/gpu/program.h"
#include "runtime/launch.h"
#include "runtime/ranks/job.h"
#include "runtime/ranks/peers.h"
#include "runtime/sizes.h"
#include "runtime/validate.h"

namespace ingot::runtime {
namespace {

/*! \brief Binds the sizes and checks the buffers. Gives whether caches grow in place. */
Result<bool> checkCall(Frame& frame, std::span<const TensorView> inputs,
                       std::span<const TensorView> outputs) {
  std::optional<int64_t> spareRows = frame.caches().findSpareRows(inputs, outputs);
  if (Status bound = frame.bindSizes(inputs, spareRows.value_or(0)); !bound.ok()) return bound;
  if (spareRows) inputs = frame.caches().withoutCaches(inputs);
  if (Status fits = frame.checkBuffers(inputs, outputs); !fits.ok()) return fits;
  return spareRows.has_value();
}

/*! \brief Keeps other threads off a GPU's workspace between the two parts of a call. */
std::unique_lock<std::recursive_mutex> takeTurn(gpu::Program* program) {
  return program ? std::unique_lock(program->hostCalls) : std::unique_lock<std::recursive_mutex>();
}

}  // namespace

PreparedCall::PreparedCall(FrameCache& cache, const uint8_t* code, gpu::Program* program)
    : frame_(cache.take().release(), Recycle{&cache}), code_(code), program_(program) {}

void PreparedCall::Recycle::operator()(Frame* frame) const {
  cache->put(std::unique_ptr<Frame>(frame));
}

Status PreparedCall::run(size_t first, size_t last, Executor& executor) {
  if (program_) return program_->runFromHost(*frame_, {first, last});
  return runLaunches(*frame_, {first, last}, code_, executor);
}

Status PreparedCall::run(Executor& executor) {
  const Plan& plan = frame_->plan();
  size_t measuring = plan.measuringLaunches();
  if (measuring == 0) return run(0, plan.launches.size(), executor);
  std::unique_lock turn = takeTurn(program_);
  std::vector<int64_t> before(measured().begin(), measured().end());
  if (Status ran = run(0, measuring, executor); !ran.ok()) return ran;
  if (!std::ranges::equal(before, measured()))
    return failure("the sizes in the inputs have changed");
  return run(measuring, plan.launches.size(), executor);
}

Status PreparedCall::runLaunch(size_t launch, Executor& executor) {
  if (program_) return program_->runFromHost(*frame_, Stretch::only(launch));
  return runLaunches(*frame_, Stretch::only(launch), code_, executor);
}

Status PreparedCall::measure(std::span<const TensorView> inputs, Executor& executor) {
  if (Status bound = frame_->bindSizes(inputs); !bound.ok()) return bound;
  size_t measuring = frame_->plan().measuringLaunches();
  if (measuring == 0) return {};
  if (Status present = frame_->checkInputs(inputs); !present.ok()) return present;
  Result<Staging::Views> dense = frame_->staging().enter(inputs, {}, executor);
  if (!dense.ok()) return dense.status();
  if (Status bound = frame_->bindBuffers(*dense, {}); !bound.ok()) return bound;
  std::unique_lock turn = takeTurn(program_);
  if (Status ran = run(0, measuring, executor); !ran.ok()) return ran;
  return frame_->checkOutputShapes();
}

std::span<const int64_t> PreparedCall::measured() const { return frame_->measured(); }

int64_t PreparedCall::size(SizeId id) const { return frame_->sizes()[id]; }

std::span<const int64_t> PreparedCall::symbols() const { return frame_->symbols(); }

std::span<void* const> PreparedCall::buffers(size_t launch) const {
  return frame_->buffers(launch);
}

struct Model::State {
  State(Plan validPlan, const Allocator& allocator)
      : plan(std::move(validPlan)),
        frames(plan, allocator),
        measuresOutputs(runtime::measuresOutputs(plan)) {}

  Status load() {
    size_t present = plan.weightData.bytes.size();
    if (std::ranges::any_of(plan.weights, [&](const Weight& weight) {
          return weight.offset > present || weight.bytes > present - weight.offset;
        })) {
      return failure("invalid plan: a weight lies outside its data");
    }
    if (plan.device != DeviceKind::kCpu) {
      Result<std::unique_ptr<gpu::Program>> loaded = gpu::Program::load(plan);
      if (loaded.ok()) program = std::move(*loaded);
      return loaded.status();
    }
    if (Status runnable = checkCpuFeatures(plan); !runnable.ok()) return runnable;
    Result<CodeImage> mapped = CodeImage::map(plan);
    if (mapped.ok()) code = std::move(*mapped);
    return mapped.status();
  }

  Status join(void* communicator) {
    if (plan.mesh.empty() || (plan.ranks() == 1 && !communicator && !findJob().isLaunched))
      return {};
    Result<std::unique_ptr<Peers>> joined =
        Peers::join(plan, communicator, program ? &program->device() : nullptr);
    if (!joined.ok()) return joined.status();
    peers = std::move(*joined);
    frames.peers = peers.get();
    if (program) program->peers = peers.get();
    return {};
  }

  Plan plan;
  CodeImage code;
  std::unique_ptr<gpu::Program> program;
  std::unique_ptr<Peers> peers;
  FrameCache frames;
  bool measuresOutputs;
};

Model::Model(std::unique_ptr<State> state) : state_(std::move(state)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

Result<Model> Model::create(Plan plan, const Allocator& allocator, void* communicator) {
  if (Status valid = validatePlan(plan); !valid.ok()) return valid;
  auto state = std::make_unique<State>(std::move(plan), allocator);
  if (Status loaded = state->load(); !loaded.ok()) return loaded;
  if (Status joined = state->join(communicator); !joined.ok()) return joined;
  return Model(std::move(state));
}

Result<Model> Model::load(const std::string& path) {
  Result<Plan> plan = loadPlan(path);
  if (!plan.ok()) return plan.status();
  Result<Model> model = create(std::move(*plan));
  if (!model.ok()) return failure(path, ": ", model.status());
  return model;
}

const Plan& Model::plan() const { return state_->plan; }

gpu::Program* Model::program() const { return state_->program.get(); }

Peers* Model::peers() const { return state_->peers.get(); }

Result<std::vector<Shape>> Model::outputShapes(std::span<const TensorView> inputs) const {
  PreparedCall call(state_->frames, state_->code.data(), program());
  InlineExecutor executor;
  Status bound =
      state_->measuresOutputs ? call.measure(inputs, executor) : call.frame_->bindSizes(inputs);
  if (bound.ok() && !plan().measured.empty()) bound = call.frame_->checkOutputShapes();
  if (!bound.ok()) return bound;
  std::vector<Shape> shapes;
  for (const TensorSpec& spec : plan().outputs)
    shapes.push_back(shapeOf(spec, call.frame_->sizes()));
  return shapes;
}

Status Model::outputShapes(std::span<const TensorView> inputs, int64_t* const* shapes) const {
  if (state_->measuresOutputs)
    return failure(
        "the shapes of the outputs depend on the inputs' elements, so only a call on the host's "
        "memory can allocate them");
  PreparedCall call(state_->frames, state_->code.data(), program());
  if (Status bound = call.frame_->bindSizes(inputs); !bound.ok()) return bound;
  if (Status fits = plan().measured.empty() ? Status() : call.frame_->checkOutputShapes();
      !fits.ok())
    return fits;
  for (const TensorSpec& spec : plan().outputs)
    std::ranges::transform(spec.shape, *shapes++, [&](SizeId id) { return call.size(id); });
  return {};
}

Status Model::check(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
  PreparedCall call(state_->frames, state_->code.data(), program());
  if (state_->measuresOutputs) return call.frame_->bindSizes(inputs);
  return checkCall(*call.frame_, inputs, outputs).status();
}

Result<Outputs> Model::allocateOutputs(std::span<const TensorView> inputs) const {
  Result<std::vector<Shape>> shapes = outputShapes(inputs);
  if (!shapes.ok()) return shapes.status();
  Outputs outputs{.shapes = std::move(*shapes)};
  for (size_t i = 0; i < outputs.shapes.size(); ++i) {
    const TensorSpec& spec = plan().outputs[i];
    TensorView& view = outputs.views.emplace_back(spec.dtype, outputs.shapes[i]);
    if (spec.updates >= 0) {
      view.data = inputs[spec.updates].data;
      continue;
    }
    Result<Buffer> buffer = Buffer::allocate(view.bytes());
    if (!buffer.ok()) return failure("output '", spec.name, "': ", buffer.status());
    view.data = outputs.buffers.emplace_back(std::move(*buffer)).data();
  }
  return outputs;
}

Result<PreparedCall> Model::prepare(std::span<const TensorView> inputs,
                                    std::span<const TensorView> outputs) const {
  PreparedCall call(state_->frames, state_->code.data(), program());
  InlineExecutor executor;
  if (Status bound = call.measure(inputs, executor); !bound.ok()) return bound;
  if (Status fits = call.frame_->checkBuffers(inputs, outputs); !fits.ok()) return fits;
  if (Status bound = call.frame_->bindBuffers(inputs, outputs); !bound.ok()) return bound;
  return call;
}

Status Model::run(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                  Executor& executor) const {
  PreparedCall call(state_->frames, state_->code.data(), program());
  Frame& frame = *call.frame_;
  if (!plan().measured.empty()) {
    std::unique_lock turn = takeTurn(program());
    if (Status ran = call.measure(inputs, executor); !ran.ok()) return ran;
    if (Status fits = frame.checkBuffers(inputs, outputs); !fits.ok())
      return failure(fits, Cause::kBadData);
    return finish(call, inputs, outputs, executor);
  }
  Result<bool> growsInPlace = checkCall(frame, inputs, outputs);
  if (!growsInPlace.ok()) return growsInPlace.status();
  if (*growsInPlace) {
    std::span<const TensorView> views = frame.caches().asDense(inputs, outputs);
    outputs = views.subspan(inputs.size());
    inputs = views.first(inputs.size());
  }
  return finish(call, inputs, outputs, executor);
}

Status Model::run(std::span<const TensorView> inputs, const Provider& provide,
                  Executor& executor) const {
  PreparedCall call(state_->frames, state_->code.data(), program());
  std::unique_lock turn = takeTurn(program());
  if (Status ran = call.measure(inputs, executor); !ran.ok()) return ran;
  std::vector<Shape> shapes;
  std::vector<TensorView> outputs;
  for (const TensorSpec& spec : plan().outputs)
    outputs.emplace_back(spec.dtype, shapes.emplace_back(shapeOf(spec, call.frame_->sizes())));
  if (Status provided = provide(outputs); !provided.ok()) return provided;
  if (Status fits = call.frame_->checkBuffers(inputs, outputs); !fits.ok()) return fits;
  return finish(call, inputs, outputs, executor);
}

Status Model::finish(PreparedCall& call, std::span<const TensorView> inputs,
                     std::span<const TensorView> outputs, Executor& executor) const {
  Frame& frame = *call.frame_;
  auto runOn = [&](std::span<const TensorView> in, std::span<const TensorView> out) {
    if (Status bound = frame.bindBuffers(in, out); !bound.ok()) return bound;
    return call.run(plan().measuringLaunches(), plan().launches.size(), executor);
  };
  if (!frame.staging().isNeeded(inputs, outputs)) return runOn(inputs, outputs);

  Result<Staging::Views> staged = frame.staging().enter(inputs, outputs, executor);
  if (!staged.ok()) return staged.status();
  Status ran = runOn(staged->first(inputs.size()), staged->subspan(inputs.size()));
  if (ran.ok()) frame.staging().leave(inputs, outputs, executor);
  return ran;
}

}  // namespace ingot::runtime
