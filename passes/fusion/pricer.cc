/*!
 * \file pricer.cc
 * \brief What a merge or a recomputation would save, or the reason not to make it.
 */
#include "passes/fusion/pricer.h"

#include "dialects/kernel/holding.h"
#include "dialects/kernel/launch.h"
#include "dialects/routines.h"
#include "passes/estimate/scheduler.h"

namespace ingot::passes {
namespace {

using namespace mlir;

// A merge is refused only for a loss that is more than the estimator's own error. One that seems to
// lose a little is made last of all: it may be what keeps a better one from happening, as the small
// steps between the two sums of a batch norm do.
constexpr double kTolerance = 0.2;
constexpr double kNoticeable = 0.05;
// A second copy of some ops is more code, so it has to gain something.
constexpr double kRecomputeGain = 0.02;
// With more neighbours than this on one side, a group cannot take them all in.
constexpr size_t kHubDegree = 8;
constexpr double kThinRatio = 8;
// The weight of all large kernels that are priced, which keeps the pass linear on any graph. Each
// unit takes a microsecond or two, and past 64 ops a kernel gains little from growing.
constexpr int64_t kFreeEffort = 100'000;
constexpr int64_t kEffortPerOp = 16;

llvm::Error refuse(const Twine& reason) { return llvm::createStringError(reason); }

/*! \brief Whether storing the value rounds it, because a kernel holds it in a wider type. */
bool isHeldWider(Value value) {
  Type element = gk::elementOf(value);
  return gk::isFloat(element) && gk::bytesOf(element) == 2 && !value.getDefiningOp<gk::CastOp>();
}

bool isWidening(const Recipe& recipe) {
  auto cast = recipe.value.getDefiningOp<gk::CastOp>();
  return cast && recipe.weight == 1 &&
         gk::bytesOf(gk::elementOf(cast)) > gk::bytesOf(gk::elementOf(cast.getInput()));
}

}  // namespace

Pricer::Pricer(func::FuncOp graph, const Groups& groups, const gk::Target& target)
    : groups_(groups),
      target_(target),
      effortLeft_(kFreeEffort + kEffortPerOp * std::ssize(graph.front().getOperations())) {
  for (OpOperand& result : graph.front().getTerminator()->getOpOperands()) {
    if (std::optional<unsigned> input = gk::updatedInput(graph, result.getOperandNumber())) {
      overwrites_[result.get()] = graph.getArgument(*input);
      overwritten_.insert(graph.getArgument(*input));
    }
  }
}

void Pricer::remember(Id id, const Merge& merge) {
  micros_[groups_.version(id)] = merge.micros;
  losses_[groups_.version(id)] = merge.lost;
}

bool Pricer::afford(int64_t weight) {
  return weight <= kSmallWeight || (effortLeft_ -= weight) >= 0;
}

llvm::Expected<Pricer::Merge> Pricer::merging(Id a, Id b) {
  if (gk::isOpaque(groups_.libraryCall(a)) || gk::isOpaque(groups_.libraryCall(b)))
    return refuse("the runtime takes this step itself, on whole tensors");
  if (groups_.stage(a) != groups_.stage(b))
    return refuse("a size is measured between them, or a loop starts or ends");
  if (groups_.libraryCall(a) || groups_.libraryCall(b)) {
    return refuse(
        target_.isGpu()
            ? "a vendor library runs the product, and can take in no more than a bias or a sum"
            : "the runtime appends to the cache, so that it can grow in place");
  }
  int64_t weight = groups_.weight(a) + groups_.weight(b);
  if (weight > gk::kMaxKernelOps) return refuse("the kernel would grow too large");
  if (isSpoke(a, b) || isSpoke(b, a)) {
    return refuse(
        "little passes between them, and one of them is among many that can run side by side");
  }
  switch (groups_.dag().findDetour(a, b)) {
    case Dag::Detour::kFound:
      return refuse("another kernel has to run between them");
    case Dag::Detour::kUnknown:
      return refuse("too many other kernels lie between them");
    case Dag::Detour::kNone:
      break;
  }
  if (!afford(weight)) return refuse("the graph has too many large kernels to weigh every pair");
  llvm::Expected<double> together = micros(groups_.body({a, b}), weight);
  if (!together) return together.takeError();
  double apart = microsAlone(a) + microsAlone(b);
  double lost = losses_.lookup(groups_.version(a)) + losses_.lookup(groups_.version(b));
  Merge merge{apart - *together, *together, std::max(lost + *together - apart, 0.0)};
  // A group of small tensors has little to win, so it may not put much of a large one at stake.
  bool uneven = isThin(groups_.largest(a), b) || isThin(groups_.largest(b), a);
  double stake = std::max(std::min(microsAlone(a), microsAlone(b)), kNoticeable * apart);
  // A product's own time is known well, and is no margin for its neighbours.
  if (groups_.multiplies(a) || groups_.multiplies(b)) {
    uneven = true;
    stake = kTolerance * std::min(microsAlone(a), microsAlone(b));
  }
  if (merge.lost <= kTolerance * (apart - lost) && (!uneven || -merge.saved <= stake)) return merge;
  return refuse(llvm::formatv("one kernel would be slower than two: {0:f2} us against {1:f2} us",
                              *together, apart - lost));
}

// Merging one spoke into a hub saves no launch, since the other spokes still need theirs. It would
// only keep that spoke from running beside them, and from sharing their code.
bool Pricer::isSpoke(Id producer, Id consumer) const {
  const Dag& dag = groups_.dag();
  bool fansOut = dag.successors(producer).size() > kHubDegree;
  bool fansIn = dag.predecessors(consumer).size() > kHubDegree;
  if (!(fansOut || fansIn) || !dag.successors(producer).contains(consumer)) return false;
  double bytes = groups_.bytesPassed(producer, consumer);
  return (fansOut && isThin(bytes, consumer)) || (fansIn && isThin(bytes, producer));
}

bool Pricer::isThin(double bytes, Id id) const { return kThinRatio * bytes < groups_.largest(id); }

bool Pricer::canRecompute(const Recipe& recipe) const {
  // Otherwise `y == max(y)` could compare a rounded maximum with a y that is not rounded.
  if (isHeldWider(recipe.value)) return false;
  for (Value source : recipe.sources) {
    // A reader may have to wait for the update, and would then need a copy of the input. That is
    // less than a widened one.
    if (overwritten_.contains(source) && !isWidening(recipe)) return false;
    // One of the readers may yet merge with its kernel, and that copy would not see it rounded.
    if (groups_.owner(source) && isHeldWider(source)) return false;
  }
  return llvm::all_of(groups_.consumers(recipe.value), [&](Id reader) {
    return !groups_.libraryCall(reader) &&
           groups_.weight(reader) + recipe.weight <= gk::kMaxKernelOps;
  });
}

bool Pricer::isWorthRecomputing(const Recipe& recipe) {
  llvm::SmallSetVector<Id, 4> ids = groups_.consumers(recipe.value);
  ids.insert(groups_.owner(recipe.value).value_or(0));
  double before = 0;
  double after = 0;
  for (Id id : ids) {
    if (!afford(groups_.weight(id))) return false;
    before += microsAlone(id);
    gk::Body body = groups_.body(id, recipe);
    if (body.stored.empty()) continue;
    std::optional<double> time =
        llvm::expectedToStdOptional(micros(std::move(body), groups_.weight(id) + recipe.weight));
    if (!time) return false;
    after += *time;
  }
  return after < (1 - kRecomputeGain) * before;
}

llvm::Expected<double> Pricer::micros(gk::Body body, int64_t weight) {
  body.offsets = &offsets_;
  if (weight > 0) body.maxNodes = 8 * weight + 512;
  llvm::Expected<SmallVector<gk::Space, 1>> spaces = gk::buildSpaces(body);
  if (!spaces) return spaces.takeError();
  if (target_.isGpu() && !gk::fitsBlock(spaces->front())) {
    return refuse("a row and the sums across the rows are not known to fit in a block's registers");
  }
  double total = chooseSchedules(*spaces, target_).micros;
  for (auto [result, value] : llvm::enumerate(body.stored)) {
    Value input = overwrites_.lookup(value);
    if (!input || gk::canOverwrite(*spaces, result, input)) continue;
    total += copyMicros(gk::assumedBytes(value.getType()), target_);
  }
  return total;
}

double Pricer::microsAlone(Id id) {
  auto [known, added] = micros_.try_emplace(groups_.version(id));
  if (added) known->second = llvm::expectedToOptional(micros(groups_.body(id), 0)).value_or(0);
  return known->second;
}

}  // namespace ingot::passes
