/*!
 * \file trial.h
 * \brief Compiles and runs one random graph, and judges it.
 */
#pragma once

#include <string>

#include "ingot/options.h"
#include "test/random/sketch.h"

namespace ingot::test {

struct Verdict {
  enum class Kind : uint8_t { kPassed, kNotCompiled, kCallFailed, kWrong, kUnstable, kCrashed };
  Kind kind = Kind::kPassed;
  double telling = 1;  //!< The share of the results that had a tight bound and were not NaN.
  std::string message;
};

/*! \brief This processor alone, or AVX2 and a GPU too. */
enum class Targets : uint8_t { kHost, kAll };

/*!
 * \brief Tries the graph for each processor and at each of its sizes, on data made from `seed`.
 *
 * The work is done in a child process, so that a crash or a hang is a verdict like any other.
 */
Verdict tryGraph(mlir::func::FuncOp graph, llvm::ArrayRef<NamedSizes> runs, uint64_t seed,
                 Targets targets);

/*! \brief The same for a sharded graph, in this process, which every rank must do together. */
Verdict tryOnRanks(mlir::func::FuncOp graph, const NamedSizes& sizes, uint64_t seed, Device device);

}  // namespace ingot::test
