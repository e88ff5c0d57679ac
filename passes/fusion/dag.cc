/*!
 * \file dag.cc
 * \brief An acyclic graph that keeps a topological order while vertices merge and edges are added.
 */
#include "passes/fusion/dag.h"

#include <numeric>

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace ingot::passes {

Dag::Dag(unsigned count) : ranks_(count), successors_(count), predecessors_(count) {
  std::iota(ranks_.begin(), ranks_.end(), 0);
}

std::optional<std::vector<Dag::Vertex>> Dag::between(Vertex start, Vertex stop,
                                                     const Edges& edges) const {
  auto [low, high] = std::minmax(ranks_[start], ranks_[stop]);
  std::vector<Vertex> found = {start};
  llvm::SmallDenseSet<Vertex> seen;
  for (size_t next = 0; next < found.size(); ++next) {
    for (Vertex vertex : edges[found[next]]) {
      if (vertex == stop && next != 0) return std::nullopt;
      if (ranks_[vertex] > low && ranks_[vertex] < high && seen.insert(vertex).second) {
        found.push_back(vertex);
      }
    }
  }
  found.erase(found.begin());
  llvm::sort(found, [&](Vertex a, Vertex b) { return ranks_[a] < ranks_[b]; });
  return found;
}

void Dag::rerank(const std::vector<Vertex>& order) {
  std::vector<unsigned> pool;
  pool.reserve(order.size());
  for (Vertex vertex : order) pool.push_back(ranks_[vertex]);
  llvm::sort(pool);
  for (auto [vertex, rank] : llvm::zip(order, pool)) ranks_[vertex] = rank;
}

bool Dag::connect(Vertex from, Vertex to) {
  if (ranks_[to] < ranks_[from]) {
    std::optional<std::vector<Vertex>> after = between(to, from, successors_);
    std::optional<std::vector<Vertex>> order = between(from, to, predecessors_);
    if (!after || !order || successors_[to].contains(from)) return false;
    order->insert(order->end(), {from, to});
    llvm::append_range(*order, *after);
    rerank(*order);
  }
  successors_[from].insert(to);
  predecessors_[to].insert(from);
  return true;
}

bool Dag::canMerge(Vertex a, Vertex b) const {
  if (ranks_[b] < ranks_[a]) std::swap(a, b);
  return between(a, b, successors_).has_value();
}

void Dag::merge(Vertex kept, Vertex gone) {
  Vertex first = ranks_[kept] < ranks_[gone] ? kept : gone;
  Vertex last = first == kept ? gone : kept;
  std::vector<Vertex> order = between(last, first, predecessors_).value_or(std::vector<Vertex>());
  order.insert(order.end(), {kept, gone});
  llvm::append_range(order, between(first, last, successors_).value_or(std::vector<Vertex>()));
  rerank(order);

  auto moveEdges = [&](Edges& outward, Edges& inward) {
    for (Vertex other : std::exchange(outward[gone], {})) {
      inward[other].erase(gone);
      if (other == kept) continue;
      inward[other].insert(kept);
      outward[kept].insert(other);
    }
  };
  moveEdges(successors_, predecessors_);
  moveEdges(predecessors_, successors_);
}

}  // namespace ingot::passes
