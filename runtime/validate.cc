/*!
 * \file validate.cc
 * \brief The rules of a well-formed plan.
 */
#include "runtime/validate.h"

#include <algorithm>
#include <utility>

#include "runtime/caches.h"
#include "runtime/gpu/library_call.h"
#include "runtime/sizes.h"

namespace ingot::runtime {
namespace {

// Keeps the cost of any number of elements finite.
constexpr double kMostMicrosPerElement = 1e100;
constexpr size_t kMostSharedBytes = size_t{1} << 20;

bool isIndex(std::integral auto index, size_t count) {
  return std::cmp_greater_equal(index, 0) && std::cmp_less(index, count);
}

bool areSizes(const Plan& plan, const std::vector<SizeId>& ids) {
  return std::ranges::all_of(ids, [&](SizeId id) { return id < plan.sizeProgram.size(); });
}

Status checkSizes(const Plan& plan) {
  for (size_t id = 0; id < plan.sizeProgram.size(); ++id) {
    const SizeOp& op = plan.sizeProgram[id];
    if (op.kind > SizeOp::Kind::kMeasured) return failure("size ", id, " has an unknown operation");
    if (op.kind == SizeOp::Kind::kSymbol || op.kind == SizeOp::Kind::kMeasured) {
      if (!isIndex(op.a, (op.kind == SizeOp::Kind::kSymbol ? plan.symbols : plan.measured).size()))
        return failure("size ", id, " names no symbol");
    } else if (op.kind != SizeOp::Kind::kConstant && op.kind != SizeOp::Kind::kSpare &&
               !(isIndex(op.a, id) && isIndex(op.b, id))) {
      return failure("size ", id, " uses a size that does not come before it");
    }
  }
  for (const Requirement& requirement : plan.requirements) {
    if (requirement.kind > Requirement::Kind::kAtMost) {
      return failure("a requirement has an unknown kind");
    }
    if (!areSizes(plan, {requirement.left, requirement.right})) {
      return failure("a requirement uses an undefined size");
    }
  }
  for (const WorkspaceSlot& slot : plan.workspace) {
    if (!areSizes(plan, slot.bytes)) return failure("a workspace slot uses an undefined size");
  }
  return {};
}

Status checkSpec(const Plan& plan, const char* role, const TensorSpec& spec) {
  if (static_cast<size_t>(spec.dtype) >= kDTypes.size()) {
    return failure(role, " '", spec.name, "' has an unknown element type");
  }
  if (!areSizes(plan, spec.shape) ||
      (spec.indexLimit != -1 && !isIndex(spec.indexLimit, plan.sizeProgram.size()))) {
    return failure(role, " '", spec.name, "' uses an undefined size");
  }
  return {};
}

Status checkInputs(const Plan& plan) {
  std::vector<bool> bound(plan.symbols.size());
  for (const TensorSpec& input : plan.inputs) {
    if (Status status = checkSpec(plan, "input", input); !status.ok()) return status;
    if (input.updates != -1) return failure("input '", input.name, "' updates another input");
    for (SizeId id : input.shape) {
      if (std::optional<Multiple> multiple = Multiple::of(plan, id)) bound[multiple->symbol] = true;
    }
  }
  for (size_t symbol = 0; symbol < bound.size(); ++symbol) {
    if (!bound[symbol]) return failure("size '", plan.symbols[symbol], "' is no input's extent");
  }
  return {};
}

Status checkOutputs(const Plan& plan) {
  for (const TensorSpec& output : plan.outputs) {
    if (Status status = checkSpec(plan, "output", output); !status.ok()) return status;
    if (output.updates == -1) continue;
    if (!isIndex(output.updates, plan.inputs.size())) {
      return failure("output '", output.name, "' updates an undefined input");
    }
    const TensorSpec& input = plan.inputs[output.updates];
    if (input.dtype != output.dtype) {
      return failure("output '", output.name, "' of type ", nameOf(output.dtype),
                     " updates input '", input.name, "' of type ", nameOf(input.dtype));
    }
  }
  return {};
}

size_t countBuffers(const Plan& plan, BufferRef::Space space) {
  switch (space) {
    case BufferRef::Space::kInput:
      return plan.inputs.size();
    case BufferRef::Space::kOutput:
      return plan.outputs.size();
    case BufferRef::Space::kWorkspace:
      return plan.workspace.size();
    case BufferRef::Space::kWeight:
      return plan.weights.size();
  }
  return 0;
}

Status checkLaunches(const Plan& plan) {
  for (const Launch& launch : plan.launches) {
    for (BufferRef buffer : launch.buffers) {
      if (buffer.index >= countBuffers(plan, buffer.space)) {
        return failure("kernel '", launch.name, "' uses an undefined buffer");
      }
    }
    std::vector<SizeId> sizes = {launch.bytesRead, launch.bytesWritten, launch.operations};
    uint32_t first = 0;
    for (const Member& member : launch.members) {
      if (member.firstBuffer > launch.buffers.size() ||
          member.firstBuffer < std::exchange(first, member.firstBuffer)) {
        return failure("kernel '", launch.name, "' uses an undefined buffer");
      }
      if (!(member.microsPerElement >= 0 && member.microsPerElement <= kMostMicrosPerElement)) {
        return failure("kernel '", launch.name, "' has an impossible cost");
      }
      sizes.push_back(member.scratchBytes);
      sizes.insert(sizes.end(), member.sizes.begin(), member.sizes.end());
      for (const Phase& phase : member.phases) {
        if (phase.entry >= plan.code.size()) {
          return failure("kernel '", launch.name, "' starts outside the code");
        }
        sizes.insert(sizes.end(), {phase.tasks, phase.elements});
      }
    }
    if (!areSizes(plan, sizes)) return failure("kernel '", launch.name, "' uses an undefined size");
  }
  return {};
}

bool isValidGrid(const Plan& plan, const Launch& launch, size_t phase) {
  const Grid& grid = launch.grids[phase];
  auto hasPhase = [&](uint32_t member) {
    return member < launch.members.size() && phase < launch.members[member].phases.size();
  };
  return grid.entry < plan.code.size() && isIndex(grid.sharedBytes, kMostSharedBytes) &&
         std::ranges::all_of(grid.members, hasPhase);
}

bool isValidCall(const Launch& launch) {
  if (launch.routine == Routine::kAttention) {
    return launch.members.size() == 1 && isIndex(launch.buffersOf(0).size() - 4, 2) &&
           launch.members[0].sizes.size() == gpu::kWordsOf<gpu::AttentionSizes> &&
           (launch.resultType == DType::kFloat16 || launch.resultType == DType::kBFloat16);
  }
  size_t sizes = launch.routine == Routine::kMatMul ? gpu::kWordsOf<gpu::MatMulSizes>
                                                    : gpu::kWordsOf<gpu::ConvolutionSizes>;
  auto isFloat = [](DType type) { return type >= DType::kFloat16 && type <= DType::kFloat64; };
  return launch.routine <= Routine::kConvolution && launch.members.size() == 1 &&
         launch.members[0].sizes.size() == sizes && isIndex(launch.buffersOf(0).size() - 3, 2) &&
         isFloat(launch.factorType) && isFloat(launch.resultType);
}

bool isValidExchange(const Plan& plan, const Launch& launch) {
  const Exchange& exchange = launch.call.exchange;
  if (exchange.axis >= plan.mesh.size() || plan.mesh[exchange.axis].size < 2) return false;
  auto divides = [&](const std::vector<SizeId>& parts, bool isNeeded) {
    return areSizes(plan, parts) &&
           std::ssize(parts) == (isNeeded ? plan.mesh[exchange.axis].size : 0);
  };
  bool moves = launch.routine != Routine::kAllReduce && launch.routine != Routine::kWait;
  return exchange.combiner <= Combiner::kMin && launch.buffers.size() % 2 == 0 &&
         std::ranges::all_of(launch.call.tensors,
                             [](const TensorSpec& spec) { return spec.shape.size() == 1; }) &&
         divides(exchange.sent, moves && launch.routine != Routine::kAllGather) &&
         divides(exchange.received, moves && launch.routine != Routine::kReduceScatter);
}

Status checkMesh(const Plan& plan) {
  int64_t ranks = 1;
  for (const MeshAxis& axis : plan.mesh) {
    if (axis.size < 1 || axis.size > INT32_MAX / ranks) return failure("its mesh is impossible");
    ranks *= axis.size;
  }
  return isIndex(plan.rank, ranks) ? Status() : failure("its rank is not in its mesh");
}

bool isValidRoutine(const Plan& plan, const Launch& launch) {
  const RoutineCall& call = launch.call;
  auto isValid = [&](const TensorSpec& spec) { return checkSpec(plan, "", spec).ok(); };
  size_t settings =
      launch.routine == Routine::kMeasure ? plan.measured.size() : plan.launches.size() + 1;
  return launch.routine <= Routine::kRepeat && launch.grids.empty() && call.tensors.size() >= 2 &&
         call.tensors.size() == launch.buffers.size() &&
         std::ranges::all_of(call.tensors, isValid) && isIndex(call.setting, settings) &&
         (!isCollective(launch.routine) || isValidExchange(plan, launch));
}

Status checkDevice(const Plan& plan) {
  if (plan.device > DeviceKind::kCudaSim) return failure("it is for an unknown device");
  for (const Launch& launch : plan.launches) {
    bool valid = launch.routine == Routine::kNone || isValidCall(launch);
    for (size_t phase = 0; phase < launch.grids.size(); ++phase)
      valid &= isValidGrid(plan, launch, phase);
    if (plan.device == DeviceKind::kCpu)
      valid = launch.grids.empty() &&
              (launch.routine == Routine::kNone ||
               (launch.routine == Routine::kAppend && isValidAppend(plan, launch)));
    if (launch.routine >= Routine::kSort) valid = isValidRoutine(plan, launch);
    if (!valid) return failure("kernel '", launch.name, "' cannot be launched on its device");
  }
  return {};
}

}  // namespace

Status validatePlan(const Plan& plan) {
  for (auto check :
       {checkSizes, checkInputs, checkOutputs, checkLaunches, checkMesh, checkDevice}) {
    if (Status status = check(plan); !status.ok()) {
      return failure("invalid plan: ", status.message());
    }
  }
  return {};
}

}  // namespace ingot::runtime
