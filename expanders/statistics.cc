/*!
 * \file statistics.cc
 * \brief Means, sums of squares and counts.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Results expandReduceMean(const Call& call) {
  Axes axes = call.options.axes("axis", call[0]);
  Tensor mean = reduceMean(call[0], axes);
  return call.options.flag("keep_dims") ? mean : squeeze(mean, axes);
}

Results expandSquareSumV1(const Call& call) {
  Axes axes = call.options.axes("axis", call[0]);
  return squeeze(reduceSum(square(call[0]), axes), axes);
}

Tensor total(const Tensor& x) { return reshape(reduceSum(x, {}), {1}); }

Results expandSquareSumAll(const Call& call) {
  auto [a, b] = call.take<2>();
  requireRank(b, a.rank(), "b");
  return {total(square(a)), total(square(b))};
}

Results expandEqualCount(const Call& call) {
  return total(cast(equal(call[0], call[1]), call.scope.builder().getI64Type()));
}

/*! \brief A reduction over the attribute `axis`, as NumPy's. */
Composite reduction(llvm::StringRef name, llvm::StringRef summary, std::vector<Option> options,
                    Tensor (*formula)(const Call&, const Axes&)) {
  options.insert(options.begin(), {Option::integers("axis").byDefault(Axes()),
                                   Option::flag("keep_dims").byDefault(false)});
  return {.name = name,
          .inputs = {{"x"}},
          .outputs = {{"y", "x"}},
          .options = std::move(options),
          .summary = summary,
          .formula = [formula](const Call& call) -> Results {
            Axes axes = call.options.axes("axis", call[0]);
            Tensor y = formula(call, axes);
            return call.options.flag("keep_dims") ? y : dropAxes(y, axes);
          }};
}

template <Combiner How>
Tensor skipNan(const Call& call, const Axes& axes) {
  return reduce(How, where(isNan(call[0]), How == Combiner::Sum ? 0 : 1, call[0]), axes);
}

Tensor norm(const Call& call, const Axes& axes) {
  int64_t order = call.options.integer("ord");
  call.scope.require(order == 1 || order == 2, "attribute 'ord' must be 1 or 2, not {0}", order);
  return order == 1 ? reduceSum(abs(call[0]), axes) : sqrt(reduceSum(square(call[0]), axes));
}

}  // namespace

Family statistics() {
  const Option axis = Option::integers("axis").starred();
  return {
      {.name = "ReduceMean",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = {axis.byDefault(Axes()).orOperand(1),
                   Option::flag("keep_dims").byDefault(false).starred().orOperand(2)},
       .formats = Formats::kDefault,
       .summary = "The mean over axis; [] means all axes",
       .formula = expandReduceMean},
      reduction("NanSum", "The sum of all but NaN over axis; [] means all axes", {},
                skipNan<Combiner::Sum>),
      reduction("NanProd", "The product of all but NaN over axis; [] means all axes", {},
                skipNan<Combiner::Prod>),
      reduction("Norm", "Σ |x| or √(Σ x²) over axis; [] means all axes",
                {Option::integer("ord").byDefault(2)}, norm),
      {.name = "SquareSumV1",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = {axis.needed()},
       .formats = Formats::kDefault,
       .summary = "Σ x² over axis, which is dropped; [] means all axes",
       .formula = expandSquareSumV1},
      {.name = "SquareSumAll",
       .inputs = {{"a"}, {"b"}},
       .outputs = {{"sum_a", "a"}, {"sum_b", "b"}},
       .summary = "Σ a² and Σ b², each of shape [1]; a and b have one rank",
       .formula = expandSquareSumAll},
      {.name = "EqualCount",
       .inputs = {{"a", Elements::kReals},
                  {.name = "b", .elements = Elements::kReals, .typeOf = "a", .shapeOf = "a"}},
       .outputs = {{"count", "a"}},
       .formats = Formats::kSame,
       .summary = "Σ [a = b], of shape [1], counted in int64",
       .formula = expandEqualCount},
  };
}

}  // namespace ingot::expanders
