/*!
 * \file check.h
 * \brief Compares a compiled graph with the reference interpreter; see docs/checking.md.
 */
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "compiler/check/inputs.h"
#include "compiler/pipeline.h"
#include "llvm/Support/Error.h"
#include "runtime/model.h"
#include "runtime/tensor.h"

namespace ingot {

struct CheckOptions {
  CompileOptions compile;
  int threads = 0;    //!< Zero means every processor.
  uint64_t seed = 0;  //!< Of the random inputs.
  NamedSizes sizes;   //!< Of the random inputs; the other named sizes are small.
};

struct CheckReport {
  /*! \brief One line: the first wrong output, the position, got, expected and the bound. */
  std::optional<std::string> mismatch;
  /*! \brief With a mismatch, one line: the first kernel that differs, or else the graph passes. */
  std::string culprit;
  int64_t elements = 0;  //!< How many were compared.
  int64_t loose = 0;     //!< How many of them had a bound too wide to tell anything.
  int64_t nans = 0;      //!< How many of them had to be NaN, which tells little too.

  bool passed() const { return !mismatch; }
  double looseShare() const { return elements ? static_cast<double>(loose) / elements : 0; }
};

/*!
 * \brief Compiles a graph, runs it on random inputs and compares every output.
 *
 * A mismatch is a report. An error is a graph that cannot be compiled or a call that fails.
 */
llvm::Expected<CheckReport> checkGraph(mlir::func::FuncOp graph, const CheckOptions& options);

/*! \brief The same with given inputs, in the graph's order. It does not change them. */
llvm::Expected<CheckReport> checkGraph(mlir::func::FuncOp graph, const CheckOptions& options,
                                       std::span<const runtime::TensorView> inputs);

/*! \brief The same with a model that is compiled already, with `options.compile`. */
llvm::Expected<CheckReport> checkModel(mlir::func::FuncOp graph, const runtime::Model& model,
                                       const CheckOptions& options,
                                       std::span<const runtime::TensorView> inputs);

}  // namespace ingot
