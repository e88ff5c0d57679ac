/*!
 * \file indexing.cc
 * \brief Ops that find indices or follow them: ArgMax, OneHot and gathers.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

template <Combiner Extreme>
Results expandArgExtreme(const Call& call) {
  Tensor x = widen(call[0]);
  int64_t axis = call.options.axis("axis", x);
  mlir::Type element = call.options.element("output_type");
  call.scope.require(gk::isInteger(element), "gives integers, not {0}", gk::dtypeName(element));
  call.scope.requireAtMost(1, x.extent(axis),
                           llvm::formatv("axis {0} of {1} has no {2}", axis, call[0].str(),
                                         Extreme == Combiner::Max ? "maximum" : "minimum"));
  Tensor first = positionOfExtreme(Extreme, x, axis, element);
  return call.options.flag("keep_dims") ? first : dropAxes(first, axis);
}

/*! \brief (indices, on, off). An index outside [0, depth) gives only `off`. */
Results expandOneHot(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0], 1);
  Shape classes(call[0].rank() + 1, 1);
  classes[axis] = call.options.sizes("depth", 1)[0];
  Tensor indices = insertAxis(asInt64(call[0]), axis);
  return where(equal(indices, call.scope.iota(classes, axis)), call[1], call[2]);
}

Results expandGather(const Call& call) {
  int64_t batched = call.options.integer("batch_dims");
  call.scope.require(batched == 0, "attribute 'batch_dims' must be 0, not {0}", batched);
  return gather(call[0], call[1], call.options.axis("axis", call[0]));
}

/*! \brief (x, indices [..., D]): each D indices pick a slice of x. */
Results expandGatherNd(const Call& call) {
  auto [rows, depth] = selectRows(call[0], call[1]);
  return gather(reshape(call[0], joined(gk::product(extentsBefore(call[0], depth)),
                                        extentsFrom(call[0], depth))),
                rows, 0);
}

Tensor byMode(const Call& call, const Expr& extent) {
  llvm::StringRef mode = call.options.text("mode");
  if (mode == "raise") return fromFront(call[1], extent);
  Tensor size = call.scope.size(extent);
  if (mode == "clip") return clamp(asInt64(call[1]), 0, size - 1);
  return fromFront(asInt64(call[1]) % size, extent);
}

Results expandTake(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0]);
  return gather(call[0], byMode(call, call[0].extent(axis)), axis);
}

Results expandTakeAlongAxis(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0]);
  return takeAlong(call[0], byMode(call, call[0].extent(axis)), axis);
}

Shape shapeOption(const Call& call) {
  Shape shape = llvm::to_vector_of<Expr, 4>(call.options.sizes("shape"));
  call.scope.require(!shape.empty(), "attribute 'shape' is empty");
  return call.scope.requireValid(shape) ? shape : Shape{1};
}

Results expandRavelMultiIndex(const Call& call) {
  Shape shape = shapeOption(call);
  Tensor coordinates = conform(call[0], resized(call[0], 0, std::ssize(shape)), "coordinates");
  Position position(call.scope);
  for (auto [axis, extent] : llvm::enumerate(shape))
    position.descend(pick(coordinates, 0, static_cast<int64_t>(axis)), extent);
  check(position.isValid, "a coordinate is outside the shape");
  return position.flat;
}

Results expandUnravelIndex(const Call& call) {
  Shape shape = shapeOption(call);
  check(isInside(call[0], gk::product(shape)), "an index is outside the shape");
  return stack(unravel(call[0], shape), 0);
}

}  // namespace

Family indexing() {
  const Input indices = {"indices", Elements::kIntegers};
  const std::vector<Option> searching = {
      Option::integer("axis").byDefault(-1).orOperand(1),
      Option::text("output_type").byDefault("int32").orOperand(2),
      Option::flag("keep_dims").byDefault(false)};
  const Option mode = Option::text("mode", {"raise", "clip", "wrap"}).byDefault("raise");
  const Option shape = Option::integers("shape").needed();
  return {
      {.name = "Gather",
       .inputs = {{"x", Elements::kAny}, indices},
       .outputs = {{"y"}},
       .options = {Option::integer("axis").byDefault(0).starred().orOperand(2),
                   Option::integer("batch_dims").byDefault(0).orOperand(3)},
       .formats = Formats::kSame,
       .summary = "The shape of indices replaces axis; an index outside it fails the call. "
                  "batch_dims must be 0",
       .formula = expandGather},
      {.name = "GatherNd",
       .inputs = {{"x", Elements::kAny}, indices},
       .outputs = {{"y"}},
       .summary = "The slices of x that the tuples along the last axis of indices select",
       .formula = expandGatherNd},
      {.name = "ArgMax",
       .aliases = {"Argmax"},
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"index"}},
       .options = searching,
       .summary = "The position of the first maximum along axis, or of the first NaN",
       .formula = expandArgExtreme<Combiner::Max>},
      {.name = "ArgMin",
       .aliases = {"Argmin"},
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"index"}},
       .options = searching,
       .summary = "The position of the first minimum along axis, or of the first NaN",
       .formula = expandArgExtreme<Combiner::Min>},
      {.name = "OneHot",
       .inputs = {indices,
                  {.name = "on", .elements = Elements::kAny, .isScalar = true},
                  {.name = "off", .elements = Elements::kAny, .typeOf = "on", .isScalar = true}},
       .outputs = {{"y"}},
       .options = {Option::integer("depth").needed().orOperand(1),
                   Option::integer("axis").byDefault(-1)},
       .summary =
           "on where the position along a new axis of extent depth is the index, and else off",
       .formula = expandOneHot},
      {.name = "Take",
       .inputs = {{"x", Elements::kAny}, indices},
       .outputs = {{"y"}},
       .options = {Option::integer("axis").byDefault(0), mode},
       .summary = "As numpy.take: mode says what an index outside the axis does",
       .formula = expandTake},
      {.name = "TakeAlongAxis",
       .aliases = {"GatherD"},
       .inputs = {{"x", Elements::kAny}, indices},
       .outputs = {{"y"}},
       .options = {Option::integer("axis").byDefault(-1).orNamed("dim").orOperand(1), mode},
       .summary =
           "One element for each index, along axis and at the index's own place in the others",
       .formula = expandTakeAlongAxis},
      {.name = "RavelMultiIndex",
       .inputs = {{"coordinates", Elements::kIntegers}},
       .outputs = {{"indices"}},
       .options = {shape},
       .summary = "The row-major positions of the coordinates along the first axis; one outside "
                  "shape fails the call",
       .formula = expandRavelMultiIndex},
      {.name = "UnravelIndex",
       .inputs = {indices},
       .outputs = {{"coordinates"}},
       .options = {shape},
       .summary = "The inverse of RavelMultiIndex",
       .formula = expandUnravelIndex},
  };
}

}  // namespace ingot::expanders
