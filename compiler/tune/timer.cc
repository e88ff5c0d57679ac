/*!
 * \file timer.cc
 * \brief Times rivals side by side.
 */
#include "compiler/tune/timer.h"

#include <algorithm>
#include <utility>

namespace ingot::measure {
namespace {

constexpr int kMinRounds = 3;
constexpr int kMaxRounds = 15;
/*! \brief Shorter calls are timed in batches, so that reading the clock does not count. */
constexpr double kMinSampleMicros = 100;
/*! \brief A longer call moves too much memory to care what its rival left in the cache. */
constexpr double kCacheMattersMicros = 5000;
/*! \brief A shared cache takes this many passes to settle after a rival's streaming stores. */
constexpr int kWarmUpCalls = 8;

double timeBatch(const Action& action, int calls) {
  Stopwatch watch;
  for (int i = 0; i < calls; ++i) action();
  return watch.micros() / calls;
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

class Samples {
 public:
  explicit Samples(const Action& action) : action_(action), latest_(timeBatch(action, 1)) {}

  void take() {
    Stopwatch watch;
    for (int i = 0; i < kWarmUpCalls && watch.micros() + latest_ < kCacheMattersMicros; ++i)
      latest_ = timeBatch(action_, 1);
    int calls = 1 + static_cast<int>(kMinSampleMicros / std::max(latest_, 0.01));
    latest_ = micros_.emplace_back(timeBatch(action_, calls));
  }

  double median() const { return medianOf(micros_); }

 private:
  const Action& action_;
  double latest_;
  std::vector<double> micros_;
};

}  // namespace

std::vector<double> race(std::span<const Action> contenders, double budgetMicros,
                         const Action& beforeRound) {
  std::vector<Samples> all(contenders.begin(), contenders.end());
  Stopwatch watch;
  for (int round = 0; round < kMaxRounds; ++round) {
    if (round >= kMinRounds && watch.micros() > budgetMicros) break;
    beforeRound();
    for (Samples& samples : all) samples.take();
  }
  std::vector<double> medians(all.size());
  std::ranges::transform(all, medians.begin(), &Samples::median);
  return medians;
}

std::vector<double> timeInTurn(size_t steps, const std::function<void(size_t)>& step,
                               double budgetMicros, const Action& beforeRound) {
  std::vector<std::vector<double>> samples(steps);
  Action all = [&] {
    Stopwatch watch;
    double before = 0;
    for (size_t i = 0; i < steps; ++i) {
      step(i);
      double now = watch.micros();
      samples[i].push_back(now - std::exchange(before, now));
    }
  };
  race({&all, 1}, budgetMicros, beforeRound);
  std::vector<double> medians(steps);
  std::ranges::transform(samples, medians.begin(), medianOf);
  return medians;
}

}  // namespace ingot::measure
