/*!
 * \file scatter_ops.cc
 * \brief ONNX's ops that write or count at the positions that indices give.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"
#include "expanders/positions.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

std::optional<Combiner> reductionOf(const Node& node) {
  StringRef name = node.options.text("reduction", "none");
  node.scope.require(llvm::is_contained({"none", "add", "mul", "max", "min"}, name),
                     "there is no reduction '{0}'", name);
  return gk::symbolizeCombiner(name == "add" ? "sum" : name == "mul" ? "prod" : name);
}

Tensor scatterInto(const Node& node, int64_t axes, const Tensor& positions) {
  Tensor safe = node.isTaken ? where(Tensor(node.scope, node.isTaken), positions, 0) : positions;
  return scatterAt(reductionOf(node), node[0], axes, safe, node[2]);
}

Results scatterElements(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", 0));
  return scatterInto(node, x.rank(), positionsAlong(x, fromFront(node[1], x.extent(axis)), axis));
}

Results scatterTuples(const Node& node) {
  Tensor x = node[0];
  int64_t depth = std::min(node[1].extent(-1).asConstant().value_or(0), x.rank());
  Tensor tuples = asInt64(conform(node[1], resized(node[1], -1, depth), "the indices"));
  auto [positions, axes] = selectRows(
      x, where(tuples < 0, tuples + vectorOf(node.scope, extentsBefore(x, depth)), tuples));
  return scatterInto(node, axes, positions);
}

Results columnsToImage(const Node& node) {
  Scope& scope = node.scope;
  Shape image = node.sizes(1);
  Shape block = node.sizes(2);
  if (!requireRank(node[0], 3, "input 0") ||
      !scope.require(!image.empty() && image.size() == block.size(),
                     "needs as many extents for the block as for the image"))
    return {};
  Expr channels = floorDiv(node[0].extent(1), gk::product(block));
  Tensor zeros = scope.fill(0, node[0].element(), joined(image, node[0].extent(0) * channels));
  llvm::SmallVector<Sliding> slidings = slidingsOf(node.options, zeros, 0, block);
  Shape grid = block;
  for (const Sliding& sliding : slidings) grid.push_back(sliding.count);
  if (!scope.requireValid(grid)) return {};
  Position position(scope);
  for (const Sliding& sliding : slidings) {
    Tensor start = scope.iota(grid, std::ssize(block) + sliding.axis) * sliding.step -
                   scope.size(sliding.head);
    position.descend(start + scope.iota(grid, sliding.axis) * sliding.dilation,
                     image[sliding.axis]);
  }
  Tensor columns = moveAxis(reshape(node[0], joined(zeros.extent(-1), grid)), 0, -1);
  Tensor sums =
      scatterAt(Combiner::Sum, zeros, std::ssize(image), where(position.isValid, position.flat, 0),
                where(insertAxis(position.isValid, -1), columns, 0));
  return reshape(moveAxis(sums, -1, 0), joined({node[0].extent(0), channels}, image));
}

}  // namespace

Family scatterOps() {
  return {
      {"Scatter", scatterElements, "axis"},
      {"ScatterElements", scatterElements, "axis reduction"},
      {"ScatterND", scatterTuples, "reduction"},
      {"Col2Im", columnsToImage, "dilations pads strides"},
  };
}

}  // namespace ingot::onnx
