/*!
 * \file nodes.cc
 * \brief Translates each primitive into nodes.
 */
#include "compiler/reference/nodes.h"

#include "dialects/requirements.h"
#include "dialects/routines.h"
#include "dialects/weights.h"
#include "llvm/ADT/TypeSwitch.h"

namespace ingot::reference {
namespace {

using mlir::Operation;
using mlir::Value;
using runtime::Shape;

int64_t countAfter(const Shape& shape, size_t axis) {
  return countOf(std::span(shape).subspan(axis + 1));
}

Element elementOf(gk::ConstantOp op) {
  if (auto real = mlir::dyn_cast<mlir::FloatAttr>(op.getValue())) {
    return realElement(real.getValueAsDouble());
  }
  uint64_t bits = mlir::cast<mlir::IntegerAttr>(op.getValue()).getValue().getZExtValue();
  return integerElement(integerFormat(dtypeOf(op)).wrap(bits));
}

class Translator {
 public:
  explicit Translator(const NamedSizes& sizes) : sizes_(sizes) {}

  llvm::Error bind(mlir::BlockArgument argument, const runtime::TensorView& given) {
    Shape expected = shape(argument);
    if (given.dtype != dtypeOf(argument) || !llvm::equal(given.shape, expected)) {
      return llvm::createStringError("input " + llvm::Twine(argument.getArgNumber()) + " is " +
                                     nameOf(given.dtype) + runtime::formatShape(given.shape) +
                                     ", expected " + nameOf(dtypeOf(argument)) +
                                     runtime::formatShape(expected));
    }
    for (int part = 0; part < partCount(argument); ++part) {
      parts_[argument].push_back(add(argument, Memory{given.data, given.dtype, part}));
    }
    return llvm::Error::success();
  }

  llvm::Error translate(Operation* op) {
    if (!mlir::isa<gk::GKDialect>(op->getDialect()) ||
        mlir::isa<gk::CompositeOp, gk::KernelOp, gk::AttendOp>(op)) {
      return llvm::createStringError(gk::sourceName(op) + ": not a primitive");
    }
    for (const gk::Requirement& need : gk::requirementsOf(op)) {
      int64_t slack = evaluate(need.right, sizes_) - evaluate(need.left, sizes_);
      if (need.exact ? slack == 0 : slack >= 0) continue;
      return llvm::createStringError(gk::sourceName(op) + ": " + need.message);
    }
    Parts parts;
    for (int part = 0; part < partCount(op->getResult(0)); ++part) {
      parts.push_back(translatePart(op, part));
    }
    parts_[op->getResult(0)] = parts;
    return llvm::Error::success();
  }

  Nodes finish(mlir::ValueRange results) {
    for (Value result : results) nodes_.results.push_back(parts_.at(result));
    return std::move(nodes_);
  }

 private:
  static int partCount(Value value) { return isComplex(dtypeOf(value)) ? 2 : 1; }
  Shape shape(Value value) const { return shapeOf(value, sizes_); }

  NodeId add(Value like, Node::Op op, llvm::ArrayRef<NodeId> operands = {}) {
    nodes_.all.push_back({.op = std::move(op),
                          .type = partOf(dtypeOf(like)),
                          .count = countOf(shape(like)),
                          .operands = llvm::SmallVector<NodeId, 3>(operands)});
    return static_cast<NodeId>(nodes_.all.size()) - 1;
  }

  NodeId translatePart(Operation* op, int part) {
    llvm::SmallVector<NodeId, 3> operands;
    for (Value operand : op->getOperands()) {
      const Parts& parts = parts_.at(operand);
      operands.push_back(part == 0 ? parts.front() : parts.back());
    }
    if (mlir::isa<gk::ReshapeOp, gk::CopyOp, gk::RealOp>(op)) return operands[0];
    if (mlir::isa<gk::ImagOp>(op)) return parts_.at(op->getOperand(0)).back();
    if (mlir::isa<gk::ComplexOp>(op)) return operands[part];
    Value result = op->getResult(0);
    if (mlir::isa<gk::IotaOp>(op)) operands.push_back(add(result, Counter{}));
    if (mlir::isa<gk::ViewOp>(op) && nodes_.all[operands[0]].is<Constant>()) {
      return add(result, nodes_.all[operands[0]].op);
    }
    NodeId id = add(result, describe(op), operands);
    nodes_.all[id].stored = gk::isBarrier(op);
    return id;
  }

