/*!
 * \file explain.cc
 * \brief Reads a report off a graph of scheduled kernels.
 */
#include "compiler/explain/explain.h"

#include <set>

#include "compiler/explain/flow.h"
#include "compiler/import/diagnostics.h"
#include "compiler/import/named_sizes.h"
#include "compiler/pipeline.h"
#include "compiler/target.h"
#include "dialects/kernel/form.h"
#include "dialects/kernel/launch.h"
#include "dialects/kernel/schedule.h"
#include "dialects/mesh.h"
#include "dialects/routines.h"
#include "passes/estimate/collectives.h"
#include "passes/estimate/estimator.h"

namespace ingot::explanation {
namespace {

using namespace mlir;
using OpId = Origins::OpId;

Figures figuresOf(const gk::Launch& launch, double operations) {
  return {launch.predictedMicros(), gk::assumedValue(launch.bytesRead()),
          gk::assumedValue(launch.bytesWritten()), operations};
}

std::vector<std::pair<std::string, int64_t>> assumedSizes(func::FuncOp graph) {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
  for (Value input : graph.getArguments()) {
    for (const gk::Expr& extent : gk::shapeOf(input)) {
      extent.walk([&](const gk::AtomData& atom) {
        if (atom.kind == gk::AtomData::Kind::kSymbol) names.insert(atom.name);
      });
    }
  }
  std::vector<std::pair<std::string, int64_t>> sizes;
  for (const std::string& name : names) sizes.emplace_back(name, gk::kAssumedSize);
  return sizes;
}

Machine describeMachine(const gk::Target& target) {
  return {.target = target.isGpu() ? "cuda" : "cpu",
          .name = target.isGpu() ? target.gpu : target.cpu,
          .cores = target.cores,
          .peakOperationsPerMicro = passes::peakOperationsPerMicro(target),
          .memoryBytesPerMicro = passes::peakBytesPerMicro(target)};
}

const char* nameOf(Fusion fusion) {
  if (fusion == Fusion::kNone) return "none";
  return fusion == Fusion::kVertical ? "vertical" : "all";
}

class Reporter {
 public:
  Reporter(func::FuncOp graph, Origins& origins, Report& report)
      : graph_(graph), origins_(origins), report_(report) {}

  llvm::Error run() {
    for (BlockArgument input : graph_.getArguments()) {
      addTensor(input, gk::inputName(graph_, input.getArgNumber()), input.getType());
    }
    for (auto [position, output] : llvm::enumerate(graph_.front().back().getOperands())) {
      outputs_.try_emplace(output, position);
      if (isa<BlockArgument>(output)) report_.tensors[tensors_[output]].isOutput = true;
    }
    for (const gk::Launch& launch : gk::launchesOf(graph_)) {
      if (llvm::Error error = addLaunch(launch)) return error;
    }
    for (auto [op, name] : llvm::enumerate(origins_.opNames())) {
      if (!lastLaunch_.contains(op)) report_.removedOps.push_back(name);
    }
    return llvm::Error::success();
  }

 private:
  llvm::Error addLaunch(const gk::Launch& launch) {
    gk::KernelOp first = launch.members.front();
    Kernel& kernel = report_.kernels.emplace_back();
    kernel.name = "kernel" + std::to_string(report_.kernels.size() - 1);
    kernel.skeleton = launch.skeleton();
    kernel.apart = first.getApart().value_or("");
    std::map<std::vector<const void*>, size_t> bodies;
    double operations = 0;
    for (gk::KernelOp op : launch.members) {
      auto spaces = gk::buildSpaces(gk::Body::of(op));
      if (!spaces) return spaces.takeError();
      Member member = describeMember(op, kernel);
      member.figures = figuresOf({{op}}, 0);
      for (const gk::Space& space : *spaces) {
        member.figures.operations += gk::assumedValue(gk::countOperations(space));
      }
      std::vector<const void*> body =
          op.getCode() ? std::vector{op.getCodeAttr().getAsOpaquePointer()} : gk::structureOf(op);
      member.code = bodies.try_emplace(std::move(body), bodies.size()).first->second;
      operations += member.figures.operations;
      kernel.members.push_back(std::move(member));
    }
    kernel.figures = figuresOf(launch, operations);
    if (gk::CollectiveOp call = gk::asCollective(first);
        call && call.getRoutine() != gk::Routine::Wait)
      addCollective(call, kernel);
    report_.total.predictedMicros += kernel.figures.predictedMicros;
    report_.total.bytesRead += kernel.figures.bytesRead;
    report_.total.bytesWritten += kernel.figures.bytesWritten;
    report_.total.operations += operations;
    return llvm::Error::success();
  }

  void addCollective(gk::CollectiveOp call, const Kernel& kernel) {
    const auto& [axis, ranks] = report_.mesh[call.getAxis()];
    report_.collectives.push_back(
        {report_.kernels.size() - 1, kernel.skeleton,
         call.getCombiner() ? stringifyCombiner(*call.getCombiner()).str() : "", axis, ranks,
         call.getNumOperands(), passes::bytesExchanged(call), kernel.figures.predictedMicros,
         call.getPending()});
  }

