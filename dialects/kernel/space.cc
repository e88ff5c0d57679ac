/*!
 * \file space.cc
 * \brief Chooses the loops of a fused body, and decides whether it can be one kernel.
 */
#include "dialects/kernel/space.h"

#include "dialects/index_map.h"
#include "dialects/kernel/access.h"
#include "dialects/kernel/attention.h"
#include "dialects/kernel/sweeps.h"
#include "dialects/kernel/tracer.h"
#include "dialects/kernel/transposition.h"
#include "dialects/routines.h"

namespace ingot::gk {
namespace {

using namespace mlir;
using Dims = SmallVector<Dim, 4>;
using OpSet = SmallPtrSet<Operation*, 4>;

constexpr size_t kMaxDims = 48;
constexpr size_t kMaxSpaces = 4;
// Each padded dynamic axis doubles the terms of a size, and of every offset with it.
constexpr size_t kMaxSizeTerms = 16;

constexpr const char* kAnotherOrder =
    "a result of the reduction, product or scan is read in another order";
constexpr const char* kColumnsComeLast =
    "the reductions run over different axes, and one needs the other's result";

llvm::Error refuse(const char* reason) { return llvm::createStringError(reason); }

SmallVector<Operation*> findAnchors(const Body& body) {
  SmallVector<Operation*> anchors;
  DenseSet<Operation*> seen;
  for (SmallVector<Value> pending = body.stored; !pending.empty();) {
    Operation* op = pending.pop_back_val().getDefiningOp();
    if (!op || !body.contains(op) || !seen.insert(op).second) continue;
    if (isAnchor(op)) anchors.push_back(op);
    llvm::append_range(pending, op->getOperands());
  }
  return anchors;
}

Dims dimsOfAnchor(Operation* op) {
  Shape shape = shapeOf(op->getOperand(0));
  if (isa<MatMulOp>(op)) {
    return {{shape[0]}, {shape[1]}, {shapeOf(op->getOperand(1))[2]}, {shape[2], true}};
  }
  if (isa<ScatterOp>(op)) return {{shape[0]}, {shape[1]}, {shapeOf(op->getOperand(1))[0], true}};
  if (auto scan = dyn_cast<ScanOp>(op)) {
    Shape parts = collapseAround(shape, scan.getAxis(), scan.getAxis() + 1);
    return {{parts[0]}, {parts[1]}, {parts[2]}};
  }
  Dims dims;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    if (extent == 1) continue;
    bool reduced = llvm::is_contained(cast<ReduceOp>(op).getAxes(), static_cast<int64_t>(axis));
    if (dims.empty() || dims.back().reduced != reduced) dims.push_back({1, reduced});
    dims.back().extent = dims.back().extent * extent;
  }
  return dims;
}

/*! \brief Whether one reduces along the rows of a matrix, and the other across them. */
bool areCrossed(const Dims& a, const Dims& b) {
  auto opposite = [](const Dim& x, const Dim& y) {
    return x.extent == y.extent && x.extent != 0 && x.reduced != y.reduced;
  };
  return a.size() == 2 && llvm::equal(a, b, opposite);
}

/*! \brief The loops that all anchors share, and those of them that run across the rows. */
llvm::Expected<Dims> dimsOfAnchors(ArrayRef<Operation*> anchors, OpSet& cross) {
  Dims dims = dimsOfAnchor(anchors.front());
  bool mixed = false;
  for (Operation* other : anchors.drop_front()) {
    if (!isa<ReduceOp>(other) || !isa<ReduceOp>(anchors.front())) {
      return refuse("a matrix product, scan or scatter needs a kernel's loops to itself");
    }
    auto same = [](const Dim& a, const Dim& b) {
      return a.extent == b.extent && a.reduced == b.reduced;
    };
    Dims own = dimsOfAnchor(other);
    if (llvm::equal(dims, own, same)) continue;
    if (!areCrossed(dims, own)) return refuse("the reductions run over different axes");
    mixed = true;
  }
  if (!mixed) return dims;
  for (Operation* op : anchors) {
    if (dimsOfAnchor(op).front().reduced) cross.insert(op);
  }
  return Dims{{dims[0].extent, false}, {dims[1].extent, true}};
}

/*! \brief Cuts each dimension that some offset divides at one of its factors. */
bool cutDims(Space& space, int64_t shortestRow) {
  std::map<unsigned, Expr, std::greater<>> cuts;
  auto inspect = [&](const AtomData& atom) {
    if (atom.kind != AtomData::Kind::kFloorDiv && atom.kind != AtomData::Kind::kMod) return;
    for (const Term& term : atom.lhs.terms()) {
      for (const Atom& factor : term.factors) {
        if (factor->kind != AtomData::Kind::kIndex || factor->id >= kDataIndex) continue;
        Term scale{std::abs(term.coefficient), term.factors};
        llvm::erase(scale.factors, factor);
        std::optional<Expr> inner = exactDiv(atom.rhs, Expr(scale));
        bool isRow = factor->id + 1 == space.dims.size();
        if (inner && isRow && inner->asConstant().value_or(INT64_MAX) < shortestRow) continue;
        if (inner && *inner != 1 && *inner != factor->rhs && factor->rhs != 0 &&
            exactDiv(factor->rhs, *inner)) {
          cuts.emplace(factor->id, *inner);
        }
      }
    }
  };
  for (const Node& node : space.nodes) {
    if (node.kind == Node::Kind::kLoad || node.kind == Node::Kind::kAnchor) {
      node.offset.walk(inspect);
    }
    for (const Expr& position : node.positions) position.walk(inspect);
  }
  if (space.dims.size() + cuts.size() > kMaxDims) return false;
  for (const auto& [dim, inner] : cuts) {
    Dim outer{floorDiv(space.dims[dim].extent, inner), space.dims[dim].reduced};
    space.dims[dim].extent = inner;
    space.dims.insert(space.dims.begin() + dim, outer);
  }
  return !cuts.empty();
}

/*! \brief Traces the stores of a space, whose dimensions it may cut if `flexible`. */
llvm::Error traceStores(const Body& body, Space& space, bool flexible, int64_t shortestRow = 0) {
  do {
    space.nodes.clear();
    space.anchors.clear();
    Tracer tracer(body, space);
    auto trace = [&](Store& store, const Expr& offset) {
      store.offset = offset;
      store.parts = {tracer.trace(store.value, store.offset)};
      if (isComplex(elementOf(store.value))) {
        store.parts.push_back(tracer.trace(store.value, store.offset, 1));
      }
    };
    Expr kept = space.offsetOver(space.dimsThatAre(false));
    Expr whole = flexible && space.reducedDims() != 0 ? space.offsetOver(space.allDims()) : kept;
    for (Store& store : space.stores) trace(store, store.perRow ? kept : whole);
    for (Store& store : space.crossStores) trace(store, space.offsetOver(space.dimsThatAre(true)));
    if (tracer.overflowed()) return refuse("the kernel would grow too large");
  } while (flexible && cutDims(space, shortestRow));
  return llvm::Error::success();
}

/*! \brief Instructions for each element, roughly, with 16 lanes and a gather for each irregular
 * load. */
double costOfElement(const Space& space) {
  constexpr double kLanes = 16;
  constexpr double kRowInstructions = 16;
  constexpr double kGatherInstructions = 64;
  constexpr double kPermuteInstructions = 8;
  unsigned inner = space.dims.size() - 1;
  double total = kRowInstructions;
  for (const Node& node : space.nodes) {
    if (node.variesAlong(inner)) total += static_cast<double>(instructionsOf(node));
    if (node.kind == Node::Kind::kLoad && !analyzeLanes(space, node.offset, inner))
      total += findWindow(space, node, inner, 16) ? kPermuteInstructions : kGatherInstructions;
  }
  return total / std::min(kLanes, static_cast<double>(
                                      space.dims[inner].extent.asConstant().value_or(INT64_MAX)));
}

/*! \brief Lets a vector span several very short rows, if gathers cost less than its idle lanes. */
void joinShortRows(const Body& body, Space& space) {
  constexpr int64_t kShortRow = 8;
  if (!space.anchors.empty() || space.dims.size() == 1 ||
      space.dims.back().extent.asConstant().value_or(INT64_MAX) >= kShortRow ||
      findTransposition(space)) {
    return;
  }
  Space joined{.dims = {{space.countOver(space.allDims())}}, .stores = space.stores};
  if (llvm::errorToBool(traceStores(body, joined, true, 2 * kShortRow))) return;
  if (costOfElement(joined) < costOfElement(space)) space = std::move(joined);
}

/*! \brief Moves the reductions across the rows to their own list, if they can wait for the last
 * row. */
llvm::Error separateCrossAnchors(Space& space, const OpSet& cross) {
  auto isCross = [&](NodeId id) { return cross.contains(space.nodes[id].value.getDefiningOp()); };
  SmallVector<NodeId> terms;
  for (NodeId id : space.anchors) terms.push_back(space.nodes[id].operands.front());
  SmallVector<NodeId> results;
  for (const Store& store : space.crossStores) results.append(store.parts);
  llvm::BitVector inSweeps = neededNodes(space, terms);
  llvm::BitVector atEnd = neededNodes(space, results);
  Expr own = space.offsetOver(space.dimsThatAre(true));
  for (NodeId id : space.anchors) {
    if (isCross(id) ? inSweeps[id] : atEnd[id]) return refuse(kColumnsComeLast);
    if (!isCross(id)) continue;
    if (space.nodes[id].offset != own || space.nodes[id].guard != 1) return refuse(kAnotherOrder);
    space.crossAnchors.push_back(id);
  }
  llvm::erase_if(space.anchors, isCross);
  return space.crossAnchors.empty() ? refuse("no result needs the anchor") : llvm::Error::success();
}

llvm::Error checkAnchors(const Space& space) {
  if (space.countOver(space.dimsThatAre(false)) == 0) return llvm::Error::success();
  Expr own = space.offsetOver(space.dimsThatAre(false));
  for (NodeId id : ArrayRef(space.anchors).take_front(space.attends ? 1 : SIZE_MAX)) {
    if (space.nodes[id].offset != own || space.nodes[id].guard != 1) {
      return refuse(kAnotherOrder);
    }
  }
  if (isa_and_present<ScatterOp>(space.anchorOp()) &&
      (space.stores.size() != 1 || space.stores[0].value != space.anchorOp()->getResult(0))) {
    return refuse("a scatter is summed in its own buffer");
  }
  return llvm::Error::success();
}

}  // namespace

