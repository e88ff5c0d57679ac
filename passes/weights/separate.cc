/*!
 * \file separate.cc
 * \brief Takes all that follows from the weights alone out of a graph, to be computed once.
 */
#include "passes/weights/separate.h"

#include "dialects/kernel/product.h"
#include "dialects/routines.h"
#include "expanders/formula.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;
using expanders::Tensor;

bool widens(Operation* op) {
  return isa_and_present<CastOp>(op) &&
         bytesOf(elementOf(op->getResult(0))) > bytesOf(elementOf(op->getOperand(0)));
}

/*! \brief The 16-bit type that a float32 tensor was widened from, or else its own. */
Type storedElement(Value value) {
  while (auto view = value.getDefiningOp<ViewOp>()) value = view->getOperand(0);
  Operation* op = value.getDefiningOp();
  bool wasFloat = widens(op) && isFloat(elementOf(op->getOperand(0))) && elementOf(value).isF32();
  return elementOf(wasFloat ? op->getOperand(0) : value);
}

class Separator {
 public:
  Separator(func::FuncOp graph, const Target& target) : graph_(graph), target_(target) {}

  OwningOpRef<func::FuncOp> run() {
    for (Operation& op : graph_.front().without_terminator()) {
      if (auto product = dyn_cast<MatMulOp>(op); product && !target_.isGpu()) pack(product);
      if (isBarrier(&op)) unpacked_.clear();
      classify(&op);
    }
    SmallVector<Value> stored = findStored();
    OwningOpRef<func::FuncOp> preparation = outline(stored);
    for (Value value : stored) {
      Builder builder(graph_);
      auto name = builder.getDictionaryAttr({{kNameAttr, builder.getStringAttr(nameOf(value))}});
      value.replaceAllUsesWith(graph_.front().addArgument(value.getType(), value.getLoc()));
      names_.push_back(name);
    }
    for (Operation& op :
         llvm::make_early_inc_range(llvm::drop_begin(llvm::reverse(graph_.front())))) {
      if (op.use_empty() && !isBarrier(&op)) op.erase();
    }
    SmallVector<DictionaryAttr> names;
    graph_.getAllArgAttrs(names);
    names.append(names_);
    graph_.setType(FunctionType::get(graph_.getContext(), graph_.front().getArgumentTypes(),
                                     graph_.getResultTypes()));
    graph_.setAllArgAttrs(names);
    return preparation;
  }

 private:
  /*! \brief A value that is known at compile time. */
  struct Fixed {
    int64_t elements = 0;  //!< Of the weights that it comes from.
    int64_t bytes = 0;
    Operation* weight = nullptr;  //!< The largest of those.
  };

  static int64_t countOf(Value value) { return cast<ShapedType>(value.getType()).getNumElements(); }

  std::string nameOf(Value value) const { return sourceName(fixed_.at(value).weight); }

  void classify(Operation* op) {
    if (op->getNumResults() != 1 || isa<ExtentOp, KernelOp>(op) || isBarrier(op) ||
        isRoutine(op, Routine::Collect) || isRoutine(op, Routine::Attention) ||
        !cast<ShapedType>(op->getResult(0).getType()).hasStaticShape()) {
      return;
    }
    if (auto slice = dyn_cast<SliceOp>(op)) {
      if (!llvm::all_of(slice.getStarts().getValues(),
                        [](const Expr& x) { return x.asConstant(); }))
        return;
    }
    Fixed own = isa<WeightOp>(op) ? Fixed{countOf(op->getResult(0)),
                                          byteCount(op->getResult(0)).constantPart(), op}
                                  : Fixed();
    for (Value operand : op->getOperands()) {
      auto found = fixed_.find(operand);
      if (found == fixed_.end()) return;
      if (found->second.elements > own.elements) own.weight = found->second.weight;
      own.elements = std::min(own.elements + found->second.elements, kMaxElements);
      own.bytes = std::min(own.bytes + found->second.bytes, kMaxElements);
    }
    fixed_[op->getResult(0)] = own;
  }

