/*!
 * \file space.h
 * \brief A fused body as loops and the elements read in them. Fusion, the estimator and the
 * emitters all work from this one description.
 */
#pragma once

#include "dialects/gk.h"
#include "llvm/Support/Error.h"

namespace ingot::gk {

/*! \brief One loop. `Expr::index(d, extent)` is the variable of dimension d. */
struct Dim {
  Expr extent;
  bool reduced = false;
};

using NodeId = unsigned;

/*! \brief An index with this id plus n is the value of node n, clamped to its extent. */
inline constexpr unsigned kDataIndex = 64;
/*! \brief Up to this stride, loading everything and shuffling beats a gather. */
inline constexpr int64_t kMaxShuffledStride = 4;

/*! \brief One real element of one tensor. Views and complex parts leave no node. */
struct Node {
  enum class Kind : uint8_t {
    kLoad,  //!< From an operand of the kernel, at `offset`.
    kConstant,
    kInteger,  //!< `positions[0]`.
    kCompute,  //!< An elementwise op.
    kConcat,   //!< The first operand i with `positions[i] < 0`, or else the last.
    kGather,   //!< Operand 1, after checking that operand 0 is within `positions[0]`.
               //!< `positions[1]` is the offset of that index.
    kAnchor,   //!< A reduction, product, scan or scatter, which the skeleton computes.
  };
  Kind kind = Kind::kLoad;
  mlir::Value value;
  Expr offset;
  Expr guard;         //!< Zero when the element lies in an empty tensor, and must not be read.
  unsigned part = 0;  //!< 1 for an imaginary part.
  llvm::SmallVector<NodeId, 3> operands;
  llvm::SmallVector<Expr, 0> positions;
  uint64_t dims = 0;   //!< A bit for each dimension that it varies along.
  unsigned stage = 0;  //!< How many anchors must finish, one after another, before it is known.

  bool variesAlong(unsigned dim) const { return (dims >> dim & 1) != 0; }
  mlir::Type element() const { return partOf(elementOf(value)); }
};

/*! \brief A result of the kernel. */
struct Store {
  unsigned result = 0;
  mlir::Value value;
  llvm::SmallVector<NodeId, 2> parts;
  Expr offset;
  bool perRow = false;  //!< Stored once for each reduction, not once for each reduced element.
};

/*!
 * \brief A nest of loops, and the nodes computed in it, operands first.
 *
 * The dimensions run through results in memory order. They start as few as the anchors allow, and
 * are cut wherever that removes a division from an offset. A matrix product has (B, M, N, K), a
 * scan (before, along, after), a scatter (R, C, N), and attention those of attention.h.
 */
struct Space {
  llvm::SmallVector<Dim, 4> dims;
  std::vector<Node> nodes;
  llvm::SmallVector<Store, 2> stores;
  llvm::SmallVector<NodeId, 2> anchors;
  /*! \brief Reductions across the rows, over the dimensions that `anchors` keep. */
  llvm::SmallVector<NodeId, 0> crossAnchors;
  /*! \brief The results that need those, with one element for each column. Nothing else may. */
  llvm::SmallVector<Store, 0> crossStores;
  bool attends = false;  //!< The first anchor is a `gk.attend`.
  bool narrow = true;    //!< Every offset on the way fits in 32 bits.

  Expr variable(unsigned dim) const { return Expr::index(dim, dims[dim].extent); }
  llvm::SmallVector<unsigned> allDims() const;
  llvm::SmallVector<unsigned> dimsThatAre(bool reduced) const;
  Expr countOver(llvm::ArrayRef<unsigned> some) const;
  Expr offsetOver(llvm::ArrayRef<unsigned> some) const;
  /*! \brief The dimensions that an expression varies along, as in `Node::dims`. */
  uint64_t dimsOf(const Expr& expr) const;
  uint64_t reducedDims() const;
  /*! \brief The op of the first anchor, or null. */
  mlir::Operation* anchorOp() const;
};

class OffsetCache;

/*! \brief The values that a kernel stores, and the ops that it computes rather than loads. */
struct Body {
  llvm::SmallVector<mlir::Value> stored;
  std::function<bool(mlir::Operation*)> contains;
  size_t maxNodes = SIZE_MAX;  //!< If set, also refuses offsets too long to be worth computing.

  OffsetCache* offsets = nullptr;  //!< For one who traces the same ops in many bodies.

  static Body of(KernelOp kernel);
};

/*!
 * \brief The loops that compute a body, or the reason why it cannot be one kernel.
 *
 * The first space holds every anchor. Results of other sizes that need no anchor get further
 * spaces, whose tasks run beside those of the first.
 */
llvm::Expected<llvm::SmallVector<Space, 1>> buildSpaces(const Body& body);

/*! \brief Whether a result may be stored over `operand` while the kernel still reads that. */
bool canOverwrite(llvm::ArrayRef<Space> spaces, unsigned result, mlir::Value operand);

}  // namespace ingot::gk
