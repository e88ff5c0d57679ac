/*!
 * \file threefry.cc
 * \brief A counter-based generator that needs only sums, rotations and exclusive ors of 32 bits.
 */
#include <array>

#include "codegen/math/functions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace ingot::codegen::math {

using namespace mlir;

Value threefry(ImplicitLocOpBuilder& b, Value counter, Value key) {
  static constexpr std::array kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  constexpr uint32_t kParity = 0x1BD11BDA;
  constexpr unsigned kRounds = 20;
  Type pair = counter.getType();
  auto vector = dyn_cast<VectorType>(pair);
  Type word = vector ? Type(vector.clone(b.getI32Type())) : b.getI32Type();
  auto constant = [&](Type type, uint32_t number) -> Value {
    TypedAttr one =
        b.getIntegerAttr(vector ? cast<VectorType>(type).getElementType() : type, number);
    return arith::ConstantOp::create(
        b, vector ? DenseElementsAttr::get(cast<VectorType>(type), one) : one);
  };
  auto add = [&](Value x, Value y) -> Value { return arith::AddIOp::create(b, x, y); };
  auto mix = [&](Value x, Value y) -> Value { return arith::XOrIOp::create(b, x, y); };
  auto left = [&](Value x, uint32_t bits) -> Value {
    return arith::ShLIOp::create(b, x, constant(x.getType(), bits));
  };
  auto right = [&](Value x, uint32_t bits) -> Value {
    return arith::ShRUIOp::create(b, x, constant(x.getType(), bits));
  };
  auto low = [&](Value x) -> Value { return arith::TruncIOp::create(b, word, x); };
  auto whole = [&](Value x) -> Value { return arith::ExtUIOp::create(b, pair, x); };

  std::array<Value, 3> keys = {low(key), low(right(key, 32))};
  keys[2] = mix(mix(keys[0], keys[1]), constant(word, kParity));
  Value x = add(low(counter), keys[0]);
  Value y = add(low(right(counter, 32)), keys[1]);
  for (unsigned round = 1; round <= kRounds; ++round) {
    x = add(x, y);
    uint32_t bits = kRotations[(round - 1) % kRotations.size()];
    Value raised = left(y, bits);
    y = mix(arith::OrIOp::create(b, raised, right(y, 32 - bits)), x);
    if (round % 4 != 0) continue;
    unsigned injection = round / 4;
    x = add(x, keys[injection % 3]);
    y = add(y, add(keys[(injection + 1) % 3], constant(word, injection)));
  }
  Value first = whole(x);
  return arith::OrIOp::create(b, first, left(whole(y), 32));
}

}  // namespace ingot::codegen::math
