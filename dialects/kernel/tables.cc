/*!
 * \file tables.cc
 * \brief Values that repeat with a short period.
 */
#include "dialects/kernel/tables.h"

#include "dialects/kernel/sweeps.h"

namespace ingot::gk {

llvm::SmallVector<Table> findTables(const Space& space) {
  // Every thread fills its own tables, and they should leave it some first-level cache.
  constexpr int64_t kMaxEntries = 4096;

  auto dimOf = [&](NodeId id) { return llvm::countr_zero(space.nodes[id].dims); };
  auto fits = [&](NodeId id) {
    const Node& node = space.nodes[id];
    return space.dims.size() > 1 && node.kind == Node::Kind::kCompute &&
           llvm::has_single_bit(node.dims) &&
           space.dims[dimOf(id)].extent.asConstant().value_or(INT64_MAX) <= kMaxEntries;
  };
  llvm::SmallVector<Table> tables;
  llvm::BitVector needed = neededByStores(space, fits);
  for (NodeId id : needed.set_bits()) {
    if (fits(id)) tables.push_back({id, static_cast<unsigned>(dimOf(id))});
  }
  return tables;
}

}  // namespace ingot::gk
