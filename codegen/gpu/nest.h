/*!
 * \file nest.h
 * \brief What a GPU skeleton is given: one nest of loops to emit, as phases of independent blocks.
 */
#pragma once

#include "codegen/common/evaluator.h"
#include "dialects/kernel/grid.h"

namespace ingot::codegen::gpu {

/*! \brief An array in global memory, which one phase of a launch leaves for a later one. */
struct PhaseArray {
  gk::Expr start;  //!< In units of `gk::kAccessBytes`.
  mlir::Type element;
};

/*! \brief The inside of one phase, as one thread of one block runs it. */
struct Block {
  Ir& b;
  Evaluator& eval;
  const gk::Space& space;
  gk::KernelOp kernel;
  mlir::Value index;
  mlir::Value thread;
  mlir::Value sharedMemory;
  int64_t keptBytes = 0;
  int64_t peakBytes = 0;

  /*! \brief An array in shared memory that lasts as long as the block. */
  Pointer shared(mlir::Type element, int64_t count);
  /*! \brief An array some bytes beyond those, whose place others will take. */
  Pointer transient(mlir::Type element, int64_t count, int64_t byteOffset);
  Pointer global(const PhaseArray& array);
  Pointer result(const gk::Store& store);
};

/*! \brief The bytes of an array, rounded up so that the next one is aligned too. */
int64_t alignedBytes(mlir::Type element, int64_t count);

class Nest {
 public:
  Nest(Ir& b, const gk::Space& space, const gk::Schedule& schedule, gk::KernelOp kernel)
      : b(b), space(space), schedule(schedule), kernel(kernel) {}
  virtual ~Nest() = default;

  /*! \brief Adds a phase, which starts when the one before it has finished. */
  virtual void phase(const gk::Expr& blocks, llvm::function_ref<void(Block&)> body) = 0;
  virtual PhaseArray allocate(mlir::Type element, const gk::Expr& count) = 0;

  Ir& b;
  const gk::Space& space;
  const gk::Schedule& schedule;
  gk::KernelOp kernel;
};

// The skeletons. One serves reductions along rows, along columns, and both at once.
void emitLoop(Nest& nest);
void emitTranspose(Nest& nest);
void emitReduction(Nest& nest);
void emitContraction(Nest& nest);
void emitScan(Nest& nest);
void emitScatter(Nest& nest);

}  // namespace ingot::codegen::gpu
