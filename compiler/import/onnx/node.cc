/*!
 * \file node.cc
 * \brief One node of a model, as the formula of its op sees it.
 */
#include "compiler/import/onnx/node.h"

#include "expanders/control.h"
#include "expanders/positions.h"
#include "expanders/registry.h"

namespace ingot::onnx {

using namespace mlir;

Tensor Node::operator[](size_t input) const {
  return has(input) ? settled({scope, inputs[input]}) : scope.fail("input {0} is missing", input);
}

SmallVector<Tensor> Node::all() const {
  return llvm::map_to_vector(llvm::seq(std::max<size_t>(inputs.size(), 1)),
                             [&](size_t input) { return (*this)[input]; });
}

double Node::real(StringRef name, float fallback) const {
  return options.has(name) ? options.real(name) : fallback;
}

SmallVector<double> Node::reals(StringRef name) const {
  auto list = options.attributes().getAs<ArrayAttr>(name);
  if (!list || !llvm::all_of(list, llvm::IsaPred<FloatAttr>)) {
    scope.require(!options.has(name), "the attribute '{0}' must be a list of floats", name);
    return {};
  }
  return llvm::map_to_vector(list.getAsRange<FloatAttr>(),
                             [](FloatAttr x) { return x.getValueAsDouble(); });
}

bool Node::isKnown(size_t input) const {
  return !has(input) || known.find(inputs[input]) || gk::elementCount(inputs[input]) == 0;
}

bool Node::isFixed(size_t input) const {
  return !has(input) || (isKnown(input) && llvm::all_of(elements(input), [&](const Known& element) {
                           const Expr* size = std::get_if<Expr>(&element);
                           return !size || facts.apply(*size).asConstant();
                         }));
}

KnownElements Node::elements(size_t input) const {
  if (!(*this)[input]) return {};
  if (const KnownElements* found = known.find(inputs[input])) return *found;
  scope.require(isKnown(input), "input {0} must follow from constants and shapes alone", input);
  return {};
}

Shape Node::sizes(size_t input) const {
  Shape values;
  if (!requireInteger((*this)[input], "input " + std::to_string(input))) return values;
  if (!isKnown(input)) return measured((*this)[input]);
  for (const Known& element : elements(input))
    values.push_back(facts.apply(std::get<Expr>(element)));
  return values;
}

Expr Node::size(size_t input) const {
  Tensor x = scalar((*this)[input], "input " + std::to_string(input));
  if (!x) return 1;
  if (!isKnown(input)) return measured(asInt64(x))[0];
  Known only = elements(input).front();
  if (const Expr* size = std::get_if<Expr>(&only)) return facts.apply(*size);
  bool fits =
      scope.require(std::abs(get<double>(only)) <= gk::kMaxElements, "input {0} is no size", input);
  return fits ? static_cast<int64_t>(get<double>(only)) : 1;
}

Shape Node::measured(const Tensor& values) const {
  return measure(isTaken ? where(Tensor(scope, isTaken), values, maximum(values, 0)) : values);
}

void Node::demand(const Tensor& holds, const Twine& complaint) const {
  check(isTaken ? holds | ~Tensor(scope, isTaken) : holds, complaint);
}

Axes Node::integers(size_t input) const {
  Axes values;
  elements(input);
  for (const Expr& size : sizes(input)) {
    scope.require(size.asConstant().has_value(),
                  "input {0} must be constant, but holds {1}; fix that size with --dim", input,
                  size);
    values.push_back(size.constantPart());
  }
  return values;
}

std::optional<Axes> Node::list(StringRef name, size_t input, int64_t since) const {
  if (opset >= since) return has(input) ? std::optional(integers(input)) : std::nullopt;
  return options.has(name) ? std::optional(options.integers(name)) : std::nullopt;
}

Tensor Node::settled(const Tensor& x) const {
  if (!x || facts.count() == 0) return x;
  return reshape(x, facts.apply(x.shape()));
}

void Node::meet(ArrayRef<Expr> a, ArrayRef<Expr> b) const {
  if (isTaken) return;
  for (auto [p, q] : llvm::zip(llvm::reverse(a), llvm::reverse(b)))
    facts.broadcast(p, q, scope.location());
}

SmallVector<Tensor> Node::together(ArrayRef<Tensor> tensors) const {
  Shape common;
  for (const Tensor& x : tensors) {
    meet(common, x.shape());
    common = broadcastShape(scope, facts.apply(common), facts.apply(x.shape()));
  }
  return llvm::map_to_vector(tensors, [&](const Tensor& x) { return settled(x); });
}

Tensor Node::lookUp(const Tensor& x, const Tensor& indices, int64_t axis) const {
  return gather(x, isTaken ? where(Tensor(scope, isTaken), indices, 0) : indices, axis);
}

Tensor Node::lookUpAlong(const Tensor& x, const Tensor& indices, int64_t axis) const {
  return withBatches(lookUp(flatten(x), positionsAlong(x, indices, axis), 0), x.shape(), x.rank(),
                     axis);
}

Tensor Node::product(const Tensor& a, const Tensor& b) const {
  if (a.rank() >= 2 && b.rank() >= 2) {
    equate(b.extent(-2), a.extent(-1));
    meet(ArrayRef<Expr>(a.shape()).drop_back(2), ArrayRef<Expr>(b.shape()).drop_back(2));
  }
  return matmul(settled(a), settled(b));
}

DictionaryAttr Node::settings(ArrayRef<Setting> values) const {
  Builder& builder = scope.builder();
  auto convert = llvm::makeVisitor(
      [&](int64_t value) -> Attribute { return builder.getI64IntegerAttr(value); },
      [&](double value) -> Attribute { return builder.getF64FloatAttr(value); },
      [&](const Axes& value) -> Attribute { return builder.getI64ArrayAttr(value); },
      [&](StringRef value) -> Attribute { return builder.getStringAttr(value); });
  NamedAttrList list;
  for (const auto& [name, value] : values) list.set(name, std::visit(convert, value));
  return list.getDictionary(builder.getContext());
}

Results Node::callAll(StringRef composite, ArrayRef<Tensor> operands,
                      ArrayRef<Setting> values) const {
  return expanders::expandByName(composite, {scope, operands, {scope, settings(values)}});
}

Tensor Node::call(StringRef composite, ArrayRef<Tensor> operands, ArrayRef<Setting> values) const {
  Results results = callAll(composite, operands, values);
  return scope.failed() ? scope.poison() : results.front();
}

}  // namespace ingot::onnx
