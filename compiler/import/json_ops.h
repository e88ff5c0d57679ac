/*!
 * \file json_ops.h
 * \brief What each op of graph-kernel JSON means. An op without a rule here is a composite.
 */
#pragma once

#include <functional>
#include <vector>

#include "compiler/import/json_description.h"
#include "compiler/import/json_sizes.h"
#include "expanders/composite.h"

namespace ingot::json {

/*! \brief A call, with what the file says around it. */
struct Node : expanders::Call {
  const OpDesc& op;
  const GraphDesc& graph;
  const SizeTable& symbols;

  const TensorDesc& output() const { return op.outputs.front(); }
};

struct OpRule {
  llvm::StringRef name;
  size_t minInputs;
  size_t maxInputs;
  /*! \brief Gives the outputs, and then the new value of each input that is updated. */
  std::function<expanders::Results(const Node&)> build;
};

std::vector<OpRule> elementwiseRules();
std::vector<OpRule> movementRules();
std::vector<OpRule> reductionRules();

bool hasRule(llvm::StringRef name);

expanders::Results buildComposite(const expanders::Composite& composite, const Node& node);

/*!
 * \brief Checks that an op exists, turns its constant operands of version 2 into attributes, and
 * checks how many operands remain.
 * \return The positions of the operands that it overwrites.
 */
mlir::FailureOr<llvm::SmallVector<unsigned, 3>> prepareOp(OpDesc& op);

/*! \brief Builds a prepared op. The results mean nothing if the scope fails. */
expanders::Results buildOp(const Node& node);

}  // namespace ingot::json
