/*!
 * \file estimate.cc
 * \brief The estimate request: what independent kernels gain by sharing a launch.
 */
#include <cmath>

#include "compiler/pipeline.h"
#include "compiler/requests/document.h"
#include "compiler/requests/requests.h"
#include "compiler/target.h"
#include "dialects/kernel/grid.h"
#include "passes/estimate/scheduler.h"

namespace ingot::requests {
namespace {

using llvm::ArrayRef;
using passes::Demand;

// A smaller share of the time is within the noise of any measurement.
constexpr double kLeastGain = 0.02;

int64_t wholeNumber(double value) { return std::llround(std::min(value, 0x1p62)); }

int64_t nanoseconds(double micros) { return wholeNumber(1000 * micros); }

/*! \brief What each of Ingot's kernels for the graph asks of the machine. */
llvm::Expected<std::vector<passes::Estimate>> priceKernels(const Json& description,
                                                           CompileOptions options,
                                                           const gk::Target& target) {
  llvm::Expected<ImportedGraph> imported = importDocument(description);
  if (!imported) return imported.takeError();
  options.fusion = Fusion::kVertical;
  auto lowered = lower(imported->graph.function(), options, Stage::kKernels);
  if (!lowered) return lowered.takeError();
  std::vector<passes::Estimate> estimates;
  for (gk::KernelOp kernel : (*lowered)->getOps<gk::KernelOp>()) {
    auto spaces = gk::buildSpaces(gk::Body::of(kernel));
    if (!spaces) return spaces.takeError();
    passes::Estimate& estimate = estimates.emplace_back();
    for (auto [space, attribute] : llvm::zip(*spaces, kernel.getSchedulesAttr())) {
      estimate.schedules.push_back(gk::Schedule::from(mlir::cast<gk::ScheduleAttr>(attribute)));
      estimate.demand += passes::demandOf(space, estimate.schedules.back(), target);
    }
    estimate.micros = passes::launchMicros(estimate.demand, target);
  }
  return estimates;
}

/*! \brief How many blocks or tasks run at once. */
double capacityOf(const gk::Target& target) {
  int64_t each = target.isGpu() ? target.threadsPerCore / gk::kBlockThreads : 1;
  return static_cast<double>(target.cores * std::max<int64_t>(each, 1));
}

/*! \brief Half of the threads that a GPU holds are enough to hide the latency of its memory. */
bool fillsMachine(const Demand& demand, const gk::Target& target) {
  return demand.tasks >= std::max(capacityOf(target) / 2, static_cast<double>(target.cores));
}

/*! \brief Each member gets what it asks for, or else one block and its cost's share of the rest. */
Json shareBlocks(ArrayRef<Demand> members, const Demand& all, const gk::Target& target) {
  double spare = std::max(capacityOf(target) - static_cast<double>(members.size()), 0.0);
  Json blocks = Json::array();
  for (const Demand& member : members) {
    double count = std::ceil(member.tasks);
    if (all.tasks > capacityOf(target)) {
      double share = passes::workMicros(member) / passes::workMicros(all);
      count = std::fmin(count, 1 + std::floor(spare * share));
    }
    blocks.push_back(std::max<int64_t>(wholeNumber(count), 1));
  }
  return blocks;
}

Json judgePacking(ArrayRef<Demand> members, const gk::Target& target) {
  Demand all;
  double apart = 0;
  int full = 0;
  for (const Demand& member : members) {
    all += member;
    apart += passes::launchMicros(member, target);
    full += fillsMachine(member, target) ? 1 : 0;
  }
  double saved = apart - passes::launchMicros(all, target);
  // Small kernels can hide beside one that fills the machine, but two of those only take turns.
  if (full > 1 || saved < kLeastGain * apart || nanoseconds(saved) < 1) {
    return Json::array({Json::array_t(members.size(), 0), 0, "none", nullptr});
  }
  return Json::array(
      {shareBlocks(members, all, target), nanoseconds(saved), "block_fusion", nullptr});
}

llvm::Expected<Json> answer(const Json& request, const CompileOptions& given) {
  if (!request.is_object()) return llvm::createStringError("a request must be an object");
  bool bare = !request.contains("graph_desc");
  if (!bare && !request["graph_desc"].is_array()) {
    return llvm::createStringError("'graph_desc' must be a list of graphs");
  }
  ArrayRef<Json> graphs =
      bare ? ArrayRef(request) : ArrayRef(request["graph_desc"].get_ref<const Json::array_t&>());
  auto inGraph = [&](size_t position, llvm::Error cause) {
    return bare ? std::move(cause) : blame("graph " + llvm::Twine(position), std::move(cause));
  };

  std::string process = "cpu";
  for (auto [position, graph] : llvm::enumerate(graphs)) {
    llvm::Expected<std::string> own = processOf(graph);
    if (!own) return inGraph(position, own.takeError());
    if (position > 0 && *own != process) {
      return inGraph(position, llvm::createStringError("'process' differs from that of graph 0"));
    }
    process = *own;
  }
  CompileOptions options = chooseMachine(process, given);
  llvm::Expected<gk::Target> target = describeTarget(options);
  if (!target) return target.takeError();

  std::vector<Demand> members(graphs.size());
  double micros = 0;
  for (auto [position, graph] : llvm::enumerate(graphs)) {
    auto kernels = priceKernels(graph, options, *target);
    if (!kernels) return inGraph(position, kernels.takeError());
    for (const passes::Estimate& kernel : *kernels) {
      members[position] += kernel.demand;
      micros += kernel.micros;
    }
  }
  return bare ? Json(nanoseconds(micros)) : judgePacking(members, *target);
}

}  // namespace

llvm::Expected<std::string> estimate(const std::string& path, const CompileOptions& options) {
  llvm::Expected<std::vector<Json>> documents = readDocuments(path);
  if (!documents) return documents.takeError();
  llvm::Expected<Json> reply = answer(documents->front(), options);
  if (!reply) return blame(path, reply.takeError());
  return reply->dump();
}

}  // namespace ingot::requests
