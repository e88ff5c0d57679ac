/*!
 * \file copy.cc
 * \brief The copy kernel, for each vector width.
 */
#include "tools/measure/copy.h"

#include <xmmintrin.h>

#include <algorithm>

namespace ingot::measure {
namespace {

/*! \brief A cache line: one, two or four registers, by the target of the function it is in. */
using Line = uint64_t __attribute__((vector_size(64), aligned(64), may_alias));

constexpr int64_t kLinesPerStep = kCopyStepBytes / sizeof(Line);
constexpr int64_t kTaskBytes = int64_t{128} << 10;

/*! \brief A run of tasks, out of `count`. */
struct Tasks {
  int64_t begin;
  int64_t end;
  int64_t count;
};

/*! \brief The tasks' share of one region, and how far the walk through it has come. */
struct Walk {
  Walk(Region region, Tasks tasks, bool spread) {
    auto stepAt = [&](int64_t task) {
      return static_cast<int64_t>(__int128{region.bytes / kCopyStepBytes} * task / tasks.count);
    };
    next = reinterpret_cast<Line*>(region.data) + stepAt(tasks.begin) * kLinesPerStep;
    steps = stepAt(tasks.end) - stepAt(tasks.begin);
    gap = spread ? steps : 1;
    advance = spread ? 1 : kLinesPerStep;
  }

  /*! \brief Holds on `steps` of `turns` calls, evenly spaced as in Bresenham's line. */
  bool isDue(int64_t turns) {
    credit += steps;
    if (credit < turns) return false;
    credit -= turns;
    return true;
  }

  Line* next;
  int64_t steps;
  int64_t gap;  //!< Between the lines of one step.
  int64_t advance;
  int64_t credit = 0;
};

template <bool kStreaming>
[[gnu::always_inline]] inline void store(Line* to, const Line& value) {
  if constexpr (kStreaming) {
    __builtin_nontemporal_store(value, to);
  } else {
    *to = value;
  }
}

template <bool kStreaming>
[[gnu::always_inline]] inline void walkRegions(const Traffic& traffic, Tasks tasks, bool spread) {
  Walk read(traffic.read, tasks, spread);
  Walk updated(traffic.updated, tasks, spread);
  Walk written(traffic.written, tasks, /*spread=*/false);
  // The empty assembly hides that `zero` is zero and that `seen` is unused, or the accesses go.
  Line zero = {};
  asm volatile("" : "+m"(zero));
  Line seen = {};
  int64_t turns = std::max({read.steps, updated.steps, written.steps});
  for (int64_t turn = 0; turn < turns; ++turn) {
    if (read.isDue(turns)) {
#pragma clang loop unroll(full)
      for (int64_t i = 0; i < kLinesPerStep; ++i) seen ^= read.next[i * read.gap];
      read.next += read.advance;
    }
    if (updated.isDue(turns)) {
#pragma clang loop unroll(full)
      for (int64_t i = 0; i < kLinesPerStep; ++i) {
        Line* line = updated.next + i * updated.gap;
        store<kStreaming>(line, *line ^ zero);
      }
      updated.next += updated.advance;
    }
    if (written.isDue(turns)) {
#pragma clang loop unroll(full)
      for (int64_t i = 0; i < kLinesPerStep; ++i) store<kStreaming>(written.next + i, ~zero);
      written.next += written.advance;
    }
  }
  if constexpr (kStreaming) _mm_sfence();
  Line result = seen;
  asm volatile("" : : "m"(result));
}

[[gnu::always_inline]] inline void copyTasks(const Traffic& traffic, Tasks tasks, CopyStyle style) {
  if (style.streaming) {
    walkRegions<true>(traffic, tasks, style.spread);
  } else {
    walkRegions<false>(traffic, tasks, style.spread);
  }
}

[[gnu::target("avx512f"), clang::min_vector_width(512)]] void copyAvx512(const Traffic& traffic,
                                                                         Tasks tasks,
                                                                         CopyStyle style) {
  copyTasks(traffic, tasks, style);
}

[[gnu::target("avx2")]] void copyAvx2(const Traffic& traffic, Tasks tasks, CopyStyle style) {
  copyTasks(traffic, tasks, style);
}

void copySse2(const Traffic& traffic, Tasks tasks, CopyStyle style) {
  copyTasks(traffic, tasks, style);
}

}  // namespace

void copy(const Traffic& traffic, CopyStyle style, runtime::Executor& executor) {
  auto* kernel = __builtin_cpu_supports("avx512f") ? copyAvx512
                 : __builtin_cpu_supports("avx2")  ? copyAvx2
                                                   : copySse2;
  int64_t count = std::max<int64_t>(traffic.bytesMoved() / kTaskBytes, 1);
  executor.parallelFor(
      count, [&](int64_t begin, int64_t end) { kernel(traffic, {begin, end, count}, style); });
}

Timing timeAgainstCopy(const Action& subject, const Traffic& traffic, runtime::Executor& executor,
                       double budgetMicros, const Action& beforeRound) {
  bool reads = traffic.read.bytes + traffic.updated.bytes > 0;
  bool writes = traffic.written.bytes + traffic.updated.bytes > 0;
  std::vector<Action> contenders = {subject};
  for (bool streaming : {false, true}) {
    for (bool spread : {false, true}) {
      if ((streaming && !writes) || (spread && !reads)) continue;
      contenders.emplace_back(
          [&, streaming, spread] { copy(traffic, {streaming, spread}, executor); });
    }
  }
  std::vector<double> micros = race(contenders, budgetMicros, beforeRound);
  return {micros.front(), *std::min_element(micros.begin() + 1, micros.end())};
}

}  // namespace ingot::measure