  Node::Op describe(Operation* any) {
    Shape to = shape(any->getResult(0));
    Shape from = any->getNumOperands() ? shape(any->getOperand(0)) : Shape();
    return llvm::TypeSwitch<Operation*, Node::Op>(any)
        .Case([&](gk::ConstantOp op) { return Constant{elementOf(op)}; })
        .Case([&](gk::WeightOp op) { return Memory{bytesOf(op).bytes_begin(), dtypeOf(op)}; })
        .Case([&](gk::ExtentOp op) {
          return Constant{integerElement(evaluate(op.getValue().getValues()[0], sizes_))};
        })
        .Case([&](gk::ElementwiseOp op) {
          mlir::OperandRange operands = op->getOperands();
          return Elementwise{op.getScalarOp(), partOf(dtypeOf(operands.back())),
                             partOf(dtypeOf(op->getResult(0))), llvm::all_equal(operands)};
        })
        .Case<gk::IotaOp, gk::ViewOp>([&](auto) { return layoutOf(any, from, to); })
        .Case([&](gk::ConcatOp op) {
          Concat concat{{0}};
          for (Value input : op.getInputs()) {
            int64_t length = shape(input)[op.getAxis()] * countAfter(to, op.getAxis());
            concat.starts.push_back(concat.starts.back() + length);
          }
          return concat;
        })
        .Case([&](gk::GatherOp op) {
          return Gather{from[op.getAxis()], countOf(shape(op.getIndices())),
                        countAfter(from, op.getAxis())};
        })
        .Case([&](gk::ReduceOp op) {
          Reduce reduce{.combiner = op.getCombiner(), .innermostKept = false};
          for (auto [axis, extent, stride] : llvm::enumerate(from, stridesOf(from))) {
            bool kept = !llvm::is_contained(op.getAxes(), static_cast<int64_t>(axis));
            (kept ? reduce.kept : reduce.combined).addAxis(extent, stride);
            if (extent != 1) reduce.innermostKept = kept;
          }
          return reduce;
        })
        .Case([&](gk::ScanOp op) {
          return Scan{op.getCombiner(), to[op.getAxis()], countAfter(to, op.getAxis())};
        })
        .Case([&](gk::ScatterOp op) {
          return Scatter{op.getCombiner(), to[0], to[1], shape(op.getIndices())[0]};
        })
        .Case([&](gk::MatMulOp) { return MatMul{to[1], from[2], to[2]}; })
        .Case([&](gk::RoutineOp op) {
          Routine routine{op};
          for (Value tensor : llvm::concat<Value>(op->getOperands(), op->getResults()))
            routine.shapes.push_back(shape(tensor));
          for (const std::string& name : gk::namesMeasuredBy(op))
            routine.measured.push_back(sizes_.at(name));
          return routine;
        })
        .DefaultUnreachable("a primitive without a meaning");
  }

  Layout layoutOf(Operation* op, const Shape& from, const Shape& to) {
    const std::vector<int64_t> dense = stridesOf(from);
    std::vector<int64_t> strides = dense;
    int64_t base = 0;
    if (auto iota = mlir::dyn_cast<gk::IotaOp>(op)) {
      strides.assign(to.size(), 0);
      strides[iota.getAxis()] = 1;
    } else if (auto transpose = mlir::dyn_cast<gk::TransposeOp>(op)) {
      for (auto [axis, source] : llvm::enumerate(transpose.getPermutation())) {
        strides[axis] = dense[source];
      }
    } else if (auto slice = mlir::dyn_cast<gk::SliceOp>(op)) {
      for (auto [axis, start, step] :
           llvm::enumerate(slice.getStarts().getValues(), slice.getSteps())) {
        base += evaluate(start, sizes_) * dense[axis];
        strides[axis] *= step;
      }
    } else if (auto window = mlir::dyn_cast<gk::WindowOp>(op)) {
      size_t axis = window.getAxis();
      strides[axis] *= window.getDilation();
      strides.insert(strides.begin() + axis, dense[axis] * window.getStep());
    } else {
      assert(mlir::isa<gk::BroadcastOp>(op));
      for (size_t axis = 0; axis < from.size(); ++axis) {
        if (from[axis] == 1) strides[axis] = 0;
      }
    }
    Layout layout(base);
    for (auto [extent, stride] : llvm::zip_equal(to, strides)) layout.addAxis(extent, stride);
    return layout;
  }

  const NamedSizes& sizes_;
  llvm::DenseMap<Value, Parts> parts_;
  Nodes nodes_;
};

}  // namespace

llvm::Expected<Nodes> buildNodes(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                                 const NamedSizes& sizes) {
  if (inputs.size() != block.getNumArguments()) {
    return llvm::createStringError("got " + llvm::Twine(inputs.size()) + " inputs, expected " +
                                   llvm::Twine(block.getNumArguments()));
  }
  Translator translator(sizes);
  for (auto [argument, given] : llvm::zip_equal(block.getArguments(), inputs)) {
    if (llvm::Error error = translator.bind(argument, given)) return error;
  }
  llvm::DenseSet<Operation*> live = {block.getTerminator()};
  for (Operation& op : llvm::reverse(block)) {
    if (gk::isBarrier(&op)) live.insert(&op);
    if (!live.contains(&op)) continue;
    for (Value operand : op.getOperands()) live.insert(operand.getDefiningOp());
  }
  for (Operation& op : block.without_terminator()) {
    if (!live.contains(&op)) continue;
    if (llvm::Error error = translator.translate(&op)) return error;
  }
  return translator.finish(block.getTerminator()->getOperands());
}

}  // namespace ingot::reference
