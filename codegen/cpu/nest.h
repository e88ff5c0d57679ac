/*!
 * \file nest.h
 * \brief What a CPU skeleton is given: one nest of loops to emit, as phases of independent tasks.
 */
#pragma once

#include "codegen/common/evaluator.h"
#include "dialects/kernel/schedule.h"

namespace ingot::codegen::cpu {

/*! \brief An array that the phases of one launch share. */
struct SharedArray {
  gk::Expr byteOffset;
  mlir::Type element;
};

/*! \brief Lays arrays out one after another, each on a cache line of its own. */
class Arena {
 public:
  gk::Expr allocate(mlir::Type element, const gk::Expr& count);
  const gk::Expr& bytes() const { return bytes_; }

 private:
  gk::Expr bytes_;
};

/*! \brief An odd number of units to a row, which spreads a column over all sets of the cache. */
gk::Expr oddPitch(const gk::Expr& columns, int64_t unit);

/*! \brief The inside of one phase, which runs tasks [begin, end). */
struct Task {
  Ir& b;
  Evaluator& eval;
  const gk::Space& space;
  const gk::Schedule& schedule;
  gk::KernelOp kernel;
  mlir::Value begin;
  mlir::Value end;
  mlir::Value scratchBase;
  Arena scratchLayout;
  llvm::SmallVector<std::function<void()>> epilogue;  //!< Emitted after the last task.

  mlir::Value extent(unsigned dim) const { return eval.index(space.dims[dim].extent); }
  /*! \brief An array that belongs to this thread, with room for a vector beyond each end. */
  Pointer scratch(mlir::Type element, const gk::Expr& count);
  /*! \brief A variable of one scalar or vector, which starts at zero and ends up in a register. */
  Pointer local(mlir::Type type);
  Pointer shared(const SharedArray& array);
  Pointer result(const gk::Store& store);
};

class Nest {
 public:
  Nest(Ir& b, const gk::Space& space, const gk::Schedule& schedule)
      : b(b), space(space), schedule(schedule) {}
  virtual ~Nest() = default;

  /*! \brief Adds a phase, which starts when the one before it has finished. Its cost is taken to
   * follow the number of `elements` that it works on. */
  virtual void phase(const gk::Expr& tasks, const gk::Expr& elements,
                     llvm::function_ref<void(Task&)> body) = 0;
  virtual SharedArray share(mlir::Type element, const gk::Expr& count) = 0;

  gk::Expr elements() const { return space.countOver(space.allDims()); }

  Ir& b;
  const gk::Space& space;
  const gk::Schedule& schedule;
};

// The skeletons. Each has a file, but for the last, which is the row skeleton with more to do.
void emitLoop(Nest& nest);
void emitStencil(Nest& nest);  //!< A form of `emitLoop`.
void emitTranspose(Nest& nest);
void emitRow(Nest& nest);
void emitColumn(Nest& nest);
void emitContraction(Nest& nest);
void emitAttention(Nest& nest);
void emitScan(Nest& nest);
void emitScatter(Nest& nest);
void emitRowColumn(Nest& nest);

}  // namespace ingot::codegen::cpu
