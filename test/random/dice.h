/*!
 * \file dice.h
 * \brief Random choices that are the same with every standard library.
 */
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace ingot::test {

class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  uint64_t bits() { return bits_(); }
  int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % limit); }
  int64_t between(int64_t lowest, int64_t highest) { return lowest + below(highest - lowest + 1); }
  bool percent(int chance) { return below(100) < chance; }
  /*! \brief A number in [0, 1). */
  double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  template <typename Range>
  auto pick(const Range& choices) {
    return *std::next(std::begin(choices), below(std::ssize(choices)));
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  template <typename Range>
  void shuffle(Range& items) {
    for (int64_t i = std::ssize(items) - 1; i > 0; --i) std::swap(items[i], items[below(i + 1)]);
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace ingot::test
