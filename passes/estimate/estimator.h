/*!
 * \file estimator.h
 * \brief Predicts how long a launch takes, from what its kernels ask of the machine.
 */
#pragma once

#include "dialects/kernel/schedule.h"
#include "dialects/kernel/space.h"
#include "dialects/kernel/target.h"

namespace ingot::passes {

/*!
 * \brief What a nest of loops asks of the machine. The demands of one launch add up.
 *
 * The cache level behind a demand follows the footprint of the whole graph, not just of its own
 * nest, so a sum of demands is never predicted to take longer than its terms one after another.
 */
struct Demand {
  /*! \brief Tasks that may run side by side. */
  struct Phase {
    double micros = 0;       //!< Of all tasks, one after another on one core.
    double taskMicros = 0;   //!< Of the longest.
    double floorMicros = 0;  //!< What the bandwidth that the cores share allows.
  };

  double tasks = 0;  //!< In the busiest phase. On a GPU, a task is a thread block.
  double nests = 0;
  double residentTasks = INFINITY;  //!< The fewest that a multiprocessor of a GPU holds at once.
  llvm::SmallVector<Phase, 2> phases;

  Demand& operator+=(const Demand& other);
};

Demand demandOf(const gk::Space& space, const gk::Schedule& schedule, const gk::Target& target);

/*! \brief The predicted time of a launch that makes this demand. */
double launchMicros(const Demand& demand, const gk::Target& target);

/*! \brief The time that the tasks take one after another, by which a launch shares them out. */
double workMicros(const Demand& demand);

/*! \brief The time of a launch that copies so many bytes. */
double copyMicros(double bytes, const gk::Target& target);

/*! \brief The roofline's flat ceiling: float32 operations on all cores, a multiply-add being 2. */
double peakOperationsPerMicro(const gk::Target& target);

/*! \brief The roofline's slope: bytes that all cores move to and from memory. */
double peakBytesPerMicro(const gk::Target& target);

}  // namespace ingot::passes
