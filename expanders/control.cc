/*!
 * \file control.cc
 * \brief Formulas that steer a call: sizes that depend on data, checks, loops and routines.
 */
#include "expanders/control.h"

#include "dialects/routines.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot::expanders {
namespace {

using namespace mlir;
using gk::Routine;

Tensor build(Routine routine, ArrayRef<Tensor> inputs, ArrayRef<Expr> shape, Type element,
             bool descending = false, gk::SizesAttr sizes = {}, StringAttr complaint = {}) {
  auto values = llvm::map_to_vector(inputs, std::mem_fn(&Tensor::value));
  return inputs.front().scope().create<gk::RoutineOp>(shape, element, routine, ValueRange(values),
                                                      descending, sizes, complaint);
}

Tensor carry(const Tensor& initial) {
  return build(Routine::Carry, initial, initial.shape(), initial.element());
}

size_t countMeasured(Block& block) {
  size_t count = 0;
  for (gk::RoutineOp op : block.getOps<gk::RoutineOp>())
    count += op.getSizes() ? op.getSizesAttr().getValues().size() : 0;
  return count;
}

}  // namespace

Tensor callRoutine(Routine routine, ArrayRef<Tensor> inputs, ArrayRef<Expr> shape, Type element,
                   bool descending) {
  return build(routine, inputs, shape, element, descending);
}

Shape measure(const Tensor& values, StringRef complaint, StringRef names) {
  constexpr int64_t kMostSizes = 1 << 12;
  Scope& scope = values.scope();
  OpBuilder& builder = scope.builder();
  int64_t count = gk::product(values.shape()).asConstant().value_or(INT64_MAX);
  if (!scope.require(count <= kMostSizes,
                     "cannot take {0} as sizes: their number must be fixed, and at most {1}",
                     values.str(), kMostSizes) ||
      count == 0)
    return Shape(count == 0 ? 0 : 1, 1);
  Shape sizes;
  for (StringRef name : llvm::split(names, ',')) {
    if (!name.trim().empty()) sizes.push_back(Expr::symbol(name.trim()));
  }
  for (size_t number = countMeasured(*builder.getInsertionBlock());
       names.empty() && std::ssize(sizes) < count;)
    sizes.push_back(Expr::symbol((gk::kMeasuredPrefix + Twine(++number)).str()));
  scope.require(std::ssize(sizes) == count, "attribute '{0}' needs {1} names", gk::kNamesOption,
                count);
  build(Routine::Measure, flatten(asInt64(values)), Expr(count), builder.getI64Type(), false,
        gk::SizesAttr::get(builder.getContext(), sizes), builder.getStringAttr(complaint));
  sizes.resize(count, 1);
  return sizes;
}

Option sizeNames() { return Option::text(gk::kNamesOption); }

Shape measure(const Call& call, const Tensor& values) {
  return measure(values, "a size is negative", call.options.text(gk::kNamesOption, ""));
}

void check(const Tensor& holds, const Twine& complaint) {
  build(Routine::Check, reshape(allOf(holds), {1}), {1}, holds.element(), false, {},
        holds.scope().builder().getStringAttr(complaint));
}

Loop::Loop(const Tensor& condition, ArrayRef<Tensor> initial)
    : states_(llvm::map_range(initial, carry)),
      goesOn_(carry(reshape(condition, {1}))),
      head_(build(Routine::While, goesOn_, {1}, goesOn_.element())) {}

void Loop::repeat(const Tensor& condition, ArrayRef<Tensor> next) {
  Scope& scope = head_.scope();
  if (!scope.require(next.size() == states_.size(), "a loop of {0} states gives {1}",
                     states_.size(), next.size()))
    return;
  Results operands = {head_, goesOn_};
  operands.append(states_);
  operands.push_back(reshape(condition, {1}));
  for (auto [state, value] : llvm::zip(states_, next)) {
    requireSameElement(state, value);
    operands.push_back(conform(value, state.shape(), "the next value of a loop's state"));
  }
  build(Routine::Repeat, operands, {1}, head_.element());
}

Results forSteps(Scope& scope, const Expr& count, ArrayRef<Tensor> initial, Round round) {
  Results states(initial.begin(), initial.end());
  states.push_back(scope.size(0));
  Loop loop(scope.size(count) > 0, states);
  Tensor step = loop.states().back();
  Results next = round(step, loop.states().drop_back());
  Results results(loop.states().begin(), loop.states().end() - 1);
  // Callers count on a result for each value of a round, even after a mistake.
  scope.require(next.size() >= initial.size(), "a loop of {0} states gives {1}", initial.size(),
                next.size());
  if (next.size() < initial.size()) return results;
  Results rows(next.begin() + initial.size(), next.end());
  for (const Tensor& row : rows)
    results.push_back(build(Routine::Collect, {flatten(row), reshape(step, {1})},
                            {count, gk::product(row.shape())}, row.element()));
  next.truncate(initial.size());
  next.push_back(step + 1);
  loop.repeat(next.back() < scope.size(count), next);
  for (auto [all, row] : llvm::zip(llvm::drop_begin(results, initial.size()), rows))
    all = reshape(all, joined(count, row.shape()));
  return results;
}

}  // namespace ingot::expanders
