/*!
 * \file layout.cc
 * \brief Ops that add, drop, cut, repeat or rearrange whole axes.
 */
#include "expanders/families.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot::expanders {
namespace {

using llvm::StringRef;

Results expandIdentity(const Call& call) { return call[0]; }

Results expandOnesLike(const Call& call) {
  return call.scope.fill(1, call[0].element(), call[0].shape());
}

Results expandExpandDims(const Call& call) {
  Tensor x = call[0];
  for (int64_t axis : call.options.integers("axis")) x = insertAxis(x, axis);
  return x;
}

Results expandSqueeze(const Call& call) {
  const Tensor& x = call[0];
  Axes axes = call.options.axes("axis", x);
  if (call.options.integers("axis").empty()) {
    llvm::erase_if(axes, [&](int64_t axis) { return x.extent(axis) != 1; });
  }
  Shape shape = x.shape();
  for (int64_t axis : axes) {
    call.scope.require(mayBeEqual(shape[axis], Expr(1)),
                       "attribute 'axis': axis {0} of {1} does not have extent 1", axis, x.str());
    shape[axis] = 1;
  }
  return squeeze(conform(x, shape, "x"), axes);
}

Results expandSlice(const Call& call) {
  const Tensor& x = call[0];
  Axes begin = call.options.sizes("begin", x.rank());
  Axes sizes = call.options.integers("size");
  call.scope.require(sizes.size() == begin.size(), "attribute 'size' must be {0} integers, not {1}",
                     begin.size(), sizes.size());
  llvm::SmallVector<Range, 4> ranges;
  for (auto [extent, start, size] : llvm::zip(x.shape(), begin, sizes)) {
    Expr left = extent - start;
    int64_t most = left.asConstant().value_or(gk::kMaxElements);
    call.scope.require(size >= -1 && std::max<int64_t>(size, 0) <= most,
                       "'begin' {0} and 'size' {1} do not fit in axis {2} of {3}", start, size,
                       ranges.size(), x.str());
    ranges.push_back({start, size == -1 ? left : size});
  }
  return slice(x, ranges);
}

Results expandTile(const Call& call) {
  Axes multiples = call.options.sizes("multiples");
  Shape shape = call[0].shape();
  if (multiples.size() > shape.size()) {
    shape.insert(shape.begin(), multiples.size() - shape.size(), 1);
  }
  multiples.insert(multiples.begin(), shape.size() - multiples.size(), 1);
  Tensor x = reshape(call[0], shape);
  for (auto [axis, multiple] : llvm::enumerate(multiples)) {
    if (multiple == 1 || !x) continue;
    Shape repeated = shape;
    repeated.insert(repeated.begin() + axis, multiple);
    shape[axis] = shape[axis] * multiple;
    x = reshape(broadcastTo(insertAxis(x, axis), repeated), shape);
  }
  return x;
}

/*! \brief A layout such as `NCHW8c`: a capital for each axis, a small letter for a tile of one. */
struct Layout {
  std::string letters;
  Axes tiles;  //!< The number before each letter, or 0.

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  int64_t axisOf(char letter) const { return letters.find(letter); }
  std::string capitals() const {
    std::string sorted;
    llvm::copy_if(letters, std::back_inserter(sorted), llvm::isUpper);
    llvm::sort(sorted);
    return sorted;
  }
};

Layout parseLayout(const Call& call, StringRef name) {
  StringRef text = call.options.text(name);
  Layout layout;
  bool valid = true;
  for (StringRef rest = text; valid && !rest.empty(); rest = rest.substr(1)) {
    uint32_t tile = 0;
    bool numbered = !rest.consumeInteger(10, tile);
    char letter = rest.empty() ? ' ' : rest.front();
    valid = llvm::isLower(letter) ? text.contains(llvm::toUpper(letter))
                                  : llvm::isUpper(letter) && !numbered;
    valid &= !layout.has(letter);
    layout.letters += letter;
    layout.tiles.push_back(tile);
  }
  call.scope.require(valid, "attribute '{0}' must be a layout like NCHW or NCHW8c, not '{1}'", name,
                     text);
  return layout;
}

/*! \brief Moves each tile next to its axis, where one reshape re-tiles it, and then to its place.
 */
Results expandLayoutTransform(const Call& call) {
  Scope& scope = call.scope;
  const Tensor& x = call[0];
  Layout from = parseLayout(call, "src_format");
  Layout to = parseLayout(call, "dst_format");
  scope.require(from.capitals() == to.capitals(), "layouts {0} and {1} have different axes",
                from.letters, to.letters);
  if (!requireRank(x, std::ssize(from.letters), "x")) return scope.poison();

  Axes gathered;
  Layout split;
  Shape shape;
  for (char capital : llvm::make_filter_range(to.letters, llvm::isUpper)) {
    char small = llvm::toLower(capital);
    gathered.push_back(from.axisOf(capital));
    Expr extent = x.extent(gathered.back());
    if (from.has(small)) {
      gathered.push_back(from.axisOf(small));
      Expr tile = x.extent(gathered.back());
      int64_t named = from.tiles[gathered.back()];
      scope.require(named == 0 || tile == named, "needs tiles of {0}, not {1}", named, tile);
      extent = extent * tile;
    }
    split.letters += capital;
    shape.push_back(extent);
    if (!to.has(small)) continue;
    int64_t tile = to.tiles[to.axisOf(small)];
    scope.require(tile > 0 && gk::mod(extent, tile).asConstant().value_or(0) == 0,
                  "cannot cut axis {0} of extent {1} into tiles of {2}", capital, extent, tile);
    split.letters += small;
    shape.back() = gk::floorDiv(extent, tile);
    shape.push_back(tile);
  }
  Axes placed;
  for (char letter : to.letters) placed.push_back(split.axisOf(letter));
  return transpose(reshape(transpose(x, gathered), shape), placed);
}

}  // namespace

