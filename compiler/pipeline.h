/*!
 * \file pipeline.h
 * \brief Takes a graph through every stage of the compiler.
 *
 * A graph is a verified `func.func` of gk ops. No function here changes the one that it is given.
 */
#pragma once

#include <string>

#include "dialects/gk.h"
#include "llvm/Support/Error.h"
#include "runtime/plan.h"

namespace ingot {

struct CompileOptions {
  std::string cpu;  //!< LLVM's name of a processor; empty for this machine's.
};

/*! \brief A point on the way to machine code. */
enum class Stage : uint8_t {
  kGk,       //!< Simplified primitives.
  kKernels,  //!< Scheduled `gk.kernel` ops, and nothing else.
  kLlvm,
  kAsm,
};

/*!
 * \brief Compiles a graph.
 *
 * Launch i is kernel i of `lower(graph, options, Stage::kKernels)`, and its first buffers are that
 * kernel's operands and then its results.
 */
llvm::Expected<runtime::Plan> compile(mlir::func::FuncOp graph, const CompileOptions& options = {});

/*! \brief A copy of the graph at `Stage::kGk` or `Stage::kKernels`. */
llvm::Expected<mlir::OwningOpRef<mlir::func::FuncOp>> lower(mlir::func::FuncOp graph,
                                                            const CompileOptions& options,
                                                            Stage stage);

/*! \brief The graph at a stage, as text. */
llvm::Expected<std::string> emit(mlir::func::FuncOp graph, const CompileOptions& options,
                                 Stage stage);

}  // namespace ingot
