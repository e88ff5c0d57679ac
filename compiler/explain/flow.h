/*!
 * \file flow.h
 * \brief The body of a kernel as a graph of source ops.
 */
#pragma once

#include <set>

#include "compiler/explain/origins.h"

namespace ingot::explanation {

struct Flow {
  using OpId = Origins::OpId;

  std::set<OpId> ops;
  std::set<std::pair<OpId, OpId>> edges;
  std::vector<std::set<OpId>> readers;  //!< For each operand of the kernel.
};

Flow traceFlow(gk::KernelOp kernel, Origins& origins);

}  // namespace ingot::explanation
