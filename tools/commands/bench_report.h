/*!
 * \file bench_report.h
 * \brief What `ingot bench` found, and its two printed forms.
 */
#pragma once

#include <optional>
#include <vector>

#include "llvm/Support/raw_ostream.h"
#include "runtime/plan.h"
#include "tools/measure/copy.h"

namespace ingot::tools {

/*! \brief The figures of one kernel or of the whole call. */
struct Figures {
  measure::Timing timing;
  double predictedMicros = 0;
  int64_t bytes = 0;
  int64_t operations = 0;
};

struct BenchReport {
  const runtime::Plan& plan;
  bool wasCompiled = false;  //!< Rather than loaded from a `.ingot` file.
  double openMicros = 0;
  int threads = 0;
  std::vector<int64_t> symbols;
  std::vector<Figures> kernels;  //!< One for each launch of the plan.
  Figures call;
  std::optional<double> hostMicros;  //!< On a GPU, to queue a call.
};

void printTable(const BenchReport& report, llvm::raw_ostream& out);
void printJson(const BenchReport& report, llvm::raw_ostream& out);

}  // namespace ingot::tools
