/*!
 * \file placement.h
 * \brief Emits each value in the outermost loop where what it depends on is known, and only once.
 */
#pragma once

#include <deque>
#include <map>

#include "codegen/common/memory.h"
#include "dialects/kernel/space.h"

namespace ingot::codegen {

/*! \brief A value, and the depth of the scope that holds it. */
struct Placed {
  mlir::Value value;
  unsigned level = 0;
};

/*! \brief The dimension that vectors run along. */
struct Lanes {
  unsigned dim = 0;
  int64_t width = 0;
  mlir::Value skip;      //!< The lanes before this one are outside the loop's range; null for none.
  mlir::Value count;     //!< So are this lane and those after it; null for none.
  bool aligned = false;  //!< The first lane's position is a multiple of the width.
  unsigned level = 0;
};

/*! \brief A stack of scopes, each inside the one before. A dimension is bound in only one. */
class Placement {
 public:
  struct Scope {
    mlir::Block* block = nullptr;
    /*! \brief Values of this level or deeper are computed here, as only this branch needs them. */
    unsigned absorbs = UINT_MAX;
    std::optional<Lanes> lanes;
    mlir::Value live;  //!< Whether what is computed here is of any use; null if it always is.
    llvm::SmallDenseMap<unsigned, mlir::Value> dims;
    llvm::DenseMap<gk::NodeId, mlir::Value> nodes;
    std::map<gk::Expr, mlir::Value> scalars;
    std::map<gk::Expr, mlir::Value> vectors;
    llvm::DenseMap<std::pair<mlir::Value, int64_t>, mlir::Value> splats;
  };

  /*! \brief Keeps a scope open at the builder's position. */
  class Guard {
   public:
    explicit Guard(Placement& placement, unsigned absorbs = UINT_MAX) : placement_(placement) {
      placement.open(absorbs);
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { placement_.scopes_.pop_back(); }

   private:
    Placement& placement_;
  };

  explicit Placement(Ir& b) : b_(b) { open(UINT_MAX); }

  unsigned depth() const { return scopes_.size() - 1; }
  Scope& scope(unsigned level) { return scopes_[level]; }
  const Lanes* lanes() const;
  /*! \brief Whether all scopes up to a level are live, as emitted at the builder; null if always.
   */
  mlir::Value live(unsigned level) const;

  /*! \brief Runs `emit` with the builder at the end, so far, of the scope for that level. */
  Placed emitAt(unsigned level, llvm::function_ref<mlir::Value()> emit);
  /*! \brief The value in every lane of the current vectors. */
  Placed splat(Placed value);

  /*! \brief Looks a key up in one table of every scope. */
  template <typename Table, typename Key>
  std::optional<Placed> find(Table Scope::* table, const Key& key) const {
    for (unsigned level = scopes_.size(); level-- > 0;) {
      const Table& entries = scopes_[level].*table;
      if (auto found = entries.find(key); found != entries.end())
        return Placed{found->second, level};
    }
    return std::nullopt;
  }

  /*! \brief What the table holds for the key, made by `compute` if nothing. */
  template <typename Table, typename Key, typename Compute>
  Placed memoize(Table Scope::* table, const Key& key, Compute compute) {
    if (std::optional<Placed> known = find(table, key)) return *known;
    Placed placed = compute();
    (scopes_[placed.level].*table)[key] = placed.value;
    return placed;
  }

 private:
  void open(unsigned absorbs);

  Ir& b_;
  std::deque<Scope> scopes_;
};

}  // namespace ingot::codegen
