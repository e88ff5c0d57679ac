/*!
 * \file dag.h
 * \brief An acyclic graph that keeps a topological order while vertices merge and edges are added.
 */
#pragma once

#include <optional>
#include <set>
#include <vector>

namespace ingot::passes {

/*! \brief Each change searches only the vertices ranked between its two ends (Pearce and Kelly). */
class Dag {
 public:
  using Vertex = unsigned;

  /*! \brief Vertices 0 to count - 1, ranked in that order. */
  explicit Dag(unsigned count);

  /*! \brief Adds the edge, unless that would make a cycle. */
  bool connect(Vertex from, Vertex to);
  /*! \brief Whether no path joins the two through a third vertex. */
  bool canMerge(Vertex a, Vertex b) const;
  /*! \brief Makes `kept` stand for both. They must pass `canMerge`. */
  void merge(Vertex kept, Vertex gone);

  unsigned rank(Vertex vertex) const { return ranks_[vertex]; }
  const std::set<Vertex>& successors(Vertex vertex) const { return successors_[vertex]; }

 private:
  using Edges = std::vector<std::set<Vertex>>;

  /*!
   * \brief What `start` reaches along `edges` among the ranks up to that of `stop`, in rank order;
   * nothing if one of those leads to `stop`.
   */
  std::optional<std::vector<Vertex>> between(Vertex start, Vertex stop, const Edges& edges) const;
  /*! \brief Hands the ranks of these vertices out again, in the order given. */
  void rerank(const std::vector<Vertex>& order);

  std::vector<unsigned> ranks_;
  Edges successors_;
  Edges predecessors_;
};

}  // namespace ingot::passes
