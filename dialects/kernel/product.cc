/*!
 * \file product.cc
 * \brief How a CPU tiles a matrix product, and where it finds the factors.
 */
#include "dialects/kernel/product.h"

#include <set>

#include "dialects/kernel/borders.h"

namespace ingot::gk {
namespace {

using namespace mlir;
using namespace product_dims;
using Kind = Node::Kind;

// Variables that no space has: the two parts of the columns, and of the depth.
enum : unsigned { kPanel = kDataIndex - 4, kInPanel, kRun, kInRun };
// Finding a run's address takes as long as this many steps of the depth.
constexpr int64_t kShortestRun = 8;
// These bound the sums that are kept from one block of the depth to the next.
constexpr int64_t kMostBlockRows = 256;
constexpr int64_t kMostGroupColumns = 512;

Expr substitute(const Expr& expr, unsigned dim, const Expr& value) {
  return expr.replace([&](const AtomData& atom) {
    return atom.kind == AtomData::Kind::kIndex && atom.id == dim ? std::optional(value)
                                                                 : std::nullopt;
  });
}

bool mentions(const Expr& expr, unsigned first, unsigned last = 0) {
  bool found = false;
  expr.walk([&](const AtomData& atom) {
    found |=
        atom.kind == AtomData::Kind::kIndex && atom.id >= first && atom.id <= std::max(first, last);
  });
  return found;
}

/*! \brief The node that a 16-bit float was widened from, or else the same. */
NodeId beforeWidening(const Space& space, NodeId id) {
  const Node& node = space.nodes[id];
  if (node.kind != Kind::kCompute || !node.value.getDefiningOp<CastOp>() || !node.element().isF32())
    return id;
  Type from = space.nodes[node.operands.front()].element();
  return from.isF16() || from.isBF16() ? node.operands.front() : id;
}

bool isPlainLoad(const Node& node) {
  return node.kind == Kind::kLoad && !isComplex(elementOf(node.value)) &&
         !mentions(node.offset, kDataIndex, UINT_MAX);
}

/*! \brief The offset with the columns cut into panels, less the position in the panel. */
Expr startOfPanel(const Space& space, const Expr& offset, unsigned columnDim, int64_t columns) {
  Expr within = Expr::index(kInPanel, columns);
  Expr panel = Expr::index(kPanel, ceilDiv(space.dims[columnDim].extent, columns));
  return substitute(offset, columnDim, panel * columns + within) - within;
}

}  // namespace

RegisterTile::RegisterTile(const Expr& columns, Type element, const Target& target)
    : lanes(target.vectorBytes / std::max<int64_t>(bytesOf(element), 4)) {
  // A narrow tile loads more for each multiply-add, and a low one reads its panel more often. By
  // the number of its vectors:
  static constexpr std::array kSlowness = {0.0, 1.8, 1.15, 1.0, 1.06};
  // Each row needs a general register for its address.
  constexpr int64_t kMostRows = 8;
  int64_t widest = target.vectorRegisters / 8;
  int64_t needed = llvm::divideCeilSigned(columns.asConstant().value_or(1 << 20), lanes);
  auto cost = [&](int64_t count) {
    return static_cast<double>(llvm::divideCeilSigned(needed, count) * count) * kSlowness[count];
  };
  vectors = widest;
  for (int64_t fewer = widest - 1; fewer > 0; --fewer) {
    if (cost(fewer) < cost(vectors)) vectors = fewer;
  }
  rows = std::min((target.vectorRegisters - vectors - 1) / vectors, kMostRows);
}

std::optional<PanelsInPlace> findPanels(const Space& space, NodeId factor, unsigned columnDim,
                                        unsigned depthDim, int64_t columns) {
  NodeId id = beforeWidening(space, factor);
  const Node& load = space.nodes[id];
  if (!isPlainLoad(load) || load.guard != 1) return std::nullopt;
  Expr start = startOfPanel(space, load.offset, columnDim, columns);
  Expr first = substitute(start, depthDim, 0);
  std::optional<Expr> stride = space.dims[depthDim].extent == 1 ? Expr(columns)
                               : start == first ? Expr(0)
                                                : exactDiv(start - first, space.variable(depthDim));
  if (mentions(start, kInPanel) || !stride || !stride->isInvariant()) return std::nullopt;
  return PanelsInPlace{
      id, *stride, *stride == columns && isWithin(start + columns - 1, elementCount(load.value))};
}

std::optional<RunsInPlace> findRuns(const Space& space, NodeId factor, unsigned depthDim,
                                    Type element) {
  RunsInPlace runs;
  runs.load = beforeWidening(space, factor);
  if (std::optional<Borders> borders = findBorders(space, space.nodes[runs.load])) {
    auto filler = space.nodes[borders->filler].value.getDefiningOp<ConstantOp>();
    if (filler.getValue() != Builder(filler).getZeroAttr(elementOf(filler))) return std::nullopt;
    runs = {.load = beforeWidening(space, borders->inside), .bounds = borders->bounds};
  }
  const Node& load = space.nodes[runs.load];
  const Expr& depth = space.dims[depthDim].extent;
  if (!isPlainLoad(load) || load.element() != element || depth == 0) return std::nullopt;
  if (load.guard != 1) runs.bounds.push_back(load.guard - 1);

  std::set<int64_t, std::greater<>> divisors;
  for (const Expr& expr : llvm::concat<const Expr>(ArrayRef(load.offset), runs.bounds)) {
    if (mentions(expr, kDataIndex, UINT_MAX)) return std::nullopt;
    expr.walk([&](const AtomData& atom) {
      bool divides = atom.kind == AtomData::Kind::kFloorDiv || atom.kind == AtomData::Kind::kMod;
      if (divides && mentions(atom.lhs, depthDim) &&
          atom.rhs.asConstant().value_or(0) >= kShortestRun)
        divisors.insert(atom.rhs.constantPart());
    });
  }
  SmallVector<Expr> lengths(divisors.begin(), divisors.end());
  if (runs.bounds.empty() || depth.asConstant()) lengths.insert(lengths.begin(), depth);
  for (const Expr& length : lengths) {
    std::optional<Expr> count = exactDiv(depth, length);
    if (!count) continue;
    Expr within = Expr::index(kInRun, length);
    auto varies = [&](const Expr& expr, const Expr& expected) {
      return mentions(
          substitute(expr, depthDim, Expr::index(kRun, *count) * length + within) - expected,
          kInRun);
    };
    if (varies(load.offset, within) ||
        llvm::any_of(runs.bounds, [&](const Expr& x) { return varies(x, 0); }))
      continue;
    runs.length = length;
    return runs;
  }
  return std::nullopt;
}

ProductTiling::ProductTiling(const Space& space, const Target& target)
    : tile(space.dims[kColumn].extent, space.nodes[space.anchors.front()].element(), target),
      panels(ceilDiv(space.dims[kColumn].extent, tile.columns())) {
  const Node& product = space.nodes[space.anchors.front()];
  const Expr& depth = space.dims[kDepth].extent;
  Type element = product.element();
  right = findPanels(space, product.operands[1], kColumn, kDepth, tile.columns());
  if (!isFloat(element) || bytesOf(element) > 2)
    left = findRuns(space, product.operands[0], kDepth, element);

  // A panel's block and the next one, which is on its way, share the core's cache with the left
  // factor's block. A right factor that must be packed first is better shared among more rows.
  bool isPacked = right && right->isPacked;
  int64_t size = std::max<int64_t>(bytesOf(element), 4);
  int64_t deepest = std::clamp<int64_t>(target.coreCacheBytes * 3 / 16 / (tile.columns() * size),
                                        128, 3072 / size);
  if (!isPacked) deepest /= 2;
  if (left && left->length != depth && left->length.constantPart() > deepest) {
    // A run that is too long for a block is cut into equal ones.
    int64_t length = left->length.constantPart();
    int64_t shorter = std::min(length, deepest);
    while (length % shorter != 0) --shorter;
    left->length = shorter;
    if (shorter < kShortestRun) left.reset();
  }
  int64_t unit = left && left->length != depth ? left->length.constantPart() : 16;
  int64_t units =
      llvm::divideCeilSigned(std::max<int64_t>(depth.asConstant().value_or(deepest), 1), unit);
  int64_t blocks = llvm::divideCeilSigned(units, std::max<int64_t>(deepest / unit, 1));
  blockDepth = llvm::divideCeilSigned(units, blocks) * unit;

  int64_t fitting = target.coreCacheBytes * 3 / 8 / (blockDepth * size);
  mostRows =
      std::clamp<int64_t>(fitting, tile.rows, kMostBlockRows) / tile.rows * tile.rows + tile.rows;
  const Expr& rows = space.dims[kRow].extent;
  rowBlocks = ceilDiv(rows, mostRows);
  blockRows = ceilDiv(ceilDiv(rows, max(rowBlocks, 1)), tile.rows) * tile.rows;
  mostRows = blockRows.asConstant().value_or(mostRows);
  mostPanels =
      std::min(panels.asConstant().value_or(INT64_MAX), kMostGroupColumns / tile.columns());
}

}  // namespace ingot::gk