SmallVector<unsigned> Space::allDims() const {
  return llvm::to_vector(llvm::seq<unsigned>(dims.size()));
}

SmallVector<unsigned> Space::dimsThatAre(bool reduced) const {
  SmallVector<unsigned> some = allDims();
  llvm::erase_if(some, [&](unsigned dim) { return dims[dim].reduced != reduced; });
  return some;
}

Expr Space::countOver(ArrayRef<unsigned> some) const {
  Expr count = 1;
  for (unsigned dim : some) count = count * dims[dim].extent;
  return count;
}

Expr Space::offsetOver(ArrayRef<unsigned> some) const {
  Expr offset;
  for (unsigned dim : some) offset = offset * dims[dim].extent + variable(dim);
  return offset;
}

uint64_t Space::dimsOf(const Expr& expr) const {
  uint64_t mask = 0;
  expr.walk([&](const AtomData& atom) {
    if (atom.kind != AtomData::Kind::kIndex) return;
    mask |= atom.id >= kDataIndex ? nodes[atom.id - kDataIndex].dims : uint64_t{1} << atom.id;
  });
  return mask;
}

uint64_t Space::reducedDims() const {
  uint64_t mask = 0;
  for (unsigned dim : dimsThatAre(true)) mask |= uint64_t{1} << dim;
  return mask;
}

