/*!
 * \file convolutions.cc
 * \brief Recognises a convolution in a product of sliding windows.
 *
 * The two windows suggest a geometry. It is accepted only if every element of both factors is at
 * the offset that such a convolution reads, so the spelling of the views does not matter.
 */
#include "dialects/index_map.h"
#include "passes/library/factors.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

/*! \brief The windows behind a value, in the order in which they are applied. */
SmallVector<WindowOp, 2> windowsBehind(Value value, Type narrow) {
  SmallVector<WindowOp, 2> windows;
  while ((value = beforeWidening(value, narrow)).getDefiningOp<ViewOp>()) {
    if (auto window = value.getDefiningOp<WindowOp>()) windows.insert(windows.begin(), window);
    value = value.getDefiningOp()->getOperand(0);
  }
  return windows;
}

/*! \brief Takes off the zeros that pad both ends of an axis alike, and gives their number. */
Expr removePadding(Value& image, uint64_t axis, Type narrow) {
  auto concat = beforeWidening(image, narrow).getDefiningOp<ConcatOp>();
  if (!concat || concat.getAxis() != axis || concat.getInputs().size() != 3) return 0;
  Value head = concat.getInputs().front();
  Value tail = concat.getInputs().back();
  auto isZero = [](Value border) {
    auto constant = border.getDefiningOp<ConstantOp>();
    return constant && cast<FloatAttr>(constant.getValue()).getValue().isPosZero();
  };
  if (head.getType() != tail.getType() || !isZero(head) || !isZero(tail)) return 0;
  image = concat.getInputs()[1];
  return shapeOf(head)[axis];
}

}  // namespace

std::optional<Factors> asConvolution(MatMulOp product, Type narrow) {
  SmallVector<WindowOp, 2> windows = windowsBehind(product.getLhs(), narrow);
  bool channelsLast = !windows.empty();
  Value patches = product->getOperand(channelsLast ? 0 : 1);
  Value weights = product->getOperand(channelsLast ? 1 : 0);
  if (!channelsLast) windows = windowsBehind(patches, narrow);
  uint64_t h = channelsLast ? 1 : 2;
  if (windows.size() != 2 || windows[0].getAxis() != h || windows[1].getAxis() != h + 2 ||
      shapeOf(windows[0].getInput()).size() != 4 || shapeOf(windows[1].getResult()).size() != 6) {
    return std::nullopt;
  }

  Value image = windows[0].getInput();
  Shape padded = shapeOf(image);
  Shape slid = shapeOf(windows[1].getResult());
  Shape result = shapeOf(product.getResult());
  const Expr& images = padded[0];
  const Expr& channels = padded[channelsLast ? 3 : 1];
  const Expr& filters = result[channelsLast ? 2 : 1];  // Of one group.
  std::optional<Expr> inGroup = exactDiv(shapeOf(product.getLhs())[2], slid[h + 1] * slid[h + 3]);
  std::optional<Expr> groups =
      inGroup && *inGroup != 0 ? exactDiv(channels, *inGroup) : std::nullopt;
  // With channels last, the results of several groups would have to be interleaved.
  if (!groups || !channels.asConstant() || (channelsLast && *groups != 1)) return std::nullopt;
  Expr pixels = slid[h] * slid[h + 2];
  if (result != (channelsLast ? Shape{1, images * pixels, filters}
                              : Shape{images * *groups, filters, pixels})) {
    return std::nullopt;
  }

  unsigned variables = 0;
  auto any = [&](const Expr& extent) { return Expr::index(variables++, extent); };
  Expr n = any(images), g = any(*groups), f = any(filters), c = any(*inGroup);
  Expr oh = any(slid[h]), kh = any(slid[h + 1]), ow = any(slid[h + 2]), kw = any(slid[h + 3]);
  auto along = [](WindowOp window, const Expr& position, const Expr& within) {
    return position * static_cast<int64_t>(window.getStep()) +
           within * static_cast<int64_t>(window.getDilation());
  };
  Expr row = along(windows[0], oh, kh);
  Expr column = along(windows[1], ow, kw);
  Expr pixel = oh * slid[h + 2] + ow;
  Expr tap = kh * slid[h + 3] + kw;
  Expr term = channelsLast ? tap * *inGroup + c : c * slid[h + 1] * slid[h + 3] + tap;
  Shape inPatches =
      channelsLast ? Shape{0, n * pixels + pixel, term} : Shape{n * *groups + g, term, pixel};
  Shape inWeights = channelsLast ? Shape{0, term, f} : Shape{n * *groups + g, f, term};
  Shape inImage = channelsLast ? Shape{n, row, column, c} : Shape{n, g * *inGroup + c, row, column};
  Origin x = findOrigin(patches, linearize(inPatches, shapeOf(patches)), narrow, image);
  Origin w = findOrigin(weights, linearize(inWeights, shapeOf(weights)), narrow);
  if (x.tensor != image || x.offset != linearize(inImage, padded) ||
      w.offset != (g * filters + f) * shapeOf(product.getLhs())[2] + term) {
    return std::nullopt;
  }

  // A window op may stop early, and cuDNN cannot.
  for (int i : {0, 1}) {
    Expr spare = padded[h + i] - 1 - along(windows[i], 0, slid[h + 2 * i + 1] - 1);
    if (slid[h + 2 * i] != floorDiv(spare, static_cast<int64_t>(windows[i].getStep())) + 1)
      return std::nullopt;
  }

  std::array<Expr, 2> padding;
  for (int i : {1, 0}) padding[i] = removePadding(image, h + i, narrow);
  image = beforeWidening(image, narrow);
  if (elementOf(image) != elementOf(w.tensor)) return std::nullopt;
  Factors factors{.routine = Routine::Convolution,
                  .tensors = {image, w.tensor},
                  .geometry = {images, channels, filters * *groups, *groups, channelsLast, 0},
                  .termField = 5,
                  .biasLength = filters * *groups,
                  .biasRepeat = channelsLast ? 1 : pixels};
  for (int i : {0, 1}) {
    factors.geometry.append({shapeOf(image)[h + i], slid[h + 2 * i + 1], slid[h + 2 * i],
                             padding[i], static_cast<int64_t>(windows[i].getStep()),
                             static_cast<int64_t>(windows[i].getDilation())});
  }
  return factors;
}

}  // namespace ingot::passes
