/*!
 * \file code_library.cc
 * \brief Emits each distinct kernel once, and one body for all kernels with a `code` number.
 */
#include "compiler/code_library.h"

#include "codegen/cpu/kernel_emitter.h"
#include "codegen/gpu/kernel_emitter.h"
#include "dialects/kernel/form.h"
#include "dialects/kernel/launch.h"
#include "passes/estimate/estimator.h"

namespace ingot {
namespace {

using namespace mlir;
using codegen::EmittedKernel;
using gk::Expr;
using gk::KernelOp;
using Spaces = SmallVector<gk::Space, 1>;

auto emitterFor(const gk::Target& target) {
  return target.isGpu() ? codegen::gpu::emitKernel : codegen::cpu::emitKernel;
}

FailureOr<Spaces> spacesOf(KernelOp kernel) {
  llvm::Expected<Spaces> spaces = gk::buildSpaces(gk::Body::of(kernel));
  if (spaces) return std::move(*spaces);
  return kernel.emitOpError("cannot be one kernel: ") << llvm::toString(spaces.takeError());
}

}  // namespace

CodeLibrary::CodeLibrary(func::FuncOp graph, const gk::Target& target,
                         ArrayRef<std::string> symbols, ModuleOp module)
    : target_(target), module_(module) {
  while (llvm::is_contained(symbols, extentName_)) extentName_ += '_';
  for (KernelOp kernel : graph.getOps<KernelOp>()) {
    if (!kernel.getCode()) continue;
    KernelOp& model = shared_[kernel.getCodeAttr()].model;
    if (!model || *kernel.getMicros() > *model.getMicros()) model = kernel;
  }
}

const Code* CodeLibrary::codeFor(KernelOp kernel, StringRef name) {
  auto [entry, isNew] = known_.try_emplace(gk::structureOf(kernel));
  Code& code = entry->second;
  if (!isNew) return &code;
  FailureOr<Spaces> spaces = spacesOf(kernel);
  if (failed(spaces)) return nullptr;
  if (kernel.getRoutine()) {
    if (!spaces->empty()) code.operations = gk::countOperations(spaces->front());
    return &code;
  }
  Shared* body = kernel.getCode() ? &shared_[kernel.getCodeAttr()] : nullptr;
  SmallVector<std::string> symbols = gk::symbolsOf(body ? body->model : kernel);
  for (const std::string& symbol : symbols) code.sizes.push_back(Expr::symbol(symbol));
  if (body) code.sizes.push_back(spaces->front().dims.front().extent);
  FailureOr<EmittedKernel> emitted =
      body ? share(*body, name, code.sizes.back())
           : emitterFor(target_)(kernel, *spaces, name, symbols, target_, module_);
  if (failed(emitted)) return nullptr;
  static_cast<EmittedKernel&>(code) = std::move(*emitted);
  price(kernel, *spaces, code);
  return &code;
}

FailureOr<EmittedKernel> CodeLibrary::share(Shared& body, StringRef name, const Expr& extent) {
  if (!body.emitted) {
    FailureOr<Spaces> spaces = spacesOf(body.model);
    if (failed(spaces)) return failure();
    SmallVector<std::string> symbols = gk::symbolsOf(body.model);
    symbols.push_back(extentName_);
    body.emitted = emitterFor(target_)(
        body.model, gk::withOutermost(spaces->front(), Expr::symbol(extentName_)), name, symbols,
        target_, module_);
    if (!body.emitted) return failure();
  }
  auto bind = [&](Expr& size) {
    size = size.replace([&](const gk::AtomData& atom) {
      return atom.name == extentName_ ? std::optional(extent) : std::nullopt;
    });
  };
  EmittedKernel bound = *body.emitted;
  bind(bound.scratchBytes);
  bind(bound.sharedBytes);
  for (EmittedKernel::Phase& phase : bound.phases) {
    bind(phase.tasks);
    bind(phase.elements);
  }
  return bound;
}

void CodeLibrary::price(KernelOp kernel, ArrayRef<gk::Space> spaces, Code& code) const {
  passes::Demand demand;
  for (auto [space, schedule] : llvm::zip(spaces, kernel.getSchedulesAttr())) {
    demand +=
        passes::demandOf(space, gk::Schedule::from(cast<gk::ScheduleAttr>(schedule)), target_);
    code.operations = code.operations + gk::countOperations(space);
  }
  double elements = 0;
  for (const EmittedKernel::Phase& phase : code.phases)
    elements += gk::assumedValue(phase.elements);
  code.microsPerElement = passes::workMicros(demand) / std::max(elements, 1.0);
}

}  // namespace ingot
