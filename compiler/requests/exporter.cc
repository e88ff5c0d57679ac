/*!
 * \file exporter.cc
 * \brief Writes each op of a legal graph, leaving to implicit broadcasting what it can do.
 */
#include "compiler/requests/exporter.h"

#include "compiler/requests/legalize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace ingot::requests {
namespace {

using namespace mlir;
using Id = OpList::Id;
using Extents = OpList::Extents;

Extents writtenShape(Value tensor) {
  return extentsOf(tensor).empty() ? Extents{1} : Extents(extentsOf(tensor));
}

Json toJson(ArrayRef<int64_t> list) { return Json::array_t(list.begin(), list.end()); }

Json toJson(Attribute attribute) {
  if (auto flag = dyn_cast<BoolAttr>(attribute)) return flag.getValue();
  if (auto text = dyn_cast<StringAttr>(attribute)) return text.str();
  if (auto list = dyn_cast<ArrayAttr>(attribute)) {
    Json entries = Json::array();
    for (Attribute entry : list) entries.push_back(toJson(entry));
    return entries;
  }
  return std::visit([](auto number) { return Json(number); }, *expanders::numberOf(attribute));
}

ArrayRef<int64_t> withoutLeadingOnes(ArrayRef<int64_t> shape) {
  return shape.drop_while([](int64_t extent) { return extent == 1; });
}

std::string nameOf(gk::ScalarOp kind) {
  using enum gk::ScalarOp;
  switch (kind) {
    case Div:
      return "RealDiv";
    case Max:
      return "Maximum";
    case Eq:
      return "Equal";
    case Lt:
      return "Greater";  // Of the operands swapped.
    case Le:
      return "LessEqual";
    case Real:
      return "CReal";
    case Imag:
      return "CImag";
    default:
      std::string name = stringifyScalarOp(kind).str();
      name.front() = llvm::toUpper(name.front());
      return name;
  }
}

/*! \brief Writes every form that a value may be needed in. The list drops those that are not. */
class Exporter {
 public:
  OpList run(func::FuncOp graph, ArrayRef<std::string> inputFormats,
             ArrayRef<std::string> outputFormats) {
    for (auto [input, format] : llvm::zip_equal(graph.getArguments(), inputFormats)) {
      define(input, list_.addInput(writtenShape(input), gk::elementOf(input), format));
    }
    for (Operation& op : graph.front().without_terminator()) addOp(&op);
    addResults(graph, outputFormats);
    return std::move(list_);
  }

 private:
  struct Forms {
    Id full;  //!< In the value's own shape.
    Id lean;  //!< In the smallest shape that broadcasts to that.
  };

  Id full(Value value) const { return forms_.at(value).full; }
  Id lean(Value value) const { return forms_.at(value).lean; }

  Id resize(const char* op, Id tensor, const Extents& shape) {
    return list_.addOp(op, tensor, shape, list_[tensor].element, {{"shape", toJson(shape)}});
  }

  Id reshape(Id tensor, const Extents& shape) {
    return list_[tensor].shape == shape ? tensor : resize("Reshape", tensor, shape);
  }

  void define(Value value, Id lean) {
    Extents shape = writtenShape(value);
    bool repeats = withoutLeadingOnes(list_[lean].shape) != withoutLeadingOnes(shape);
    forms_[value] = {repeats ? resize("BroadcastTo", lean, shape) : reshape(lean, shape), lean};
  }

  void addOp(Operation* op) {
    Value result = op->getResult(0);
    Id lean =
        llvm::TypeSwitch<Operation*, Id>(op)
            .Case([&](gk::ConstantOp constant) { return addConstant(constant.getValue()); })
            .Case([&](gk::BroadcastOp view) { return this->lean(view.getInput()); })
            .Case([&](gk::ReshapeOp view) { return addReshape(view); })
            .Case([&](gk::SliceOp view) { return addSlice(view); })
            .Case([&](gk::GatherOp gather) { return addGather(gather); })
            .Case([&](gk::ReduceOp reduce) { return addReduce(reduce, writtenShape(result)); })
            .Case([&](gk::CompositeOp carrier) { return addCarrier(carrier); })
            .Default([&](auto) { return addElementwise(cast<gk::ElementwiseOp>(op)); });
    define(result, lean);
  }

  /*! \brief What JSON cannot hold comes from an overflow. Some back ends refuse to divide by 0. */
  Id addConstant(TypedAttr value) {
    Type element = value.getType();
    auto real = dyn_cast<FloatAttr>(value);
    if (!real || real.getValue().isFinite()) return list_.addConstant(toJson(value), element);
    Id infinity = list_.addOp("Exp", list_.addConstant(1000.0, element), {1}, element);
    if (real.getValue().isNaN()) return list_.addOp("Sub", {infinity, infinity}, {1}, element);
    return real.getValue().isNegative() ? list_.addOp("Neg", infinity, {1}, element) : infinity;
  }

