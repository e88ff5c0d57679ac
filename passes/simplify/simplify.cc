/*!
 * \file simplify.cc
 * \brief The pass `gk-simplify`: applies the rules and shares equal ops, from first op to last.
 */
#include "dialects/routines.h"
#include "passes/simplify/passes.h"
#include "passes/simplify/rules.h"

namespace ingot::passes {

#define GEN_PASS_DEF_SIMPLIFYPASS
#include "passes/simplify/passes.h.inc"

namespace {

using namespace mlir;
using namespace simplify;

/*! \brief Makes ops equal that compute the same from the same operands. */
struct SameComputation : llvm::DenseMapInfo<Operation*> {
  static unsigned getHashValue(Operation* op) {
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation* a, Operation* b) {
    auto isMarker = [](Operation* op) { return op == getEmptyKey() || op == getTombstoneKey(); };
    if (isMarker(a) || isMarker(b)) return a == b;
    return OperationEquivalence::isEquivalentTo(a, b, OperationEquivalence::IgnoreLocations);
  }
};

bool isRewritable(Operation* op) {
  return isa_and_present<gk::GKDialect>(op->getDialect()) && !isa<gk::CopyOp, gk::KernelOp>(op) &&
         !gk::isBarrier(op);
}

Value applyRules(Operation* op) {
  if (isa<gk::CompositeOp>(op)) return {};
  Rewriter rewriter(op);
  if (Value result = simplifyDegenerate(op, rewriter)) return result;
  if (auto view = dyn_cast<gk::ViewOp>(op)) return simplifyView(view, rewriter);
  gk::ElementwiseOp computation = asComputation(op);
  if (!computation) return {};
  for (auto rule : {foldConstants, simplifyArithmetic, sinkBroadcasts}) {
    if (Value result = rule(computation, rewriter)) return result;
  }
  return {};
}

/*!
 * \brief Simplifies each op once its operands are final.
 *
 * A rule inserts its ops where the replaced one stood, so the sweep comes to them next. It needs
 * neither recursion nor a work list, and no op in the table ever changes.
 */
void sweep(Block& block) {
  llvm::DenseSet<Operation*, SameComputation> known;
  auto replaced = [&](Operation* op) {
    if (Value result = applyRules(op)) {
      replace(op, result);
      return true;
    }
    auto [earlier, isNew] = known.insert(op);
    if (!isNew) replace(op, (*earlier)->getResults());
    return !isNew;
  };
  for (Operation* op = &block.front(); op;) {
    Operation* previous = op->getPrevNode();
    // The body of a loop may never have run.
    if (gk::isRoutine(op, gk::Routine::Repeat)) known.clear();
    if (isRewritable(op) && replaced(op)) {
      op = previous ? previous->getNextNode() : &block.front();
    } else {
      op = op->getNextNode();
    }
  }
  eraseDeadOps(block);
}

struct SimplifyPass : passes::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    for (Block& block : getOperation()) {
      sweep(block);
      if (sinkTransposes(block)) sweep(block);
    }
  }
};

}  // namespace
}  // namespace ingot::passes
