/*!
 * \file pack.cc
 * \brief Kernels on their way to one launch: whether it pays, and the code that they can share.
 */
#include "passes/fusion/pack.h"

#include "dialects/kernel/grid.h"
#include "dialects/kernel/launch.h"
#include "dialects/routines.h"

namespace ingot::passes {

using namespace mlir;

void Pack::study(Member& member) const {
  auto spaces = llvm::expectedToStdOptional(gk::buildSpaces(gk::Body::of(member.kernel)));
  auto fits = [](const gk::Space& space, Attribute schedule) {
    return llvm::is_contained(gk::skeletonsFor(space),
                              cast<gk::ScheduleAttr>(schedule).getSkeleton());
  };
  // The emitter says why.
  if (!spaces || !llvm::equal(*spaces, member.kernel.getSchedulesAttr(), fits)) return;
  member.demand = {};
  for (auto [space, schedule] : llvm::zip(*spaces, member.kernel.getSchedulesAttr())) {
    member.demand +=
        demandOf(space, gk::Schedule::from(cast<gk::ScheduleAttr>(schedule)), *target_);
  }
  if (spaces->size() != 1) return;
  member.form = gk::formOf(spaces->front());
  member.outermost = spaces->front().dims.front().extent;
}

void Pack::weigh() {
  if (std::exchange(weighed_, true)) return;
  Member& only = members_.front();
  study(only);
  demand_ = only.demand;
  // Besides its buffers and sizes: its last block, its partial results and a shared body's extent.
  words_ = 3 + only.kernel.getNumOperands() + only.kernel.getNumResults();
  if (target_->isGpu()) words_ += std::ssize(gk::symbolsOf(only.kernel));
  for (Value value : llvm::concat<Value>(only.kernel.getOperands(), only.kernel.getResults())) {
    double bytes = gk::assumedBytes(value.getType());
    traffic_ += bytes;
    if (value.getDefiningOp() == only.kernel &&
        llvm::any_of(value.getUsers(), llvm::IsaPred<gk::KernelOp>)) {
      temporaries_ += bytes;
    }
  }
}

std::optional<StringRef> Pack::objectionOnGpu(const Pack& other) const {
  if (words_ + other.words_ >= gk::kMaxLaunchWords) return "one launch takes no more parameters";
  // Every block of a launch is given the registers and the shared memory of its greediest member.
  double resident = std::min(demand_.residentTasks, other.demand_.residentTasks);
  for (const Demand* demand : {&demand_, &other.demand_}) {
    if (2 * resident <= demand->residentTasks &&
        demand->tasks > 2 * resident * static_cast<double>(target_->cores)) {
      return "the registers or the shared memory of one would leave the other too few blocks";
    }
  }
  return std::nullopt;
}

// One launch always saves a start, and fills the threads that a member leaves idle. What it can
// cost is the cache: on its own, a kernel is followed by the one that reads its result. Refusing
// then also keeps the large temporaries of many branches from being alive at once.
std::optional<StringRef> Pack::absorb(Pack& other) {
  for (gk::KernelOp kernel : {members_.front().kernel, other.members_.front().kernel}) {
    if (!kernel.getRoutine()) continue;
    return target_->isGpu() && !gk::isOpaque(kernel)
               ? "a vendor library makes a launch of its own"
               : "a step of the runtime's is a launch of its own";
  }
  weigh();
  other.weigh();
  if (std::optional<StringRef> objection = target_->isGpu() ? objectionOnGpu(other) : std::nullopt)
    return objection;
  Demand both = demand_;
  both += other.demand_;
  auto cache = static_cast<double>(target_->streamingBytes);
  if (traffic_ + other.traffic_ >= cache) {
    bool spilledAlready = traffic_ >= cache && members_.size() > 1;
    double spilled = other.temporaries_ + (spilledAlready ? 0 : temporaries_);
    double saved = launchMicros(demand_, *target_) + launchMicros(other.demand_, *target_) -
                   launchMicros(both, *target_);
    double lost = (copyMicros(spilled, *target_) - copyMicros(0, *target_)) / 2;
    if (lost > std::max(saved, target_->wakeMicros))
      return "in one launch they would push out of the cache what later kernels read";
  }
  llvm::move(other.members_, std::back_inserter(members_));
  demand_ = both;
  traffic_ += other.traffic_;
  temporaries_ += other.temporaries_;
  words_ += other.words_;
  return std::nullopt;
}

void Pack::shareCode(ArrayRef<Member*> alike, SharedCode& code) const {
  // Kernels of one size are compiled once anyway, and for that size.
  if (llvm::all_equal(llvm::map_range(alike, [](Member* member) { return member->outermost; })))
    return;
  Member* costliest = *llvm::max_element(
      alike, [&](Member* a, Member* b) { return workMicros(a->demand) < workMicros(b->demand); });
  ArrayAttr schedules = costliest->kernel.getSchedulesAttr();
  std::pair key(costliest->form.value_or(gk::Form()), schedules.getAsOpaquePointer());
  int64_t number = code.try_emplace(std::move(key), code.size()).first->second;
  for (Member* member : alike) {
    member->kernel.setCode(number);
    if (member->kernel.getSchedulesAttr() == schedules) continue;
    member->kernel.setSchedulesAttr(schedules);
    study(*member);
  }
}

void Pack::finish(SharedCode& code) {
  if (members_.size() == 1) return;
  std::map<gk::Form, size_t> positions;  // A form holds addresses, so its order means nothing.
  std::vector<SmallVector<Member*>> classes;
  for (Member& member : members_) {
    if (!member.form) continue;
    auto [found, isNew] = positions.try_emplace(*member.form, classes.size());
    if (isNew) classes.emplace_back();
    classes[found->second].push_back(&member);
  }
  for (ArrayRef<Member*> alike : classes) shareCode(alike, code);

  // The slack keeps the shares defined when no member has anything to do.
  auto workOf = [&](const Member& member) { return workMicros(member.demand) + 1e-6; };
  Demand all;
  double work = 0;
  for (const Member& member : members_) {
    all += member.demand;
    work += workOf(member);
  }
  double micros = launchMicros(all, *target_);
  for (Member& member : members_) {
    member.kernel.setMicros(APFloat(static_cast<float>(micros * workOf(member) / work)));
    member.kernel.setJoined(&member != &members_.front());
  }
}

SmallVector<gk::KernelOp> Pack::kernels() const {
  return llvm::map_to_vector(members_, [](const Member& member) { return member.kernel; });
}

}  // namespace ingot::passes
