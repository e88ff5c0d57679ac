/*!
 * \file instructions.h
 * \brief The instructions that the evaluator emits for a node, by the kinds that have a rate.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "passes/estimate/profile.h"

namespace ingot::passes {

/*! \brief Counts for each float32 lane, so an instruction on float64 counts twice. */
struct Instructions {
  double operations = 0;
  double exponentials = 0;
  double divisions = 0;
  double shuffles = 0;
  double gathers = 0;
  double latency = 0;        //!< In cycles, whatever the width. Sums leave it alone.
  double savedByTables = 0;  //!< The exponentials that AVX-512 does without.

  void add(const Instructions& other, double times);
  /*! \brief On one core, leaving out the divider, which works beside the other units. */
  double issueMicros(const gk::Target& target) const;
  double dividerMicros(const gk::Target& target) const {
    return divisions / target.divisionsPerMicro;
  }
};

/*! \brief How many float32 lanes an element takes in a register. */
double widthOf(mlir::Type element);

/*! \brief Those of a node, when `lanes` run along `dim`. */
Instructions instructionsFor(const Profile& profile, const gk::Node& node, unsigned dim,
                             int64_t lanes);
Instructions instructionsToLoad(mlir::Type element);
Instructions instructionsToStore(const gk::Store& store);
/*! \brief Those that add one term to an anchor's total. */
Instructions instructionsToCombine(const gk::Node& anchor);

}  // namespace ingot::passes