Family layout() {
  auto list = [](StringRef name) { return Option::integers(name).starred(); };
  return {
      {.name = "Identity",
       .aliases = {"TmpIdentity"},
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .summary = "x",
       .formula = expandIdentity},
      {.name = "OnesLike",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .summary = "Ones with the shape and type of x",
       .formula = expandOnesLike},
      {.name = "ExpandDims",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {list("axis").needed().orOperand(1)},
       .summary = "Inserts axes of extent 1, one after another",
       .formula = expandExpandDims},
      {.name = "Squeeze",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {list("axis").byDefault(Axes()).orOperand(1)},
       .summary = "Drops axes of extent 1: those named, or for [] every static one. What has no "
                  "axis left is [1]",
       .formula = expandSqueeze},
      {.name = "Slice",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {list("begin").needed().orOperand(1), list("size").needed().orOperand(2)},
       .summary = "y[i] = x[begin + i], of shape size; a size of −1 reaches the end",
       .formula = expandSlice},
      {.name = "Tile",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {list("multiples").needed().orOperand(1)},
       .formats = Formats::kDefault,
       .summary = "Repeats x along each axis, as numpy.tile does",
       .formula = expandTile},
      {.name = "Stack",
       .aliases = {"Pack"},
       .inputs = {{.name = "x",
                   .elements = Elements::kAny,
                   .typeOf = "x",
                   .shapeOf = "x",
                   .variadic = true}},
       .outputs = {{"y"}},
       .options = {Option::integer("axis").byDefault(0)},
       .summary = "Joins tensors of one shape along a new axis",
       .formula = [](const Call& call) -> Results {
         return stack(call.inputs, call.options.axis("axis", call[0], 1));
       }},
      {.name = "LayoutTransform",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {Option::text("src_format").needed(), Option::text("dst_format").needed()},
       .summary = "The same elements in another layout, such as NCHW, NHWC or NCHW8c",
       .formula = expandLayoutTransform},
  };
}

}  // namespace ingot::expanders