  Id addElementwise(gk::ElementwiseOp op) {
    Extents shape;
    SmallVector<Id, 3> operands;
    for (Value operand : op->getOperands()) {
      operands.push_back(lean(operand));
      const Extents& own = list_[operands.back()].shape;
      if (own.size() > shape.size()) shape.insert(shape.begin(), own.size() - shape.size(), 1);
      for (auto [extent, given] : llvm::zip(llvm::reverse(shape), llvm::reverse(own))) {
        if (given != 1) extent = given;
      }
    }
    Type element = gk::elementOf(op->getResult(0));
    Json attributes = Json::object();
    if (isa<gk::CastOp>(op)) attributes["dst_type"] = gk::dtypeName(element);
    if (isa<gk::LtOp>(op)) std::swap(operands[0], operands[1]);
    return list_.addOp(nameOf(op.getScalarOp()), operands, shape, element, attributes);
  }

  Id addReshape(gk::ReshapeOp op) {
    Value input = op.getInput();
    Extents shape = writtenShape(op);
    if (auto reduce = input.getDefiningOp<gk::ReduceOp>();
        reduce && input.hasOneUse() && shapeWithoutAxes(reduce) == shape) {
      return addReduce(reduce, shape);
    }
    if (withoutLeadingOnes(shape) == withoutLeadingOnes(extentsOf(input)) &&
        list_[lean(input)].shape.size() <= shape.size()) {
      return lean(input);
    }
    return reshape(full(input), shape);
  }

  static Extents shapeWithoutAxes(gk::ReduceOp op) {
    Extents shape = writtenShape(op);
    for (int64_t axis : llvm::reverse(op.getAxes())) shape.erase(shape.begin() + axis);
    return shape.empty() ? Extents{1} : shape;
  }

  Id addReduce(gk::ReduceOp op, const Extents& shape) {
    return list_.addOp(op.getCombiner() == gk::Combiner::Sum ? "ReduceSum" : "ReduceMax",
                       full(op.getInput()), shape, gk::elementOf(op),
                       {{"axis", toJson(op.getAxes())}, {"keep_dims", shape == writtenShape(op)}});
  }

  Id addSlice(gk::SliceOp op) {
    Extents begin;
    Extents end;
    for (auto [start, step, count, extent] : llvm::zip(op.getStarts().getValues(), op.getSteps(),
                                                       extentsOf(op), extentsOf(op.getInput()))) {
      begin.push_back(*start.asConstant());
      int64_t past = begin.back() + (count - 1) * step + (step > 0 ? 1 : -1);
      end.push_back(past < 0 ? -extent - 1 : past);  // As in Python, -1 would be the last element.
    }
    return list_.addOp(
        "StridedSlice", full(op.getInput()), writtenShape(op), gk::elementOf(op),
        {{"begin", toJson(begin)}, {"end", toJson(end)}, {"strides", toJson(op.getSteps())}});
  }

  Id addGather(gk::GatherOp op) {
    Extents shape = writtenShape(op.getInput());
    Extents inserted = writtenShape(op.getIndices());
    shape.insert(shape.erase(shape.begin() + op.getAxis()), inserted.begin(), inserted.end());
    return reshape(list_.addOp("Gather", {full(op.getInput()), full(op.getIndices())}, shape,
                               gk::elementOf(op), {{"axis", op.getAxis()}}),
                   writtenShape(op));
  }

  Id addCarrier(gk::CompositeOp op) {
    Json attributes = Json::object();
    for (NamedAttribute option : op.getOptions()) {
      attributes[option.getName().str()] = toJson(option.getValue());
    }
    auto operands = llvm::map_to_vector(op.getInputs(), [&](Value x) { return full(x); });
    Value result = op.getResult(0);
    return list_.addOp(op.getCallee().str(), operands, writtenShape(result), gk::elementOf(result),
                       attributes);
  }

  /*!
   * \brief Updates come last, after every reader of an old value. MindSpore keeps only the ops that
   * an output needs, so the first output passes through each update that is no output itself.
   */
  void addResults(func::FuncOp graph, ArrayRef<std::string> formats) {
    SmallVector<Id> results;
    DenseSet<Id> taken;
    for (Value result : graph.front().getTerminator()->getOperands()) {
      Id id = full(result);
      bool isOwn =
          list_[id].computed && (results.size() >= formats.size() || taken.insert(id).second);
      results.push_back(isOwn ? id : resize("Reshape", id, writtenShape(result)));
    }
    llvm::MapVector<unsigned, size_t> updates;  // The first result for each input.
    for (size_t result = 0; result < results.size(); ++result) {
      if (auto input = gk::updatedInput(graph, result)) updates.insert({*input, result});
    }
    for (auto [input, result] : llvm::reverse(updates)) {
      bool isOutput = result < formats.size();
      SmallVector<Id, 3> operands = {full(graph.getArgument(input)), results[result]};
      if (!isOutput) operands.push_back(results.front());
      OpList::Tensor given = list_[operands.back()];
      results[isOutput ? result : 0] =
          list_.addOp(isOutput ? "Assign" : "InplaceAssign", operands, given.shape, given.element,
                      isOutput ? Json::object() : Json{{"fake_output", false}});
    }
    for (auto [result, format] : llvm::zip(results, formats)) list_.addOutput(result, format);
  }

  OpList list_;
  DenseMap<Value, Forms> forms_;
};

}  // namespace

OpList exportGraph(func::FuncOp graph, ArrayRef<std::string> inputFormats,
                   ArrayRef<std::string> outputFormats) {
  return Exporter().run(graph, inputFormats, outputFormats);
}

}  // namespace ingot::requests
