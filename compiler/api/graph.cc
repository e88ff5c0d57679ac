/*!
 * \file graph.cc
 * \brief The public handles: sizes, tensors and graphs.
 */
#include "compiler/api/graph_state.h"
#include "compiler/import/sharding.h"
#include "runtime/dtype.h"

namespace ingot {

using detail::Access;
using detail::GraphState;
using Step = const GraphState::Step&;

static_assert(static_cast<size_t>(DType::kComplex128) + 1 == runtime::kDTypes.size());

namespace {

Size combine(gk::Expr (*how)(const gk::Expr&, const gk::Expr&), const Size& a, const Size& b) {
  return Access::sizeOf(how(Access::exprOf(a), Access::exprOf(b)));
}

Result<Graph> adopt(llvm::Expected<LoadedGraph> loaded, const std::string& file) {
  if (!loaded) return detail::diagnosticOf(loaded.takeError(), file);
  return Access::graphOf(std::make_shared<GraphState>(std::move(*loaded), file));
}

}  // namespace

Size::Size(int64_t value) : Size(Access::sizeOf(value)) {}
Size Size::named(std::string_view name) { return Access::sizeOf(gk::Expr::symbol(name)); }
std::optional<int64_t> Size::fixed() const { return Access::exprOf(*this).asConstant(); }
std::string Size::str() const { return Access::exprOf(*this).str(); }

Size operator+(const Size& a, const Size& b) { return combine(gk::operator+, a, b); }
Size operator-(const Size& a, const Size& b) { return combine(gk::operator-, a, b); }
Size operator*(const Size& a, const Size& b) { return combine(gk::operator*, a, b); }
Size operator/(const Size& a, const Size& b) { return combine(gk::floorDiv, a, b); }
Size min(const Size& a, const Size& b) { return combine(gk::min, a, b); }
Size max(const Size& a, const Size& b) { return combine(gk::max, a, b); }
bool operator==(const Size& a, const Size& b) { return Access::exprOf(a) == Access::exprOf(b); }

Graph Tensor::graph() const { return Access::graphOf(Access::stateOf(*this).shared_from_this()); }

DType Tensor::dtype() const {
  mlir::Value value = Access::valueOf(*this);
  if (!value) return DType::kFloat32;
  return static_cast<DType>(*runtime::findDType(gk::dtypeName(gk::elementOf(value))));
}

Shape Tensor::shape() const {
  Shape shape;
  if (mlir::Value value = Access::valueOf(*this)) {
    for (const gk::Expr& extent : gk::shapeOf(value)) shape.push_back(Access::sizeOf(extent));
  }
  return shape;
}

Size Tensor::extent(int64_t axis) const {
  Shape extents = shape();
  if (axis < 0) axis += std::ssize(extents);
  return axis >= 0 && axis < std::ssize(extents) ? extents[axis] : 1;
}

Graph::Graph(std::string_view name) : state_(std::make_shared<GraphState>(name)) {}

Result<Graph> Graph::load(const std::string& path, const std::map<std::string, int64_t>& dims) {
  return adopt(importFile(path, dims), path);
}

Result<Graph> Graph::parseMlir(std::string_view text) {
  return adopt(importMlirText(std::string(text)), "");
}

Tensor Graph::input(std::string_view name, DType dtype, const Shape& shape) {
  return Access::stateOf(*this).addInput(name, dtype, Access::exprsOf(shape));
}

Tensor Graph::constant(Number value, DType dtype, const Shape& shape) {
  return Access::stateOf(*this).build("Constant", [&](Step step) {
    return step.scope.fill(value, step(dtype), Access::exprsOf(shape));
  })[0];
}

Tensor Graph::valueOf(const Size& size, DType dtype) {
  return Access::stateOf(*this).build(
      "Size", [&](Step step) { return step.scope.size(Access::exprOf(size), step(dtype)); })[0];
}

Tensor Graph::iota(const Size& count) {
  return Access::stateOf(*this).build(
      "Iota", [&](Step step) { return step.scope.iota(Access::exprOf(count), 0); })[0];
}

void Graph::output(std::string_view name, const Tensor& value, Write write) {
  Access::stateOf(*this).addOutput(name, value, write);
}

void Graph::update(const Tensor& input, const Tensor& value) {
  Access::stateOf(*this).addUpdate(input, value);
}

Result<Sharding> Sharding::parse(std::string_view json) {
  llvm::Expected<Sharding> parsed = parseSharding(json);
  if (!parsed) return detail::diagnosticOf(parsed.takeError(), "");
  return std::move(*parsed);
}

void Graph::shard(const Sharding& sharding) { Access::stateOf(*this).shard(sharding); }

void Graph::fail(std::string_view cause) { Access::stateOf(*this).fail(cause); }
std::optional<Diagnostic> Graph::error() const { return Access::stateOf(*this).error(); }

}  // namespace ingot