  bool isWorthStoring(Value value) const {
    constexpr int64_t kSlack = 1024;
    // Weights of fewer bits than a byte stay small, and are unpacked where they are used.
    constexpr int64_t kMostGrowth = 4;
    auto found = fixed_.find(value);
    return found != fixed_.end() && found->second.weight &&
           countOf(value) <= 2 * found->second.elements + kSlack &&
           byteCount(value).constantPart() <= kMostGrowth * (found->second.bytes + 2 * kSlack);
  }

  void pack(MatMulOp product) {
    Value factor = product.getRhs();
    if (!isWorthStoring(factor) || fixed_.contains(product.getLhs())) return;
    if (Value known = unpacked_.lookup(factor)) return product.getRhsMutable().assign(known);
    OpBuilder builder(product);
    expanders::Scope scope(builder, product.getLoc());
    Operation* before = product->getPrevNode();
    Shape shape = shapeOf(factor);
    int64_t columns = RegisterTile(shape[2], elementOf(factor), target_).columns();
    Expr panels = ceilDiv(shape[2], columns);
    Tensor narrow = expanders::cast({scope, factor}, storedElement(factor));
    Tensor padded = pad(narrow, 2, 0, panels * columns - shape[2], 0);
    Tensor packed = transpose(reshape(padded, {shape[0], shape[1], panels, columns}), {0, 2, 1, 3});
    for (Operation* op = before->getNextNode(); op != product; op = op->getNextNode()) classify(op);
    // The views that undo the packing are left unclassified, and so stay in the graph.
    packed_.insert(packed.value());
    Tensor plain =
        slice(reshape(transpose(packed, {0, 2, 1, 3}), padded.shape()), 2, {0, shape[2]});
    product.getRhsMutable().assign(unpacked_[factor] =
                                       expanders::cast(plain, elementOf(factor)).value());
  }

  /*! \brief The last values on the way from the weights that are worth a buffer. */
  SmallVector<Value> findStored() const {
    DenseSet<Value> needed(llvm::from_range, graph_.front().back().getOperands());
    SmallVector<Value> stored;
    for (Operation& op : llvm::reverse(graph_.front().without_terminator())) {
      if (!isBarrier(&op) &&
          llvm::none_of(op.getResults(), [&](Value value) { return needed.contains(value); }))
        continue;
      Value value = op.getResult(0);
      bool isFree = isa<ReshapeOp, BroadcastOp, WindowOp>(op) || widens(&op) ||
                    (isa<SliceOp>(op) && !op.getOperand(0).hasOneUse());
      if (packed_.contains(value) || (isWorthStoring(value) && !isFree)) {
        stored.push_back(value);
      } else {
        needed.insert_range(op.getOperands());
      }
    }
    std::ranges::reverse(stored);
    return stored;
  }

  OwningOpRef<func::FuncOp> outline(ArrayRef<Value> stored) const {
    DenseSet<Value> needed(llvm::from_range, stored);
    SmallVector<Operation*> ops;
    for (Operation& op : llvm::reverse(graph_.front().without_terminator())) {
      if (!needed.contains(op.getResult(0))) continue;
      needed.insert_range(op.getOperands());
      ops.push_back(&op);
    }
    OpBuilder builder(graph_.getContext());
    auto function =
        func::FuncOp::create(builder, graph_.getLoc(), "weights",
                             builder.getFunctionType({}, ValueRange(stored).getTypes()));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    IRMapping copies;
    for (Operation* op : llvm::reverse(ops)) builder.clone(*op, copies);
    func::ReturnOp::create(builder, graph_.getLoc(), llvm::map_to_vector(stored, [&](Value value) {
                             return copies.lookup(value);
                           }));
    return function;
  }

  mutable func::FuncOp graph_;
  const Target& target_;
  DenseMap<Value, Fixed> fixed_;
  DenseSet<Value> packed_;
  DenseMap<Value, Value> unpacked_;  //!< By the factor that it replaces.
  SmallVector<DictionaryAttr> names_;
};

}  // namespace

OwningOpRef<func::FuncOp> separateWeights(func::FuncOp graph, const Target& target) {
  if (graph.getOps<WeightOp>().empty()) return {};
  return Separator(graph, target).run();
}

}  // namespace ingot::passes
