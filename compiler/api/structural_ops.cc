/*!
 * \file structural_ops.cc
 * \brief The public primitives that take a type, a shape or axes.
 */
#include "compiler/api/graph_state.h"

namespace ingot {
namespace {

using detail::Access;
using Step = const detail::GraphState::Step&;

Tensor build(std::string_view name, const Tensor& first, detail::GraphState::Formula formula) {
  return Access::stateOf(first).build(name, formula).front();
}

gk::Combiner combinerOf(Combine how) {
  using enum gk::Combiner;
  if (how == Combine::kSum) return Sum;
  if (how == Combine::kProduct) return Prod;
  return how == Combine::kMax ? Max : Min;
}

}  // namespace

Tensor cast(const Tensor& x, DType dtype) {
  return build("Cast", x, [&](Step step) { return expanders::cast(step(x), step(dtype)); });
}

Tensor reshape(const Tensor& x, const Shape& shape) {
  return build("Reshape", x,
               [&](Step step) { return expanders::reshape(step(x), Access::exprsOf(shape)); });
}

Tensor broadcast(const Tensor& x, const Shape& shape) {
  return build("Broadcast", x,
               [&](Step step) { return expanders::broadcastTo(step(x), Access::exprsOf(shape)); });
}

Tensor transpose(const Tensor& x, const std::vector<int64_t>& order) {
  return build("Transpose", x, [&](Step step) { return expanders::transpose(step(x), order); });
}

Tensor slice(const Tensor& x, int64_t axis, const Size& start, const Size& count, int64_t step) {
  expanders::Range range{Access::exprOf(start), Access::exprOf(count), step};
  return build("Slice", x, [&](Step own) { return expanders::slice(own(x), axis, range); });
}

Tensor concat(const std::vector<Tensor>& parts, int64_t axis) {
  if (parts.empty()) return call("Concat", {});
  return build("Concat", parts.front(), [&](Step step) {
    return expanders::concat(llvm::map_to_vector(parts, step), axis);
  });
}

Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis) {
  return build("Gather", x,
               [&](Step step) { return expanders::gather(step(x), step(indices), axis); });
}

Tensor reduce(Combine how, const Tensor& x, const std::vector<int64_t>& axes) {
  if (axes.empty()) return x;
  return build("Reduce", x,
               [&](Step step) { return expanders::reduce(combinerOf(how), step(x), axes); });
}

Tensor scan(Combine how, const Tensor& x, int64_t axis) {
  return build("Scan", x,
               [&](Step step) { return expanders::scan(combinerOf(how), step(x), axis); });
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  return build("MatMul", a, [&](Step step) { return expanders::matmul(step(a), step(b)); });
}

}  // namespace ingot
