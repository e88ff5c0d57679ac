/*!
 * \file shape_ops.cc
 * \brief ONNX's constants, and its ops that read shapes or rearrange whole tensors.
 */
#include <cmath>
#include <numeric>

#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"
#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Results constant(const Node& node) {
  if (node.tensor) return node.weights.read(node.scope, *node.tensor);
  mlir::DictionaryAttr attributes = node.options.attributes();
  if (attributes.size() != 1) return node.scope.fail("needs exactly one value");
  mlir::NamedAttribute only = *attributes.begin();
  mlir::Builder& builder = node.scope.builder();
  mlir::Type element = only.getName().strref().starts_with("value_int")
                           ? mlir::Type(builder.getI64Type())
                           : builder.getF32Type();
  auto list = mlir::dyn_cast<mlir::ArrayAttr>(only.getValue());
  if (!list) return node.scope.fill(node.options.number(only.getName()), element);
  auto fill = [&](mlir::Attribute x) { return node.scope.fill(numberOf(x).value_or(0), element); };
  return list.empty() ? node.scope.fill(0, element, {0})
                      : stack(llvm::map_to_vector(list, fill), 0);
}

Results constantOfShape(const Node& node) {
  Tensor value = node.tensor ? node.weights.read(node.scope, *node.tensor)
                             : node.scope.fill(0, node.scope.builder().getF32Type());
  return broadcastTo(scalar(value, "the value"), node.sizes(0));
}

Results shapeOf(const Node& node) {
  Tensor x = node[0];
  auto bound = [&](StringRef name, int64_t fallback) {
    int64_t given = node.options.integer(name, fallback);
    return std::clamp<int64_t>(given < 0 ? given + x.rank() : given, 0, x.rank());
  };
  Shape extents;
  for (int64_t axis = bound("start", 0); axis < bound("end", x.rank()); ++axis)
    extents.push_back(x.extent(axis));
  return vectorOf(node.scope, extents);
}

/*! \brief A bound of a range. A size that was cast to a float stays a size. */
std::optional<Known> boundOf(const Node& node, size_t input) {
  requireSameElement(node[0], scalar(node[input], "a bound"));
  auto cast = node.has(input) ? node.inputs[input].getDefiningOp<gk::CastOp>() : nullptr;
  bool isSize = cast && !node.known.find(cast) && gk::isFloat(gk::elementOf(cast)) &&
                gk::elementOf(cast.getInput()).isSignlessInteger(64);
  const KnownElements* size = isSize ? node.known.find(cast.getInput()) : nullptr;
  if (node.scope.failed() || (!size && !node.isKnown(input))) return std::nullopt;
  return size ? size->front() : node.elements(input).front();
}

Expr measureRange(const Node& node) {
  auto bound = [&](size_t input) {
    Tensor x = scalar(node[input], "a bound");
    return gk::isFloat(x.element()) ? asFloat64(x) : asInt64(x);
  };
  Tensor span = bound(1) - bound(0);
  Tensor step = bound(2);
  node.demand(notEqual(step, 0), "cannot count in steps of 0");
  Tensor count =
      gk::isFloat(step.element()) ? ceil(span / step) : -node.call("FloorDiv", {-span, step});
  return node.measured(maximum(asInt64(count), 0))[0];
}

Expr countRange(const Node& node) {
  KnownElements bounds;
  for (size_t input : {0, 1, 2}) {
    std::optional<Known> bound = boundOf(node, input);
    if (!bound) return measureRange(node);
    bounds.push_back(*bound);
  }
  auto isReal = [](const Known& bound) { return std::holds_alternative<double>(bound); };
  if (llvm::all_of(bounds, isReal)) {
    double count =
        std::ceil((get<double>(bounds[1]) - get<double>(bounds[0])) / get<double>(bounds[2]));
    bool fits = node.scope.require(count <= gk::kMaxElements, "cannot count {0} elements", count);
    return fits && count > 0 ? static_cast<int64_t>(count) : 0;
  }
  Shape whole;
  for (const Known& bound : bounds) {
    double real = isReal(bound) ? get<double>(bound) : 0;
    if (!(std::abs(real) <= gk::kMaxElements) || real != std::floor(real))
      return measureRange(node);
    whole.push_back(isReal(bound) ? static_cast<int64_t>(real)
                                  : node.facts.apply(get<Expr>(bound)));
  }
  if (!whole[2].asConstant()) return measureRange(node);
  int64_t step = whole[2].asConstant().value_or(0);
  if (!node.scope.require(step != 0 && step != INT64_MIN, "cannot count in steps of {0}", whole[2]))
    return 0;
  Expr span = whole[1] - whole[0];
  return gk::max(gk::ceilDiv(step < 0 ? 0 - span : span, std::abs(step)), 0);
}

