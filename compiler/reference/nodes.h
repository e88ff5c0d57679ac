/*!
 * \file nodes.h
 * \brief A block of primitives at known sizes, as flat tensors of real elements.
 *
 * A complex value is two nodes, and a reshape or a copy is none.
 */
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "compiler/reference/elementwise.h"
#include "compiler/reference/layout.h"
#include "compiler/reference/memory.h"
#include "compiler/reference/sizes.h"
#include "llvm/Support/Error.h"
#include "runtime/buffer.h"

namespace ingot::reference {

/*! \brief A position in `Nodes::all`. Operands come before their users. */
using NodeId = int;

struct Constant {
  Element value;
};

/*! \brief Each element is its own offset. */
struct Counter {};

/*! \brief Each row of the result is one row of each operand in turn. */
struct Concat {
  std::vector<int64_t> starts;  //!< Of each operand within a row, and last the row's length.
};

/*! \brief From [outer, extent, inner] and [indices] to [outer, indices, inner]. */
struct Gather {
  int64_t extent;
  int64_t indices;
  int64_t inner;
};

/*! \brief Element k of the result combines the offsets `kept(k) + combined(i)` over all i. */
struct Reduce {
  gk::Combiner combiner;
  Layout kept;
  Layout combined;
  bool innermostKept;
};

/*! \brief Along the middle axis of [outer, extent, inner]. */
struct Scan {
  gk::Combiner combiner;
  int64_t extent;
  int64_t inner;
};

struct Scatter {
  gk::Combiner combiner;
  int64_t rows;
  int64_t columns;
  int64_t indices;
};

struct MatMul {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

/*! \brief A `gk.routine`. */
struct Routine {
  gk::RoutineOp op;
  std::vector<runtime::Shape> shapes;  //!< Of the operands, and then of the result.
  std::vector<int64_t> measured;       //!< What its sizes are said to be.
};

struct Node {
  using Op = std::variant<Memory, Constant, Counter, Elementwise, Layout, Concat, Gather, Reduce,
                          Scan, Scatter, MatMul, Routine>;
  Op op;
  DType type;
  int64_t count;
  llvm::SmallVector<NodeId, 3> operands;
  bool stored = false;  //!< Whether it is computed whole before its users, rather than by them.
  runtime::Buffer storage;

  template <typename... Kinds>
  bool is() const {
    return (std::holds_alternative<Kinds>(op) || ...);
  }
  Element* elements() const { return reinterpret_cast<Element*>(storage.data()); }
};

/*! \brief The node of a real value, or those of the two parts of a complex one. */
using Parts = llvm::SmallVector<NodeId, 2>;

struct Nodes {
  std::vector<Node> all;
  std::vector<Parts> results;
};

/*! \brief Translates the ops that the terminator needs. Fails if the sizes do not suit one. */
llvm::Expected<Nodes> buildNodes(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                                 const NamedSizes& sizes);

}  // namespace ingot::reference
