/*!
 * \file borders.cc
 * \brief Recognises padding: concatenations of one operand with borders of one constant.
 */
#include "dialects/kernel/borders.h"

namespace ingot::gk {

std::optional<Borders> findBorders(const Space& space, const Node& node, uint64_t fixed) {
  auto constantOf = [&](NodeId id) -> mlir::Attribute {
    const Node& part = space.nodes[id];
    return part.kind == Node::Kind::kConstant ? part.value.getDefiningOp<ConstantOp>().getValue()
                                              : nullptr;
  };
  auto isData = [&](NodeId id) { return !constantOf(id); };
  auto moves = [&](const Expr& position) { return (space.dimsOf(position) & fixed) != 0; };
  std::optional<Borders> found;
  for (const Node* next = &node; next->kind == Node::Kind::kConcat;
       next = &space.nodes[found->inside]) {
    if (llvm::count_if(next->operands, isData) != 1 || llvm::any_of(next->positions, moves)) break;
    size_t part = llvm::find_if(next->operands, isData) - next->operands.begin();
    NodeId filler = found ? found->filler : next->operands[part == 0 ? 1 : 0];
    auto differs = [&](NodeId id) { return !isData(id) && constantOf(id) != constantOf(filler); };
    if (llvm::any_of(next->operands, differs)) break;
    if (!found) found = Borders{.filler = filler};
    found->inside = next->operands[part];
    llvm::append_range(found->bounds, llvm::ArrayRef(next->positions).take_front(part));
    if (part < next->positions.size()) found->bounds.push_back(-1 - next->positions[part]);
  }
  return found;
}

}  // namespace ingot::gk
