/*!
 * \file workload.cc
 * \brief Places a call's tensors in an arena, and keeps their values ordinary.
 */
#include "tools/measure/workload.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "runtime/sizes.h"

namespace ingot::measure {
namespace {

using runtime::BufferRef;
using runtime::DType;
using runtime::Plan;
using runtime::Result;
using runtime::Status;
using runtime::TensorView;

/*! \brief Draws one block of values and repeats it, which goes at the speed of memory. */
void fill(const TensorView& tensor, const RandomOptions& values, runtime::Executor& executor) {
  constexpr int64_t kBlockBytes = int64_t{256} << 10;
  int64_t bytes = tensor.bytes();
  int64_t elements = std::min(bytes, kBlockBytes) / runtime::bytesOf(tensor.dtype);
  fillRandom({tensor.dtype, {&elements, 1}, tensor.data}, values, executor);
  if (bytes <= kBlockBytes) return;
  auto* data = static_cast<std::byte*>(tensor.data);
  executor.parallelFor((bytes - 1) / kBlockBytes, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin + 1; block <= end; ++block) {
      int64_t offset = block * kBlockBytes;
      std::memcpy(data + offset, data, std::min(kBlockBytes, bytes - offset));
    }
  });
}

/*! \brief Whether any of the first few values is infinite, NaN, or on its way to subnormal. */
template <typename Float>
bool hasDrifted(const TensorView& tensor) {
  int64_t count = std::min<int64_t>(tensor.bytes() / sizeof(Float), 256);
  return std::ranges::any_of(std::span(static_cast<const Float*>(tensor.data), count), [](Float x) {
    return !std::isfinite(x) || (x != 0 && std::abs(x) < 1e-15);
  });
}

/*! \brief Integers and 16-bit floats take the same time whatever their values. */
bool hasDrifted(const TensorView& tensor) {
  if (tensor.dtype == DType::kFloat32 || tensor.dtype == DType::kComplex64) {
    return hasDrifted<float>(tensor);
  }
  return (tensor.dtype == DType::kFloat64 || tensor.dtype == DType::kComplex128) &&
         hasDrifted<double>(tensor);
}

/*! \brief The tensors that share one region. */
struct Group {
  int64_t sum(int64_t (*measure)(int64_t)) const {
    int64_t total = 0;
    for (const TensorView* tensor : tensors) total += measure(tensor->bytes());
    return total;
  }

  int64_t room() const { return sum(staggeredBytes); }

  /*! \brief Returns the region without the room that padding took. */
  Region place(Region region) const {
    std::byte* next = region.data;
    for (TensorView* tensor : tensors) {
      tensor->data = std::exchange(next, next + staggeredBytes(tensor->bytes()));
    }
    return {region.data, sum([](int64_t bytes) { return bytes; })};
  }

  std::vector<TensorView*> tensors;
};

/*! \brief The input whose memory a buffer is, or -1. */
int64_t inputBehind(const Plan& plan, BufferRef buffer) {
  if (buffer.space == BufferRef::Space::kInput) return buffer.index;
  return buffer.space == BufferRef::Space::kOutput ? plan.outputs[buffer.index].updates : -1;
}

}  // namespace

std::vector<bool> findReadInputs(const Plan& plan) {
  std::vector<int> reads(plan.inputs.size());
  for (const runtime::TensorSpec& output : plan.outputs) {
    if (output.updates >= 0) reads[output.updates] = -1;
  }
  for (const runtime::Launch& launch : plan.launches) {
    for (BufferRef buffer : launch.buffers) {
      int64_t input = inputBehind(plan, buffer);
      if (input >= 0) ++reads[input];
    }
  }
  std::vector<bool> isRead(reads.size());
  std::transform(reads.begin(), reads.end(), isRead.begin(), [](int count) { return count > 0; });
  return isRead;
}

Result<Workload> Workload::create(const runtime::Model& model, const WorkloadOptions& options,
                                  Arena& arena, runtime::ThreadPool& pool) {
  Result<std::vector<int64_t>> sizes = runtime::evaluateSizes(model.plan(), options.symbols);
  if (!sizes.ok()) return sizes.status();
  Workload work(model, pool);
  if (Status placed = work.layOut(options, *sizes, {}, arena); !placed.ok()) return placed;
  if (!runtime::measuresOutputs(model.plan())) return work;

  // The same seed gives the same inputs again, now beside outputs of the right size.
  Result<std::vector<runtime::Shape>> shapes = model.outputShapes(work.inputs_);
  if (!shapes.ok()) return shapes.status();
  Workload sized(model, pool);
  if (Status placed = sized.layOut(options, *sizes, *shapes, arena); !placed.ok()) return placed;
  return sized;
}

