/*!
 * \file bits.cc
 * \brief Logic and shifts on the bits of integers, all from `gk.bitand`.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Tensor bitAnd(Arg a, Arg b) { return apply(ScalarOp::Bitand, {a, b}); }

/*! \brief A count that is negative, or at least the width, moves every bit out. */
Tensor shift(const Tensor& x, const Tensor& count, bool isLeft) {
  auto width = static_cast<unsigned>(8 * gk::bytesOf(x.element()));
  mlir::Type word = x.scope().builder().getIntegerType(width, /*isSigned=*/false);
  // A negative number is shifted right as its complement, so that ones come in.
  Tensor isNegative = x < 0;
  Tensor bits = cast(isLeft ? x : where(isNegative, -x - 1, x), word);
  Tensor steps = cast(count, word);
  for (unsigned step = 1; step < width; step *= 2) {
    int64_t factor = int64_t{1} << step;
    bits =
        where(equal(bitAnd(steps, int64_t{step}), 0), bits, isLeft ? bits * factor : bits / factor);
  }
  Tensor y = cast(where(steps < int64_t{width}, bits, 0), x.element());
  return isLeft ? y : where(isNegative, -y - 1, y);
}

Composite binary(llvm::StringRef name, llvm::StringRef summary,
                 Tensor (*formula)(const Tensor&, const Tensor&)) {
  return {.name = name,
          .inputs = operands({"a", "b"}, Elements::kIntegers),
          .outputs = {{"y"}},
          .summary = summary,
          .formula = [formula](const Call& call) -> Results { return formula(call[0], call[1]); }};
}

}  // namespace

Family bits() {
  using In = const Tensor&;
  return {
      binary("BitwiseAnd", "The bits that both have", [](In a, In b) { return bitAnd(a, b); }),
      binary("BitwiseOr", "The bits that either has",
             [](In a, In b) { return a + b - bitAnd(a, b); }),
      binary("BitwiseXor", "The bits that only one has",
             [](In a, In b) { return a + b - 2 * bitAnd(a, b); }),
      binary("LeftShift", "a << b; 0 if b is negative or at least the width",
             [](In a, In b) { return shift(a, b, true); }),
      binary("RightShift", "a >> b, keeping the sign; 0 or −1 for such a b",
             [](In a, In b) { return shift(a, b, false); }),
  };
}

}  // namespace ingot::expanders
