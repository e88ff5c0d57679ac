/*!
 * \file transpose_skeleton.cc
 * \brief Elementwise work whose operands are contiguous along another dimension than its results.
 *
 * A task turns a tile of each such operand into scratch, as stored, and then runs the body along
 * the rows of the results.
 */
#include "codegen/common/elements.h"
#include "codegen/cpu/loops.h"
#include "codegen/cpu/stores.h"
#include "codegen/cpu/tile.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;

constexpr int64_t kTileBytes = int64_t{128} << 10;
constexpr int64_t kMaxTileLength = 512;
constexpr int64_t kMinTileLength = 64;

/*! \brief The length that cuts an extent into equal tiles of at most about `most`. */
int64_t tileLength(const Expr& extent, int64_t most, int64_t multiple) {
  int64_t known = std::max<int64_t>(extent.asConstant().value_or(most), 1);
  int64_t even = llvm::divideCeilSigned(known, llvm::divideCeilSigned(known, most));
  return llvm::divideCeilSigned(even, multiple) * multiple;
}

}  // namespace

void emitTranspose(Nest& nest) {
  const gk::Space& space = nest.space;
  Ir& b = nest.b;
  gk::Transposition turned = findTransposition(space).value_or(gk::Transposition());
  unsigned inner = space.dims.size() - 1;
  SmallVector<unsigned> others = space.allDims();
  llvm::erase_if(others, [&](unsigned dim) { return dim == inner || dim == turned.across; });

  int64_t bytes = 0;
  for (gk::NodeId id : turned.loads) bytes += gk::bytesOf(space.nodes[id].element());
  const Expr& width = space.dims[inner].extent;
  const Expr& height = space.dims[turned.across].extent;
  int64_t tileWidth = tileLength(width, kMaxTileLength, std::max<int64_t>(nest.schedule.lanes, 16));
  int64_t tileHeight =
      tileLength(height, std::max(kTileBytes / (tileWidth * bytes), kMinTileLength), 16);
  Expr across = ceilDiv(height, tileHeight);
  Expr along = ceilDiv(width, tileWidth);
  Expr tiles = space.countOver(others) * across * along;
  Expr area = gk::max(gk::min(width, tileWidth) * gk::min(height, tileHeight), 1);
  Expr perTask = gk::max(floorDiv(nest.schedule.grain, area), 1);

  nest.phase(ceilDiv(tiles, perTask), [&](Task& task) {
    Evaluator& eval = task.eval;
    Stores stores(task, /*mayStream=*/true);
    Span span = piecesOf(task, {task.begin, task.end}, perTask, tiles);
    b.loop(span.begin, span.end, 1, [&](Value position) {
      auto scope = eval.enter();
      Span columns = pieceOf(task, b.rem(position, eval.index(along)), tileWidth, width);
      Value rest = b.div(position, eval.index(along));
      Span rows = pieceOf(task, b.rem(rest, eval.index(across)), tileHeight, height);
      eval.bindAll(others, b.div(rest, eval.index(across)));

      SmallVector<Matrix> copies;
      for (gk::NodeId id : turned.loads) {
        const gk::Node& node = space.nodes[id];
        auto corner = eval.enter();
        eval.bind(inner, columns.begin);
        eval.bind(turned.across, rows.begin);
        Expr stride = analyzeLanes(space, node.offset, inner).value_or(gk::LaneAccess()).stride;
        Matrix source{eval.source(node).at(b, eval.index(node.offset)), eval.index(stride)};
        // An odd number of cache lines to a row spreads a column over all sets of the cache.
        int64_t perLine = 64 / gk::bytesOf(node.element());
        int64_t pitch = tileWidth <= perLine
                            ? tileWidth
                            : (llvm::divideCeilSigned(tileWidth, perLine) | 1) * perLine;
        copies.push_back({task.scratch(source.start.element, tileHeight * pitch), b.index(pitch)});
        transposeTile(b, source, b.sub(columns.end, columns.begin), b.sub(rows.end, rows.begin),
                      copies.back());
      }

      forPositions(task, turned.across, rows, [&] {
        Value row = b.sub(eval.index(space.variable(turned.across)), rows.begin);
        forVectors(task, {.dim = inner, .alignStores = stores.needsAligning()}, columns, [&] {
          Value column = b.sub(eval.index(space.variable(inner)), columns.begin);
          for (auto [id, copy] : llvm::zip(turned.loads, copies)) {
            Value stored = copy.at(b, row, column).load(b, task.schedule.lanes);
            eval.define(id, decode(b, stored, space.nodes[id].element()));
          }
          stores.emitVector();
        });
      });
    });
  });
}

}  // namespace ingot::codegen::cpu
