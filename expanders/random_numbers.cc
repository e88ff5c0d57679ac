/*!
 * \file random_numbers.cc
 * \brief Ops that draw from `gk.threefry`. An element depends on the seed and its own position
 * alone.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

/*! \brief One word of 64 bits for each element. */
Tensor draw(const Tensor& seed, llvm::ArrayRef<Expr> shape) {
  Scope& scope = seed.scope();
  mlir::Type word = scope.builder().getIntegerType(64, /*isSigned=*/false);
  if (!scope.requireValid(shape)) return scope.poison();
  return reshape(
      apply(ScalarOp::Threefry, {cast(scope.iota(gk::product(shape), 0), word), cast(seed, word)}),
      shape);
}

Results expandUniformReal(const Call& call) {
  constexpr int kDigits = 24;
  mlir::Builder& builder = call.scope.builder();
  Tensor bits = draw(call[0], llvm::to_vector_of<Expr, 4>(call.options.sizes("shape")));
  return cast(cast(bits / (int64_t{1} << (64 - kDigits)), builder.getI32Type()),
              builder.getF32Type()) *
         std::ldexp(1, -kDigits);
}

Results expandUniformCandidateSampler(const Call& call) {
  Scope& scope = call.scope;
  int64_t range = call.options.sizes("range_max", 1)[0];
  int64_t count = call.options.sizes("num_sampled", 1)[0];
  bool isUnique = call.options.flag("unique");
  scope.require(range > 0 && (!isUnique || count <= range), "cannot draw {0} of {1} classes", count,
                range);
  check(isInside(call[0], range), "a true class is outside the range");
  Tensor isAllowed = scope.fill(1, scope.builder().getI1Type(), {range});
  Tensor allowed = scope.size(range);
  bool removes = call.options.flag("remove_accidental_hits");
  if (removes) {
    isAllowed = equal(tally(call[0], range), 0);
    allowed = countTrue(isAllowed);
    check(allowed >= (isUnique ? count : 1), "too few classes are left without the true ones");
  }
  Tensor numbers = asInt64(draw(call[1], {isUnique ? range : count}) / 4);
  Tensor samples =
      isUnique  ? orderAlong(where(isAllowed, numbers, -1), 0, count, /*descending=*/true)
      : removes ? gather(orderAlong(isAllowed, 0, range, /*descending=*/true), numbers % allowed, 0)
                : numbers % allowed;
  Tensor expected = count / cast(allowed, scope.builder().getF32Type());
  return {samples, broadcastTo(expected, call[0].shape()), broadcastTo(expected, {count})};
}

}  // namespace

Family randomNumbers() {
  const Input seed = {.name = "seed", .elements = Elements::kIntegers, .isScalar = true};
  return {
      {.name = "UniformReal",
       .inputs = {seed},
       .outputs = {{"y"}},
       .options = {Option::integers("shape").needed()},
       .summary = "float32 in [0, 1). One seed gives the same numbers on every target",
       .formula = expandUniformReal},
      {.name = "UniformCandidateSampler",
       .inputs = {{"true_classes", Elements::kIntegers}, seed},
       .outputs = {{"samples", "true_classes"}, {"true_expected"}, {"sampled_expected"}},
       .options = {Option::integer("num_sampled").needed(), Option::integer("range_max").needed(),
                   Option::flag("unique").byDefault(false),
                   Option::flag("remove_accidental_hits").byDefault(false)},
       .summary = "Classes drawn evenly from below range_max, and how often an allowed class is "
                  "expected among them",
       .formula = expandUniformCandidateSampler},
  };
}

}  // namespace ingot::expanders