Operation* Space::anchorOp() const {
  return anchors.empty() ? nullptr : nodes[anchors.front()].value.getDefiningOp();
}

Body Body::of(KernelOp kernel) {
  return {llvm::to_vector(kernel.getStoredValues()), [](Operation*) { return true; }};
}

llvm::Expected<SmallVector<Space, 1>> buildSpaces(const Body& body) {
  SmallVector<Space, 1> spaces;
  if (!body.stored.empty() && isOpaque(Value(body.stored.front()).getParentBlock()->getParentOp()))
    return spaces;
  SmallVector<Operation*> anchors = findAnchors(body);
  bool attends = llvm::any_of(anchors, llvm::IsaPred<AttendOp>);
  bool reduces = !anchors.empty() && isa<ReduceOp>(anchors.front());
  OpSet cross;
  if (!anchors.empty()) {
    llvm::Expected<Dims> dims =
        attends ? attention::dimsOf(anchors) : dimsOfAnchors(anchors, cross);
    if (!dims) return dims.takeError();
    spaces.push_back({.dims = std::move(*dims), .attends = attends});
  }

  for (auto [result, value] : llvm::enumerate(body.stored)) {
    Expr count = elementCount(value);
    if (body.maxNodes != SIZE_MAX && count.terms().size() > kMaxSizeTerms) {
      return refuse("the sizes are too intricate to fuse over");
    }
    auto isCross = [&](Operation* op) { return cross.contains(op); };
    if (!cross.empty() && llvm::any_of(findAnchors({{value}, body.contains}), isCross)) {
      if (count != spaces[0].dims[1].extent) return refuse(kColumnsComeLast);
      spaces[0].crossStores.push_back({.result = static_cast<unsigned>(result), .value = value});
      continue;
    }
    auto keeps = [&](const Space& space) {
      return space.countOver(space.dimsThatAre(false)) == count;
    };
    Space* home = llvm::find_if(spaces, keeps);
    bool perRow = reduces && home == spaces.begin();
    if (reduces && !perRow && spaces[0].countOver(spaces[0].allDims()) == count) {
      home = spaces.begin();
    } else if (home == spaces.end()) {
      if (spaces.size() == kMaxSpaces) return refuse("the results have too many different sizes");
      home = &spaces.emplace_back(Space{.dims = {{count}}});
    }
    if (home != spaces.begin() && !anchors.empty() &&
        !findAnchors({{value}, body.contains}).empty()) {
      return refuse("a result has another size than the reduction, product or scan that it needs");
    }
    home->stores.push_back(
        {.result = static_cast<unsigned>(result), .value = value, .perRow = perRow});
  }

  for (Space& space : spaces) {
    bool flexible = anchors.empty() || reduces || &space != spaces.begin();
    if (llvm::Error error = traceStores(body, space, flexible)) return error;
    if (!space.crossStores.empty()) {
      if (llvm::Error error = separateCrossAnchors(space, cross)) return error;
    }
    if (space.attends) {
      if (llvm::Error error = attention::arrangeAnchors(space)) return error;
    }
    if (llvm::Error error = checkAnchors(space)) return error;
    joinShortRows(body, space);
  }
  // An anchor can vanish, as under a slice of a concatenation, and its loops would then be wrong.
  if (!anchors.empty() && spaces[0].anchors.empty()) return refuse("no result needs the anchor");
  return spaces;
}

bool canOverwrite(ArrayRef<Space> spaces, unsigned result, Value operand) {
  for (const Space& space : spaces) {
    const Store* store = nullptr;
    for (const Store& own : llvm::concat<const Store>(space.stores, space.crossStores)) {
      if (own.result == result) store = &own;
    }
    bool inStep = store && !isa_and_present<ScatterOp>(space.anchorOp());
    for (const Node& node : space.nodes) {
      if (node.kind != Node::Kind::kLoad || node.value != operand) continue;
      if (!inStep || node.offset != store->offset) return false;
    }
  }
  return true;
}

}  // namespace ingot::gk
