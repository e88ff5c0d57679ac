/*!
 * \file evaluator.h
 * \brief Produces the value of a fused body's nodes at the current position of its loops.
 */
#pragma once

#include "codegen/common/placement.h"
#include "dialects/kernel/access.h"
#include "dialects/kernel/borders.h"

namespace ingot::codegen {

/*! \brief How generated code reaches what a launch is given. Each call emits at the builder. */
struct Arguments {
  std::function<mlir::Value(unsigned)> buffer;
  std::function<mlir::Value(llvm::StringRef)> size;
  std::function<mlir::Value()> errorWord;
};

/*!
 * \brief A skeleton opens loops, binds their dimensions here and asks for values. A value that is
 * the same in every lane is a scalar, and each is computed outside the loops that it ignores.
 */
class Evaluator {
 public:
  Evaluator(Ir& b, const gk::Space& space, Arguments arguments)
      : b_(b), space_(space), arguments_(std::move(arguments)), placement_(b) {}

  /*! \brief Opens a scope, in which to bind dimensions and define nodes. */
  [[nodiscard]] Placement::Guard enter() { return Placement::Guard(placement_); }
  void bind(unsigned dim, mlir::Value position);
  /*! \brief Binds each of several dimensions from one row-major position in them. */
  void bindAll(llvm::ArrayRef<unsigned> dims, mlir::Value position);
  /*! \brief Binds a dimension to `first` and the positions after it, one to a lane. */
  void bindLanes(mlir::Value first, Lanes lanes);
  /*! \brief Gives a node a value, in place of computing it. */
  void define(gk::NodeId id, mlir::Value value);
  /*! \brief The same for a whole vector from scratch memory. What its spare lanes hold often reads
   * as subnormals, which cost Intel's processors a microcode assist, so they are cleared. */
  void defineFromScratch(gk::NodeId id, mlir::Value value);

  /*! \brief From now on, reads a node from an array with an entry for each position along `dim`, in
   * the type of registers or of tensors. */
  void tabulate(gk::NodeId id, unsigned dim, Pointer entries) { tables_[id] = {dim, entries}; }

  /*! \brief In this scope, a bad index fails the call only if the condition holds, or is null. */
  void restrictTo(mlir::Value live) { placement_.scope(placement_.depth()).live = live; }

  Ir& builder() const { return b_; }
  const gk::Space& space() const { return space_; }
  const Lanes& lanes() const { return *placement_.lanes(); }
  /*! \brief The number of lanes; 0 outside any vector loop. */
  int64_t width() const { return placement_.lanes() ? lanes().width : 0; }
  /*! \brief The lanes that are inside the loop's range. */
  Mask tailMask();

  /*! \brief The value of an expression, in the first lane. */
  mlir::Value index(const gk::Expr& expr) { return scalar(expr).value; }
  /*! \brief How much that grows in `steps` along its innermost dimension, or up to the end. */
  mlir::Value growth(const gk::Expr& expr, int64_t steps);
  /*! \brief A node as a scalar or a vector. */
  mlir::Value value(gk::NodeId id) { return evaluate(id).value; }
  mlir::Value vector(gk::NodeId id) { return placement_.splat(evaluate(id)).value; }

  /*! \brief The start of a buffer of the launch, as an array of stored `element`s. */
  Pointer buffer(unsigned position, mlir::Type element);
  /*! \brief The start of the operand that a load reads. */
  Pointer source(const gk::Node& load);
  /*! \brief An integer node as an `i64` that is outside every extent if it is no valid index. */
  mlir::Value asIndex(gk::NodeId id) { return widenIndex(id).value; }
  /*! \brief Asks the cache for what a contiguous load will read `ahead` elements from now. */
  void prefetch(const gk::Node& load, mlir::Value ahead);
  /*! \brief Fails the call if the condition holds in any lane. */
  void reportBadIndex(mlir::Value condition) { reportBadIndex(condition, placement_.depth()); }
  /*! \brief Emits something that depends on no loop, ahead of them all. */
  mlir::Value once(llvm::function_ref<mlir::Value()> emit) {
    return placement_.emitAt(0, emit).value;
  }

 private:
  using Scope = Placement::Scope;

  // Offsets, in offsets.cc.
  Placed scalar(const gk::Expr& expr) { return offset(expr, false); }
  /*! \brief A vector, if `perLane` and the expression varies along the lanes. */
  Placed offset(const gk::Expr& expr, bool perLane);
  Placed atom(const gk::Atom& atom, bool perLane);
  Placed variable(const gk::AtomData& atom, bool perLane);
  Placed widenIndex(gk::NodeId id);
  /*! \brief Applies `emit` to two offsets, as vectors if either is one. */
  Placed joinOffsets(Placed x, Placed y,
                     llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> emit);
  bool variesByLane(const gk::Expr& expr) const;
  mlir::Type laneOffsetType() const;
  /*! \brief The lanes in which `first + lane` is negative, found without 64-bit vectors. */
  Placed lanesBelowZero(const gk::Expr& first);

  // Loads, in loads.cc and thread_loads.cc.
  Placed load(const gk::Node& node);
  Placed loadScalar(const gk::Node& node);
  Placed lookUp(const gk::Node& node, unsigned dim, Pointer entries);
  mlir::Value loadLanes(const gk::Node& node);
  mlir::Value loadPart(const gk::Node& node, const gk::LaneAccess& access);
  mlir::Value loadAccess(const gk::Node& node, const gk::LaneAccess& access);
  /*! \brief Whether `first + lane` is negative in all lanes or in none, of any vector. */
  bool isWholeVectors(const gk::Expr& first) const;
  mlir::Value loadInThread(const gk::Node& node);
  mlir::Value gatherLanes(const gk::Node& node, const Mask& mask);
  mlir::Value permuteLanes(const gk::Node& node, const gk::LaneWindow& window);
  /*! \brief The lanes in which an element exists. */
  Mask maskOf(const gk::Expr& guard, const std::optional<gk::LaneAccess>& access);
  std::optional<gk::LaneAccess> analyze(const gk::Expr& offset) const;

  // Everything else, in evaluator.cc.
  void reportBadIndex(mlir::Value condition, unsigned level);
  Placed evaluate(gk::NodeId id);
  Placed constant(const gk::Node& node);
  Placed compute(const gk::Node& node);
  Placed divideByInvariant(Placed dividend, Placed divisor);
  Placed compareWithPosition(const gk::Node& node, llvm::ArrayRef<Placed> operands);
  Placed concat(const gk::Node& node);
  Placed bordered(const gk::Borders& borders);
  Placed branchingConcat(const gk::Node& node);
  Placed gather(const gk::Node& node);
  /*! \brief Applies `emit` to values, as vectors if any is one. */
  Placed join(llvm::ArrayRef<Placed> operands,
              llvm::function_ref<mlir::Value(mlir::ValueRange)> emit);
  Placed isNegative(const gk::Expr& expr);

  Ir& b_;
  const gk::Space& space_;
  Arguments arguments_;
  Placement placement_;
  llvm::DenseMap<unsigned, mlir::Value> buffers_;
  llvm::DenseMap<gk::NodeId, std::pair<unsigned, Pointer>> tables_;
};

}  // namespace ingot::codegen