Results range(const Node& node) {
  Tensor steps = node.scope.iota(node.facts.apply(countRange(node)), 0);
  Tensor start = widen(scalar(node[0], "start"));
  Tensor delta = widen(scalar(node[2], "delta"));
  return cast(cast(steps, start.element()) * delta + start, node[0].element());
}

// A dynamic size that turns out to be 0 is taken as it is, as if `allowzero` were set.
Results reshapeTo(const Node& node) {
  if (!node.isKnown(1)) return reshapeAtRunTime(node);
  Tensor x = node[0];
  Shape shape = node.sizes(1);
  Expr* open = nullptr;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    if (extent == 0 && !node.options.flag("allowzero")) {
      node.scope.require(std::cmp_less(axis, x.rank()), "cannot copy axis {0} of {1}", axis,
                         x.str());
      extent = x.extent(static_cast<int64_t>(axis));
    } else if (extent == -1) {
      node.scope.require(!open, "the shape has more than one -1");
      open = &(extent = 1);
    }
  }
  if (!node.scope.requireValid(shape)) return {};
  Expr count = gk::product(x.shape());
  if (open) *open = floorDiv(count, gk::product(shape));
  node.equate(count, gk::product(shape));
  return reshape(node.settled(x), node.facts.apply(shape));
}

Results flattenAround(const Node& node) {
  Tensor x = node[0];
  int64_t axis = node.options.integer("axis", 1);
  if (axis != x.rank()) axis = x.axis(axis);
  return asMatrix(x, axis);
}

Results squeezeAxes(const Node& node) {
  Tensor x = node[0];
  if (!node.isFixed(1)) return reshape(x, withoutAxes(node, x.shape(), 1));
  Axes axes = node.list("axes", 1, 13).value_or(Axes());
  if (!axes.empty()) {
    for (int64_t axis : axes) node.equate(x.extent(x.axis(axis)), 1);
    return dropAxes(node.settled(x), axes);
  }
  for (int64_t axis : llvm::seq(x.rank())) {
    node.scope.require(x.extent(axis).asConstant() || isNonNegative(x.extent(axis) - 2),
                       "the rank depends on whether {0} is 1; fix that size with --dim",
                       x.extent(axis));
    if (x.extent(axis) == 1) axes.push_back(axis);
  }
  return dropAxes(x, axes);
}

Results unsqueeze(const Node& node) {
  if (!node.isFixed(1)) return unsqueezeAtRunTime(node);
  Tensor x = node[0];
  std::optional<Axes> axes = node.list("axes", 1, 13);
  if (!axes) return node.scope.fail("needs axes");
  for (int64_t& axis : *axes) axis = x.axis(axis, std::ssize(*axes));
  llvm::sort(*axes);
  if (!node.scope.require(std::ranges::adjacent_find(*axes) == axes->end(),
                          "an axis is named twice"))
    return {};
  Shape shape = x.shape();
  for (int64_t axis : *axes) shape.insert(shape.begin() + axis, 1);
  return reshape(x, shape);
}

Results permute(const Node& node) {
  Axes reversed = llvm::to_vector<4>(llvm::reverse(llvm::seq(node[0].rank())));
  return transpose(node[0], node.options.integers("perm", reversed));
}

Results expand(const Node& node) {
  Shape shape = node.sizes(1);
  node.meet(shape, node[0].shape());
  return broadcastTo(node[0], broadcastShape(node.scope, node[0].shape(), node.facts.apply(shape)));
}

Results tile(const Node& node) {
  Tensor x = node[0];
  Shape repeats = node.sizes(1);
  if (std::ssize(repeats) != x.rank())
    return node.scope.fail("needs {0} repeats, not {1}", x.rank(), repeats.size());
  for (auto [axis, count] : llvm::enumerate(repeats)) {
    if (count == 1) continue;
    Shape shape = x.shape();
    Shape spread = shape;
    spread.insert(spread.begin() + axis, count);
    shape[axis] = shape[axis] * count;
    x = reshape(broadcastTo(insertAxis(x, static_cast<int64_t>(axis)), spread), shape);
  }
  return x;
}

Results join(const Node& node) {
  llvm::SmallVector<Tensor> parts = node.all();
  int64_t along = parts[0].axis(node.options.integer("axis"));
  for (const Tensor& part : parts) {
    for (int64_t axis : llvm::seq(part.rank() == parts[0].rank() ? part.rank() : 0)) {
      if (axis != along) node.equate(parts[0].extent(axis), part.extent(axis));
    }
  }
  return concat(node.all(), along);
}

