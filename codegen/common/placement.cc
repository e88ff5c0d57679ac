/*!
 * \file placement.cc
 * \brief Emits each value in the outermost loop where what it depends on is known.
 */
#include "codegen/common/placement.h"

namespace ingot::codegen {

using namespace mlir;

void Placement::open(unsigned absorbs) {
  Scope& scope = scopes_.emplace_back();
  scope.block = b_.getInsertionBlock();
  scope.absorbs = absorbs;
}

const Lanes* Placement::lanes() const {
  for (const Scope& scope : llvm::reverse(scopes_)) {
    if (scope.lanes) return &*scope.lanes;
  }
  return nullptr;
}

Value Placement::live(unsigned level) const {
  Value all;
  for (unsigned outer = 0; outer <= level; ++outer) all = b_.both(all, scopes_[outer].live);
  return all;
}

Placed Placement::emitAt(unsigned level, function_ref<Value()> emit) {
  for (unsigned inner = level + 1; inner < scopes_.size(); ++inner) {
    if (scopes_[inner].absorbs <= level) level = inner;
  }
  OpBuilder::InsertionGuard guard(b_);
  Block* block = scopes_[level].block;
  if (Block* current = b_.getInsertionBlock(); current != block) {
    b_.setInsertionPoint(block->findAncestorOpInBlock(*current->getParentOp()));
  }
  return {emit(), level};
}

Placed Placement::splat(Placed value) {
  if (lanesOf(value.value) != 0) return value;
  int64_t width = lanes()->width;
  return memoize(&Scope::splats, std::pair(value.value, width),
                 [&] { return emitAt(value.level, [&] { return b_.splat(value.value, width); }); });
}

}  // namespace ingot::codegen
