/*!
 * \file tuner.cc
 * \brief Chooses each kernel's schedule by timing the few that the estimator likes best.
 *
 * Rival r is the whole graph with the schedule of rank r in every kernel, and a launch for each. So
 * a kernel is timed on the data and the caches that those before it leave, and the number of
 * compilations does not grow with the graph.
 */
#include "compiler/tune/tuner.h"

#include <deque>

#include "compiler/runtime_errors.h"
#include "compiler/tensors/random.h"
#include "compiler/tune/timer.h"
#include "runtime/thread_pool.h"

namespace ingot {
namespace {

using runtime::Plan;

constexpr int64_t kRivals = 6;
constexpr int kRounds = 3;
constexpr double kRoundMicros = 10'000;
constexpr double kFinalMicros = 200'000;
// A smaller gain may be noise, and the estimator's choice is the same in every run.
constexpr double kMargin = 1.03;

/*! \brief Plans of one graph, loaded and bound to the same random tensors. */
class Track {
 public:
  explicit Track(int threads) : pool_(runtime::ThreadPool::shared(threads)) {}

  llvm::Error enter(Plan plan) {
    llvm::Expected<runtime::Model> loaded = toExpected(runtime::Model::create(std::move(plan)));
    if (!loaded) return loaded.takeError();
    const runtime::Model& model = models_.emplace_back(std::move(*loaded));
    if (models_.size() == 1) {
      // Positive numbers keep roots and logarithms from making NaN of everything after them.
      auto inputs = randomInputs(model.plan(), {}, {.positive = true}, pool_);
      if (llvm::Error error = toExpected(std::move(inputs)).moveInto(inputs_)) return error;
      auto outputs = model.allocateOutputs(runtime::viewsOf(inputs_));
      if (llvm::Error error = toExpected(std::move(outputs)).moveInto(outputs_)) return error;
    }
    auto call = toExpected(model.prepare(runtime::viewsOf(inputs_), outputs_.views));
    if (!call) return call.takeError();
    calls_.push_back(std::move(*call));
    return llvm::Error::success();
  }

  /*! \brief The time of each launch. One that meets a bad index has still done all its work. */
  std::vector<double> timeLaunches(size_t rival) {
    auto launch = [&](size_t i) { std::ignore = calls_[rival].runLaunch(i, pool_); };
    return measure::timeInTurn(launches(rival), launch, kRoundMicros, [] {});
  }

  /*! \brief Whether the last plan entered clearly beats the one before. */
  bool lastWins() {
    auto whole = [&](size_t rival) {
      return [this, rival] {
        for (size_t i = 0; i < launches(rival); ++i)
          std::ignore = calls_[rival].runLaunch(i, pool_);
      };
    };
    std::array<measure::Action, 2> both = {whole(calls_.size() - 2), whole(calls_.size() - 1)};
    std::vector<double> micros = measure::race(both, kFinalMicros, [] {});
    return micros[1] * kMargin < micros[0];
  }

 private:
  size_t launches(size_t rival) const { return models_[rival].plan().launches.size(); }

  runtime::ThreadPool& pool_;
  std::deque<runtime::Model> models_;
  std::vector<runtime::Tensor> inputs_;
  runtime::Outputs outputs_;
  std::vector<runtime::PreparedCall> calls_;
};

/*! \brief For each kernel, the rival in which it ran fastest. */
std::vector<int64_t> findWinners(Track& track) {
  std::vector<double> least;
  std::vector<int64_t> winners;
  for (int round = 0; round < kRounds; ++round) {
    for (int64_t rival = 0; rival < kRivals; ++rival) {
      std::vector<double> times = track.timeLaunches(rival);
      least.resize(times.size(), INFINITY);
      winners.resize(times.size());
      for (auto [time, best, winner] : llvm::zip(times, least, winners)) {
        double judged = rival == 0 ? time : time * kMargin;
        if (judged >= best) continue;
        best = judged;
        winner = rival;
      }
    }
  }
  return winners;
}

}  // namespace

llvm::Expected<Plan> compileTuned(const gk::Target& target, mlir::func::FuncOp graph,
                                  const CompileOptions& options) {
  if (target.isGpu()) return llvm::createStringError("only code for the CPU can be tuned");
  llvm::Expected<Plan> usual = compileFor(target, graph, options);
  if (!usual) return usual;
  if (!usual->symbols.empty()) {
    return llvm::createStringError("tuning needs fixed sizes, but '" + usual->symbols.front() +
                                   "' is dynamic");
  }

  Track track(options.threads);
  CompileOptions apart = options;
  apart.fusion = std::min(options.fusion, Fusion::kVertical);
  for (int64_t rank = 0; rank < kRivals; ++rank) {
    llvm::Expected<Plan> rival = compileFor(target, graph, apart, rank);
    if (!rival) return rival;
    if (llvm::Error error = track.enter(std::move(*rival)))
      return llvm::createStringError("cannot tune: " + llvm::toString(std::move(error)));
  }
  std::vector<int64_t> winners = findWinners(track);
  if (llvm::all_of(winners, [](int64_t rank) { return rank == 0; })) return usual;

  // What wins alone may lose once kernels share launches.
  llvm::Expected<Plan> tuned = compileFor(target, graph, options, winners);
  if (!tuned) return tuned;
  for (const Plan* plan : {&*usual, &*tuned}) {
    if (llvm::Error error = track.enter(*plan)) return error;
  }
  return std::move(track.lastWins() ? *tuned : *usual);
}

}  // namespace ingot
