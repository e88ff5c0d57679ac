/*!
 * \file cpu_nest.h
 * \brief What the prices of all CPU skeletons are made of: traffic, loops and phases.
 */
#pragma once

#include "passes/estimate/cpu_loops.h"
#include "passes/estimate/estimator.h"
#include "passes/estimate/traffic.h"

namespace ingot::passes {

/*! \brief For each float32 element of a tile that is transposed. */
inline constexpr double kTurnShuffles = 3.2;

/*! \brief A space under a schedule, and its demand so far. Counts of tasks may be fractions. */
class CpuNest {
 public:
  CpuNest(const Profile& profile, const gk::Schedule& schedule, const gk::Target& target);

  double extent(unsigned dim) const { return std::max(profile.extents[dim], 1.0); }
  double threadsFor(double tasks) const;
  LoopCost loops(llvm::ArrayRef<unsigned> order) const {
    return {profile, order, schedule.lanes, target};
  }

  /*! \brief Where the tensors are that the call before, or the kernel before, has left. */
  Residence home(double tasks) const;
  /*! \brief Where data is that a task used `bytes` ago. */
  Residence recent(double bytes, double tasks) const;

  /*! \brief Reads what some nodes load in these loops, in pieces of at most `piece` elements. */
  void readOperands(Traffic& traffic, const llvm::BitVector& nodes, llvm::ArrayRef<unsigned> order,
                    double tasks, double piece = INFINITY) const;
  /*! \brief What `bytes` take longer when they lie in stretches of `stretch` bytes. */
  void seek(Traffic& traffic, double bytes, double stretch, double tasks) const;
  void writeResults(Traffic& traffic, double tasks) const;
  void storeAll(LoopCost& cost) const;

  /*! \brief `computing` goes on while the traffic moves, and `exposed` while it does not. */
  void addPhase(double tasks, double computing, const Traffic& traffic, double exposed = 0);

  const Profile& profile;
  const gk::Space& space;
  const gk::Schedule& schedule;
  const gk::Target& target;
  double lanes;
  double grain;
  double cycle;          //!< In microseconds.
  double footprint = 0;  //!< What the space keeps in the caches.
  Demand demand;

 private:
  bool streams(const Profile::Result& result) const;
  double runOf(const gk::Node& load, llvm::ArrayRef<unsigned> order) const;

  double crowd_ = 0;  //!< What passes through the caches from one call to the next.
  double dirt_ = 0;
};

void priceRow(CpuNest& nest);
void priceColumn(CpuNest& nest);
void priceContraction(CpuNest& nest);
void priceAttention(CpuNest& nest);

}  // namespace ingot::passes
