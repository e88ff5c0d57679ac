/*!
 * \file calibration.h
 * \brief Finds the rates of this machine: those with which the estimator best predicts the probes.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "ingot/options.h"
#include "llvm/Support/Error.h"

namespace ingot::measure {

struct Calibration {
  gk::Target target;
  size_t probes = 0;
  double medianError = 0;     //!< Of the probes' predictions, as a share of the shorter time.
  bool wasDisturbed = false;  //!< Other programs kept taking the processors.
};

/*! \brief The target has a core for each of `threads`, where zero means every processor. */
llvm::Expected<Calibration> calibrate(const CompileOptions& options, int threads);

}  // namespace ingot::measure
