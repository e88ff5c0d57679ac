/*!
 * \file layout.cc
 * \brief Ops that repeat or rearrange whole axes: Tile and LayoutTransform.
 */
#include "expanders/families.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot::expanders {
namespace {

using llvm::StringRef;

Tensor expandTile(const Call& call) {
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
Tensor expandLayoutTransform(const Call& call) {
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

Family layout() { return {{"LayoutTransform", 1, expandLayoutTransform}, {"Tile", 1, expandTile}}; }

}  // namespace ingot::expanders
