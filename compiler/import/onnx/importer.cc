/*!
 * \file importer.cc
 * \brief Builds the function of a model: its inputs, its named sizes and its outputs.
 */
#include "compiler/import/onnx/importer.h"

#include "compiler/import/graph_rules.h"
#include "compiler/import/named_sizes.h"
#include "compiler/import/onnx/support.h"
#include "compiler/import/onnx/walker.h"
#include "llvm/Support/Path.h"

namespace ingot::onnx {
namespace {

using namespace mlir;
using Dims = std::map<std::string, int64_t>;

// One round nearly always learns every fact. After these, no more are taken in.
constexpr int kLearningRounds = 3;

/*! \brief An input with an initializer is a weight. */
SmallVector<const ValueInfoProto*> inputsOf(const GraphProto& graph) {
  DenseSet<StringRef> initialized;
  for (const TensorProto& tensor : graph.initializers) initialized.insert(tensor.name);
  return llvm::filter_to_vector(
      llvm::make_pointer_range(graph.inputs),
      [&](const ValueInfoProto* input) { return !initialized.contains(input->name); });
}

Shape declaredShape(const ValueInfoProto& input) {
  Shape shape;
  for (const ValueInfoProto::Dimension& dimension : *input.shape) {
    std::string name = dimension.name.empty() || dimension.name == "?"
                           ? (input.name + "_" + Twine(shape.size())).str()
                           : dimension.name.str();
    shape.push_back(dimension.size >= 0 ? dimension.size : Expr::symbol(name));
  }
  return shape;
}

class Importer {
 public:
  Importer(StringRef path, const ModelProto& model, SharedFile file, MLIRContext* context)
      : path_(path), model_(model), weights_(path, std::move(file)), builder_(context) {}

  OwningOpRef<ModuleOp> import(const Dims& dims) {
    std::set<std::string> names;
    for (const ValueInfoProto* input : inputsOf(model_.graph)) {
      for (const Expr& extent : input->shape ? declaredShape(*input) : Shape()) {
        if (std::optional<std::string> name = nameBoundBy(extent)) names.insert(*name);
      }
    }
    if (failed(checkGivenSizes(builder_.getContext(), names, dims))) return {};
    isStatic_ = names.empty();
    fixed_ = {dims.begin(), dims.end()};
    for (int round = 1;; ++round) {
      size_t before = facts_.count();
      if (round > kLearningRounds) facts_.close();
      OwningOpRef<ModuleOp> module = build();
      if (!module || facts_.count() == before) return module;
    }
  }

 private:
  Location locate(StringRef role, StringRef name) {
    return NameLoc::get(builder_.getStringAttr(role + " '" + name + "'"));
  }

  LogicalResult addInput(const ValueInfoProto& input, Block& body, Frame& frame) {
    expanders::Scope scope(builder_, locate("input", input.name));
    scope.require(input.type != 0, "only tensors are supported");
    Type element = elementFor(scope, input.type);
    if (!scope.require(input.shape.has_value(), "its rank is not stated")) return failure();
    Shape shape = declaredShape(input);
    for (Expr& extent : shape) extent = facts_.apply(substitute(extent, fixed_));
    if (!scope.requireValid(shape)) return failure();
    frame.values[input.name] = body.addArgument(gk::tensorType(shape, element), scope.location());
    return success();
  }

  // Exporters leave the traced sizes in the outputs of a dynamic graph, so those say nothing.
  LogicalResult checkOutput(const ValueInfoProto& declared, Value value) {
    expanders::Scope scope(builder_, locate("output", declared.name));
    Tensor output(scope, value);
    if (declared.type != 0) {
      Type element = elementFor(scope, declared.type);
      scope.require(element == output.element(), "is declared as {0}, but computed as {1}",
                    gk::dtypeName(element), gk::dtypeName(output.element()));
    }
    if (declared.shape && isStatic_) {
      scope.require(expanders::mayBeEqual(declaredShape(declared), output.shape()),
                    "is declared as {0}, but computed as {1}",
                    gk::toString(declaredShape(declared)), gk::toString(output.shape()));
    }
    return failure(scope.failed());
  }

  ArrayAttr namesOf(auto values) {
    SmallVector<Attribute> names;
    for (const ValueInfoProto& value : values)
      names.push_back(
          builder_.getDictionaryAttr({{gk::kNameAttr, builder_.getStringAttr(value.name)}}));
    return builder_.getArrayAttr(names);
  }

  OwningOpRef<ModuleOp> build() {
    Location nowhere = builder_.getUnknownLoc();
    OwningOpRef<ModuleOp> module = ModuleOp::create(nowhere);
    builder_.setInsertionPointToEnd(module->getBody());
    StringRef name = llvm::sys::path::stem(path_);
    auto function = func::FuncOp::create(builder_, nowhere, name.empty() ? "model" : name,
                                         builder_.getFunctionType({}, {}));
    Block& body = *function.addEntryBlock();
    builder_.setInsertionPointToEnd(&body);

    const GraphProto& graph = model_.graph;
    SmallVector<const ValueInfoProto*> inputs = inputsOf(graph);
    Frame frame{.opsets = &model_.opsets};
    for (const ValueInfoProto* input : inputs) {
      if (failed(addInput(*input, body, frame))) return {};
    }
    FailureOr<SmallVector<Value>> outputs =
        Walker(model_, builder_, weights_, facts_).walk(graph, frame);
    if (failed(outputs)) return {};
    for (auto [declared, value] : llvm::zip(graph.outputs, *outputs)) {
      if (failed(checkOutput(declared, value))) return {};
    }
    facts_.enforce(builder_);
    func::ReturnOp::create(builder_, nowhere, *outputs);
    function.setType(
        builder_.getFunctionType(body.getArgumentTypes(), ValueRange(*outputs).getTypes()));
    function.setAllArgAttrs(namesOf(llvm::make_pointee_range(inputs)));
    function.setAllResultAttrs(namesOf(ArrayRef(graph.outputs)));
    return module;
  }

  StringRef path_;
  const ModelProto& model_;
  WeightReader weights_;
  OpBuilder builder_;
  SizeReplacements fixed_;
  SizeFacts facts_;
  bool isStatic_ = false;
};

}  // namespace

OwningOpRef<ModuleOp> importModel(StringRef path, const Dims& dims, MLIRContext* context) {
  auto refuse = [&](llvm::Error error) {
    emitError(UnknownLoc::get(context), toString(std::move(error)));
    return nullptr;
  };
  llvm::Expected<SharedFile> file = mapFile(path);
  if (!file) return refuse(file.takeError());
  llvm::Expected<ModelProto> model = decodeModel((*file)->getBuffer());
  if (!model) return refuse(model.takeError());
  if (llvm::Error error = checkSupport(*model)) return refuse(std::move(error));
  OwningOpRef<ModuleOp> module = Importer(path, *model, *file, context).import(dims);
  return module && succeeded(checkGraphRules(*module)) ? std::move(module) : nullptr;
}

}  // namespace ingot::onnx
