/*!
 * \file pipeline.h
 * \brief Takes a graph through every stage of the compiler.
 *
 * A graph is a verified `func.func` of gk ops. A function here leaves the one that it is given
 * as it was, unless it says otherwise.
 */
#pragma once

#include <string>

#include "dialects/gk.h"
#include "dialects/kernel/target.h"
#include "ingot/options.h"
#include "llvm/Support/Error.h"
#include "runtime/model.h"

namespace ingot {

/*! \brief A point on the way to machine code. */
enum class Stage : uint8_t {
  kGk,       //!< Simplified primitives.
  kKernels,  //!< Scheduled `gk.kernel` ops, and nothing else.
  kLlvm,
  kAsm,  //!< For a GPU, PTX.
};

/*!
 * \brief Compiles a graph.
 *
 * Launch i is that of `gk::launchesOf(lower(graph, options, Stage::kKernels))`, with the same
 * members. The first buffers of a member are its kernel's operands and then its results.
 */
llvm::Expected<runtime::Plan> compile(mlir::func::FuncOp graph, const CompileOptions& options = {});

/*!
 * \brief The same, for the target that the options have been found to describe.
 *
 * `ranks` chooses other schedules than the estimator's best, as in `gk-schedule`.
 */
llvm::Expected<runtime::Plan> compileFor(const gk::Target& target, mlir::func::FuncOp graph,
                                         const CompileOptions& options,
                                         llvm::ArrayRef<int64_t> ranks = {});

/*! \brief Gives back its weights to a plan that `compileFor` made of the same ops. */
llvm::Error restoreWeights(const gk::Target& target, mlir::func::FuncOp graph,
                           const CompileOptions& options, runtime::Plan& plan);

/*! \brief A plan with no more than the inputs, outputs and sizes of the whole graph. */
llvm::Expected<runtime::Plan> describeGraph(mlir::func::FuncOp graph);

/*! \brief The rank whose part of a sharded graph the options ask for. */
int64_t rankOf(const CompileOptions& options);

// Two steps of a compile, which do change the graph: the first, and the one after expansion.
mlir::LogicalResult chooseLayout(mlir::func::FuncOp graph, const gk::Target& target);
mlir::LogicalResult lowerPrecision(mlir::func::FuncOp graph, Precision precision);

/*! \brief Compiles a graph, and loads its code. */
llvm::Expected<runtime::Model> compileModel(mlir::func::FuncOp graph,
                                            const CompileOptions& options);

/*! \brief A copy of the graph at `Stage::kGk` or `Stage::kKernels`. */
llvm::Expected<mlir::OwningOpRef<mlir::func::FuncOp>> lower(mlir::func::FuncOp graph,
                                                            const CompileOptions& options,
                                                            Stage stage);

/*! \brief A copy at `Stage::kKernels`, where each kernel has the reasons for its boundaries. */
llvm::Expected<mlir::OwningOpRef<mlir::func::FuncOp>> lowerWithReasons(
    mlir::func::FuncOp graph, const CompileOptions& options);

/*! \brief The graph at a stage, as text. */
llvm::Expected<std::string> emit(mlir::func::FuncOp graph, const CompileOptions& options,
                                 Stage stage);

}  // namespace ingot