Status Workload::layOut(const WorkloadOptions& options, std::span<const int64_t> sizes,
                        std::span<const runtime::Shape> outputs, Arena& arena) {
  const runtime::Plan& plan = model_->plan();
  int64_t total = 0;
  for (auto [specs, views] : {std::pair(&plan.inputs, &inputs_), {&plan.outputs, &outputs_}}) {
    for (const runtime::TensorSpec& spec : *specs) {
      bool isGiven = views == &outputs_ && !outputs.empty();
      const runtime::Shape& shape =
          shapes_.emplace_back(isGiven ? outputs[views->size()] : runtime::shapeOf(spec, sizes));
      Result<int64_t> bytes = runtime::countBytes(spec.dtype, shape);
      if (!bytes.ok() || __builtin_add_overflow(total, *bytes, &total) || total > INT64_MAX / 2) {
        return runtime::failure("tensor '", spec.name, "' is too large");
      }
      views->emplace_back(spec.dtype, shape);
    }
  }

  Group read;
  Group written;
  Group updated;
  Group unused;
  std::vector<bool> isWritten(inputs_.size());
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (plan.outputs[i].updates >= 0) {
      isWritten[plan.outputs[i].updates] = true;
    } else {
      written.tensors.push_back(&outputs_[i]);
    }
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    Group& ifRead = isWritten[i] ? updated : read;
    Group& ifNotRead = isWritten[i] ? written : unused;
    (options.isRead[i] ? ifRead : ifNotRead).tensors.push_back(&inputs_[i]);
    if (options.isRead[i] && isWritten[i]) updatedInputs_.push_back(i);
  }

  Result<Traffic> room = arena.divide(read.room() + unused.room(), written.room(), updated.room());
  if (!room.ok()) return room.status();
  traffic_ = {read.place(room->read), written.place(room->written), updated.place(room->updated)};
  unused.place({room->read.data + read.room()});

  for (size_t i = 0; i < inputs_.size(); ++i) {
    RandomOptions& values = values_.emplace_back(options.seed + i, /*positive=*/true);
    if (int64_t limit = plan.inputs[i].indexLimit; limit >= 0) values.indexLimit = sizes[limit];
    if (options.isRead[i]) fill(inputs_[i], values, *pool_);
  }
  return {};
}

void Workload::refreshUpdatedInputs() {
  for (size_t i : updatedInputs_) {
    if (hasDrifted(inputs_[i])) fill(inputs_[i], values_[i], *pool_);
  }
}

Result<Timing> Workload::time(const std::function<Status()>& subject, const Traffic& traffic,
                              double budgetMicros) {
  Status failed;
  auto attempt = [&] {
    if (Status status = subject(); !status.ok()) failed = status;
  };
  Timing timing =
      timeAgainstCopy(attempt, traffic, *pool_, budgetMicros, [&] { refreshUpdatedInputs(); });
  return failed.ok() ? Result<Timing>(timing) : failed;
}

Result<Timing> Workload::timeCall(double budgetMicros) {
  return time([&] { return model_->run(inputs_, outputs_, *pool_); }, traffic_, budgetMicros);
}

Result<double> Workload::timeCallAlone(double budgetMicros) {
  Result<std::vector<double>> micros = timeRivals({model_, 1}, budgetMicros);
  return micros.ok() ? Result<double>(micros->front()) : micros.status();
}

Result<std::vector<double>> Workload::timeRivals(std::span<const runtime::Model> models,
                                                 double budgetMicros) {
  Status failed;
  std::vector<Action> calls;
  for (const runtime::Model& model : models) {
    calls.emplace_back([&] {
      if (Status status = model.run(inputs_, outputs_, *pool_); !status.ok()) failed = status;
    });
  }
  std::vector<double> micros = race(calls, budgetMicros, [&] { refreshUpdatedInputs(); });
  return failed.ok() ? Result<std::vector<double>>(micros) : failed;
}

Result<std::vector<double>> Workload::timeLaunchesInTurn(runtime::PreparedCall& call,
                                                         double budgetMicros) {
  Status failed;
  auto launch = [&](size_t i) {
    if (Status status = call.runLaunch(i, *pool_); !status.ok()) failed = status;
  };
  std::vector<double> micros = timeInTurn(model_->plan().launches.size(), launch, budgetMicros,
                                          [&] { refreshUpdatedInputs(); });
  return failed.ok() ? Result<std::vector<double>>(micros) : failed;
}

Result<runtime::PreparedCall> Workload::prepare() const {
  return model_->prepare(inputs_, outputs_);
}

Result<Timing> Workload::timeLaunch(runtime::PreparedCall& call, size_t launch,
                                    const Traffic& traffic, double budgetMicros) {
  return time([&] { return call.runLaunch(launch, *pool_); }, traffic, budgetMicros);
}

}  // namespace ingot::measure