  Member describeMember(gk::KernelOp op, Kernel& kernel) {
    Member member;
    Flow flow = traceFlow(op, origins_);
    DenseMap<OpId, size_t> positions;
    for (OpId source : flow.ops) {
      positions[source] = member.ops.size();
      member.ops.push_back(origins_.opNames()[source]);
      if (std::exchange(lastLaunch_[source], report_.kernels.size()) != report_.kernels.size()) {
        kernel.ops.push_back(member.ops.back());
      }
    }
    for (auto [from, to] : flow.edges) member.edges.emplace_back(positions[from], positions[to]);

    ArrayAttr reasons = op.getReasonsAttr();
    for (auto [position, operand] : llvm::enumerate(op.getOperands())) {
      Read& read = member.reads.emplace_back(tensors_.at(operand));
      for (OpId reader : flow.readers[position]) read.ops.push_back(positions[reader]);
      if (reasons) read.reason = cast<StringAttr>(reasons[position]).str();
    }
    std::ranges::sort(member.reads, {}, &Read::tensor);
    for (auto [result, stored] : llvm::zip(op.getResults(), op.getStoredValues())) {
      OpId writer = origins_.opsOf(stored.getDefiningOp()).front();
      member.writes.push_back({addResult(result, stored, writer), positions[writer]});
    }
    for (auto attribute : op.getSchedulesAttr().getAsRange<gk::ScheduleAttr>()) {
      gk::Schedule schedule = gk::Schedule::from(attribute);
      member.schedules.push_back({stringifySkeleton(schedule.skeleton).str(), schedule.lanes,
                                  schedule.grain, schedule.split, schedule.stream, schedule.team});
    }
    return member;
  }

  size_t addResult(Value result, Value stored, OpId writer) {
    Tensor* tensor = nullptr;
    if (auto output = outputs_.find(result); output != outputs_.end()) {
      tensor = &addTensor(result, gk::outputName(graph_, output->second), result.getType());
      tensor->isOutput = true;
    } else if (const Origins::SourceTensor* source = origins_.tensorOf(stored)) {
      tensor = &addTensor(result, source->name, source->type);
    } else {
      tensor = &addTensor(
          result, llvm::formatv("part {0} of {1}", ++parts_[writer], origins_.opNames()[writer]),
          result.getType());
    }
    tensor->writer = report_.kernels.size() - 1;
    return report_.tensors.size() - 1;
  }

  Tensor& addTensor(Value value, std::string name, Type type) {
    tensors_[value] = report_.tensors.size();
    Tensor& tensor = report_.tensors.emplace_back(std::move(name));
    tensor.dtype = gk::dtypeName(gk::elementOf(value));
    for (const gk::Expr& extent : gk::shapeOf(type)) {
      if (std::optional<int64_t> size = extent.asConstant()) {
        tensor.shape.emplace_back(*size);
      } else {
        tensor.shape.emplace_back(extent.str());
      }
    }
    return tensor;
  }

  func::FuncOp graph_;
  Origins& origins_;
  Report& report_;
  DenseMap<Value, size_t> tensors_;
  DenseMap<Value, unsigned> outputs_;
  DenseMap<OpId, size_t> lastLaunch_;  //!< Counted from 1.
  DenseMap<OpId, size_t> parts_;       //!< How many steps inside the op are stored.
};

}  // namespace

llvm::Expected<Report> explainGraph(func::FuncOp graph, const CompileOptions& options) {
  llvm::Expected<gk::Target> target = describeTarget(options);
  if (!target) return target.takeError();

  OwningOpRef<func::FuncOp> marked = graph.clone();
  std::map<std::string, int64_t> split;
  for (const std::string& name : gk::splitSizeNames(graph)) split[name] = gk::kAssumedSize;
  Origins origins;
  if (FirstDiagnostic diagnostic(graph.getContext());
      (!split.empty() && failed(fixSizes(*marked, split))) ||
      failed(chooseLayout(*marked, *target)) || failed(origins.mark(*marked))) {
    return diagnostic.takeError();
  }
  llvm::Expected<OwningOpRef<func::FuncOp>> kernels = lowerWithReasons(*marked, options);
  if (!kernels) return kernels.takeError();

  Report report{.name = graph.getName().str(),
                .machine = describeMachine(*target),
                .fusion = nameOf(options.fusion),
                .sizes = assumedSizes(graph)};
  for (const gk::MeshAxis& axis : gk::meshOf(graph)) report.mesh.emplace_back(axis.name, axis.size);
  if (!report.mesh.empty()) report.rank = rankOf(options);
  if (llvm::Error error = Reporter(**kernels, origins, report).run()) return error;
  return report;
}

}  // namespace ingot::explanation