Results split(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", 0));
  auto count = std::ssize(node.outputs);
  Shape lengths;
  if (node.opset >= 13 && node.has(1)) {
    lengths = node.sizes(1);
  } else if (node.options.has("split")) {
    llvm::append_range(lengths, node.options.sizes("split"));
  } else {
    lengths.assign(count, gk::ceilDiv(x.extent(axis), count));
    if (node.opset >= 18 && count > 0) lengths.back() = x.extent(axis) - lengths[0] * (count - 1);
  }
  Expr total = std::accumulate(lengths.begin(), lengths.end(), Expr());
  if (std::ssize(lengths) != count || !mayBeEqual(total, x.extent(axis)))
    return node.scope.fail("cannot split {0} into {1} parts of {2}", x.str(), count,
                           gk::toString(lengths));
  node.equate(total, x.extent(axis));
  Shape shape = x.shape();
  if (x) shape[axis] = total;
  x = reshape(x, shape);
  Results parts;
  Expr start;
  for (const Expr& length : lengths)
    parts.push_back(slice(x, axis, {std::exchange(start, start + length), length}));
  return parts;
}

Tensor padAxis(const Node& node, const Tensor& x, int64_t axis, const Expr& head,
               const Expr& tail) {
  StringRef mode = node.options.text("mode", "constant");
  Expr extent = x.extent(axis);
  auto border = [&](const Expr& width, bool isHead) {
    Shape shape = x.shape();
    shape[axis] = width;
    if (mode == "edge") return broadcastTo(slice(x, axis, {isHead ? 0 : extent - 1, 1}), shape);
    if (mode == "reflect") return slice(x, axis, {isHead ? width : extent - 2, width, -1});
    if (mode == "wrap") return slice(x, axis, {isHead ? extent - width : 0, width});
    node.scope.require(mode == "constant", "there is no mode '{0}'", mode);
    if (node.has(2)) return broadcastTo(scalar(node[2], "the value"), shape);
    return node.scope.fill(node.real("value", 0), x.element(), shape);
  };
  llvm::SmallVector<Tensor> parts = {x};
  if (head != 0) parts.insert(parts.begin(), border(head, true));
  if (tail != 0) parts.push_back(border(tail, false));
  return concat(parts, axis);
}

Results padEdges(const Node& node) {
  if (!node.isKnown(1) || !node.isFixed(3)) return padAtRunTime(node);
  Tensor x = node[0];
  Shape pads =
      node.opset >= 11 ? node.sizes(1) : llvm::to_vector_of<Expr, 4>(node.options.integers("pads"));
  Axes axes = node.has(3) ? node.integers(3) : x.axes({});
  if (pads.size() != 2 * axes.size())
    return node.scope.fail("needs {0} pads, not {1}", 2 * axes.size(), pads.size());
  for (auto [position, given] : llvm::enumerate(axes)) {
    int64_t axis = x.axis(given);
    if (!x) break;
    const Expr& head = pads[position];
    const Expr& tail = pads[position + axes.size()];
    // A negative width cuts elements off.
    Expr cut = gk::max(0 - head, 0);
    x = slice(x, axis, {cut, x.extent(axis) - cut - gk::max(0 - tail, 0)});
    if (x) x = padAxis(node, x, axis, gk::max(head, 0), gk::max(tail, 0));
  }
  return x;
}

Results eyeLike(const Node& node) {
  Tensor x = node[0];
  requireRank(x, 2, "input 0");
  Tensor isOne =
      equal(diagonalNumbers(node.scope, x.extent(0), x.extent(1)), node.options.integer("k", 0));
  return cast(isOne, node.options.has("dtype")
                         ? elementFor(node.scope, node.options.integer("dtype"))
                         : x.element());
}

}  // namespace

Family shapeOps() {
  return {
      {"Constant", constant, "value value_float value_floats value_int value_ints"},
      {"ConstantOfShape", constantOfShape, "value"},
      {"Shape", shapeOf, "start end"},
      {"Size",
       [](const Node& n) -> Results {
         return n.scope.size(gk::product(n[0].shape()), n.scope.builder().getI64Type());
       }},
      {"Range", range, "stash_type"},
      {"Reshape", reshapeTo, "allowzero"},
      {"Flatten", flattenAround, "axis"},
      {"Squeeze", squeezeAxes, "axes"},
      {"Unsqueeze", unsqueeze, "axes"},
      {"Transpose", permute, "perm"},
      {"Expand", expand},
      {"Tile", tile},
      {"Concat", join, "axis"},
      {"Split", split, "axis split num_outputs"},
      {"EyeLike", eyeLike, "dtype k"},
      {"Pad", padEdges, "mode pads value"},
  };
}

}  // namespace ingot::onnx
