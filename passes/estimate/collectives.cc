/*!
 * \file collectives.cc
 * \brief Predicts how long a collective takes.
 *
 * MPI and NCCL have algorithms that take a logarithmic number of steps, and in which no rank sends
 * more than it must (Thakur, Rabenseifner and Gropp, 2005).
 */
#include "passes/estimate/collectives.h"

#include "dialects/kernel/launch.h"

namespace ingot::passes {

using gk::Routine;

double collectiveMicros(Routine routine, int64_t ranks, double bytes, const gk::Target& target) {
  if (routine == Routine::Wait) return 0;
  if (routine == Routine::Halo) return target.linkMicros + bytes / target.linkBytesPerMicro;
  auto others = static_cast<double>(ranks - 1);
  double steps = routine == Routine::AllToAll ? others : llvm::Log2_64_Ceil(ranks);
  double micros =
      steps * target.linkMicros + bytes * others / (others + 1) / target.linkBytesPerMicro;
  // It is a reduce-scatter and then an all-gather.
  return routine == Routine::AllReduce ? 2 * micros : micros;
}

double bytesExchanged(gk::CollectiveOp op) {
  auto total = [](mlir::TypeRange types) {
    double bytes = 0;
    for (mlir::Type type : types) bytes += gk::assumedBytes(type);
    return bytes;
  };
  if (op.getRoutine() == Routine::Wait) return 0;
  return std::max(total(op.getOperandTypes()), total(op.getResultTypes()));
}

}  // namespace ingot::passes
