/*!
 * \file timer.h
 * \brief Times rivals side by side, so that a busy machine slows all of them alike.
 */
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

namespace ingot::measure {

class Stopwatch {
 public:
  double micros() const {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

using Action = std::function<void()>;

/*!
 * \brief The median microseconds of one call of each contender, over interleaved rounds.
 *
 * After a warm-up, runs 3 to 15 rounds: as many as fit in `budgetMicros`. `beforeRound` is not
 * timed.
 */
std::vector<double> race(std::span<const Action> contenders, double budgetMicros,
                         const Action& beforeRound);

/*! \brief The median microseconds of each of some steps that run one after another, in rounds. */
std::vector<double> timeInTurn(size_t steps, const std::function<void(size_t)>& step,
                               double budgetMicros, const Action& beforeRound);

}  // namespace ingot::measure
