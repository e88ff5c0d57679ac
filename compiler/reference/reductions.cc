/*!
 * \file reductions.cc
 * \brief Reductions, scans and scatters, over any combiner.
 */
#include "compiler/reference/reductions.h"

#include <numeric>

#include "compiler/reference/accumulators.h"

namespace ingot::reference {
namespace {

using llvm::divideCeilSigned;
using runtime::Executor;

/*! \brief How many neighbouring results are computed together where they share cache lines. */
constexpr int64_t kTileWidth = 64;
/*! \brief A reduction with fewer tiles than this is also cut along what it combines. */
constexpr int64_t kMinTasks = 64;
constexpr int64_t kMinTaskElements = 1 << 14;

void mapRange(const Layout& layout, int64_t first, int64_t count, int64_t* offsets) {
  std::iota(offsets, offsets + count, first);
  layout.map({offsets, static_cast<size_t>(count)}, offsets);
}

/*! \brief Adds terms [begin, end) to the states of the results from `first` on. */
template <typename Combiner>
void reduceTile(const Combiner& combiner, const Reduce& reduce, Evaluator& input, int64_t first,
                std::span<typename Combiner::State> states, int64_t begin, int64_t end) {
  std::array<int64_t, kBatch> kept;
  std::array<int64_t, kBatch> combined;
  int64_t width = std::ssize(states);
  mapRange(reduce.kept, first, width, kept.data());
  for (int64_t term = begin; term < end; term += kBatch / width) {
    int64_t terms = std::min(kBatch / width, end - term);
    mapRange(reduce.combined, term, terms, combined.data());
    int64_t* offset = input.offsets();
    for (int64_t i = 0; i < terms; ++i) {
      for (int64_t k = 0; k < width; ++k) *offset++ = kept[k] + combined[i];
    }
    const Element* values = input.run(terms * width);
    for (int64_t k = 0; k < width; ++k) {
      typename Combiner::State state = states[k];
      for (int64_t i = 0; i < terms; ++i) combiner.add(state, values[i * width + k]);
      states[k] = state;
    }
  }
}

template <typename Combiner>
void reduceWith(const Combiner& combiner, const Node& node, const Program& operand,
                Executor& executor) {
  const auto& reduce = std::get<Reduce>(node.op);
  int64_t terms = reduce.combined.count();
  int64_t width =
      reduce.innermostKept ? kTileWidth : kBatch / std::clamp<int64_t>(terms, 1, kBatch);
  int64_t tiles = divideCeilSigned(node.count, width);
  int64_t pieces = std::clamp<int64_t>(terms * std::min(width, node.count) / kMinTaskElements, 1,
                                       divideCeilSigned(kMinTasks, tiles));
  std::vector<typename Combiner::State> partial(pieces > 1 ? pieces * node.count : 0);

  executor.parallelFor(tiles * pieces, [&](int64_t begin, int64_t end) {
    Evaluator input(operand);
    std::vector<typename Combiner::State> states;
    for (int64_t task = begin; task < end; ++task) {
      int64_t first = task % tiles * width;
      int64_t piece = task / tiles;
      states.assign(std::min(width, node.count - first), combiner.start());
      reduceTile(combiner, reduce, input, first, states, terms * piece / pieces,
                 terms * (piece + 1) / pieces);
      if (pieces > 1) {
        llvm::copy(states, &partial[piece * node.count + first]);
        continue;
      }
      for (const auto& state : states) node.elements()[first++] = combiner.finish(state);
    }
  });
  for (int64_t k = 0; pieces > 1 && k < node.count; ++k) {
    for (int64_t piece = 1; piece < pieces; ++piece) {
      combiner.merge(partial[k], partial[piece * node.count + k]);
    }
    node.elements()[k] = combiner.finish(partial[k]);
  }
}

template <typename Combiner>
void scanWith(const Combiner& combiner, const Node& node, const Program& operand,
              Executor& executor) {
  const auto& scan = std::get<Scan>(node.op);
  executor.parallelFor(node.count / scan.extent, [&](int64_t begin, int64_t end) {
    Evaluator input(operand);
    for (int64_t line = begin; line < end; ++line) {
      int64_t base = line / scan.inner * scan.extent * scan.inner + line % scan.inner;
      typename Combiner::State state = combiner.start();
      for (int64_t first = 0; first < scan.extent; first += kBatch) {
        int64_t count = std::min(kBatch, scan.extent - first);
        for (int64_t i = 0; i < count; ++i) input.offsets()[i] = base + (first + i) * scan.inner;
        const Element* values = input.run(count);
        for (int64_t i = 0; i < count; ++i) {
          combiner.add(state, values[i]);
          node.elements()[input.offsets()[i]] = combiner.finish(state);
        }
      }
    }
  });
}

/*! \param sources For each row of the result, the rows of the updates that go to it. */
template <typename Combiner>
void scatterWith(const Combiner& combiner, const Node& node, std::span<const Program> operands,
                 const std::vector<std::vector<int64_t>>& sources, Executor& executor) {
  const auto& scatter = std::get<Scatter>(node.op);
  executor.parallelFor(scatter.rows, [&](int64_t begin, int64_t end) {
    Evaluator input(operands[0]);
    Evaluator updates(operands[2]);
    std::vector<typename Combiner::State> states;
    auto add = [&](Evaluator& from, int64_t first) {
      const Element* values = from.runFrom(first, std::ssize(states));
      for (auto& state : states) combiner.add(state, *values++);
    };
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t column = 0; column < scatter.columns; column += kBatch) {
        int64_t offset = row * scatter.columns + column;
        states.assign(std::min(kBatch, scatter.columns - column), combiner.start());
        add(input, offset);
        for (int64_t source : sources[row]) add(updates, source * scatter.columns + column);
        for (const auto& state : states) node.elements()[offset++] = combiner.finish(state);
      }
    }
  });
}

}  // namespace

void storeReduce(const Node& node, std::span<const Program> operands, Executor& executor) {
  withCombiner(std::get<Reduce>(node.op).combiner, node.type, /*serial=*/false,
               [&](const auto& combiner) { reduceWith(combiner, node, operands[0], executor); });
}

void storeScan(const Node& node, std::span<const Program> operands, Executor& executor) {
  withCombiner(std::get<Scan>(node.op).combiner, node.type, /*serial=*/true,
               [&](const auto& combiner) { scanWith(combiner, node, operands[0], executor); });
}

bool storeScatter(const Node& node, std::span<const Program> operands, Executor& executor) {
  const auto& scatter = std::get<Scatter>(node.op);
  std::vector<std::vector<int64_t>> sources(scatter.rows);
  Evaluator indices(operands[1]);
  for (int64_t source = 0; source < scatter.indices; ++source) {
    Element index = *indices.runFrom(source, 1);
    if (!index.isExact()) {
      std::fill_n(node.elements(), node.count, integerElement(0, kUnknown));
      return true;
    }
    if (index.integer < 0 || index.integer >= scatter.rows) return false;
    sources[index.integer].push_back(source);
  }
  withCombiner(scatter.combiner, node.type, /*serial=*/true, [&](const auto& combiner) {
    scatterWith(combiner, node, operands, sources, executor);
  });
  return true;
}

}  // namespace ingot::reference
