/*!
 * \file estimator.cc
 * \brief Predicts how long a launch takes, from what its kernels ask of the machine.
 */
#include "passes/estimate/estimator.h"

#include "passes/estimate/models.h"
#include "passes/estimate/traffic.h"

namespace ingot::passes {
namespace {

// What the runtime spends on each further member of a launch.
constexpr double kNestMicros = 0.01;
// Cores start to queue for the bandwidth that they share before they use all of it.
constexpr double kQueueNorm = 3;

double phaseMicros(const Demand::Phase& phase, const gk::Target& target) {
  auto cores = static_cast<double>(target.cores);
  // The last task to start ends half of its length after the others, on average.
  double spread = phase.micros / cores + (1 - 1 / cores) * phase.taskMicros / 2;
  double shared = std::max(norm(spread, phase.floorMicros, kQueueNorm), phase.taskMicros);
  if (target.isGpu()) return shared;
  if (phase.micros < 2 * target.wakeMicros) return phase.micros;
  return std::min(phase.micros, target.wakeMicros + shared);
}

}  // namespace

Demand& Demand::operator+=(const Demand& other) {
  tasks += other.tasks;
  nests += other.nests;
  residentTasks = std::min(residentTasks, other.residentTasks);
  phases.resize(std::max(phases.size(), other.phases.size()));
  for (auto [phase, more] : llvm::zip(phases, other.phases)) {
    phase.micros += more.micros;
    phase.taskMicros = std::max(phase.taskMicros, more.taskMicros);
    phase.floorMicros += more.floorMicros;
  }
  return *this;
}

Demand demandOf(const Profile& profile, const gk::Schedule& schedule, const gk::Target& target) {
  if (profile.results == 0) return {};
  Demand demand = (target.isGpu() ? demandOnGpu : demandOnCpu)(profile, schedule, target);
  demand.nests = 1;
  return demand;
}

Demand demandOf(const gk::Space& space, const gk::Schedule& schedule, const gk::Target& target) {
  return demandOf(Profile(space), schedule, target);
}

double launchMicros(const Demand& demand, const gk::Target& target) {
  double total = std::max<double>(demand.phases.size(), 1) * target.launchMicros +
                 std::max(demand.nests - 1, 0.0) * std::min(kNestMicros, target.launchMicros);
  for (const Demand::Phase& phase : demand.phases) total += phaseMicros(phase, target);
  return total;
}

double workMicros(const Demand& demand) {
  double total = 0;
  for (const Demand::Phase& phase : demand.phases) total += phase.micros;
  return total;
}

double copyMicros(double bytes, const gk::Target& target) {
  Residence where(2 * bytes / static_cast<double>(target.cores), 2 * bytes, target);
  Traffic traffic(target);
  traffic.read(bytes, where);
  traffic.write(bytes, where);
  return launchMicros({.phases = {{traffic.micros, 0, traffic.floorMicros()}}}, target);
}

double peakOperationsPerMicro(const gk::Target& target) {
  return 2 * target.multiplyAddsPerMicro * static_cast<double>(target.cores);
}

double peakBytesPerMicro(const gk::Target& target) {
  double each = target.memoryBytesPerMicro + target.streamBytesPerMicro;
  return std::min({each * static_cast<double>(target.cores), target.allMemoryBytesPerMicro,
                   target.allMemoryLoadBytesPerMicro + target.allMemoryStoreBytesPerMicro});
}

}  // namespace ingot::passes
