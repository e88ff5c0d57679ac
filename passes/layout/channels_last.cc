/*!
 * \file channels_last.cc
 * \brief gk-channels-last: moves the channels of convolutions, and of what lies between, last.
 */
#include "dialects/kernel/launch.h"
#include "expanders/registry.h"
#include "passes/estimate/scheduler.h"
#include "passes/layout/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_CHANNELSLASTPASS
#include "passes/layout/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "passes/layout/passes.h.inc"

using namespace mlir;
using namespace gk;

/*! \brief Moves the entry of axis 1 to the end. */
template <typename List>
List turned(List list) {
  std::rotate(list.begin() + 1, list.begin() + 2, list.end());
  return list;
}

Type turnedType(Value value) { return tensorType(turned(shapeOf(value)), elementOf(value)); }
int64_t rankOf(Value value) { return cast<ShapedType>(value.getType()).getRank(); }
int64_t turnedAxis(int64_t axis, Value value) {
  return axis == 1 ? rankOf(value) - 1 : std::max<int64_t>(axis - 1, 0);
}

bool isChannelsFirst(Operation* op) {
  auto composite = dyn_cast<CompositeOp>(op);
  return composite && composite.getCallee() == "Conv" &&
         !composite.getOptions().contains("format") &&
         !composite.getOptions().contains("data_format");
}

bool canTurn(Operation* op) {
  if (op->getNumResults() != 1 || rankOf(op->getResult(0)) < 3) return false;
  if (auto window = dyn_cast<WindowOp>(op)) return window.getAxis() > 1;
  if (auto reshape = dyn_cast<ReshapeOp>(op)) {
    return rankOf(reshape.getInput()) >= 3 &&
           ArrayRef<Expr>(shapeOf(reshape.getInput())).take_front(2) ==
               ArrayRef<Expr>(shapeOf(reshape.getResult())).take_front(2);
  }
  return isa<ElementwiseOp, BroadcastOp, ConcatOp, SliceOp, ReduceOp>(op);
}

/*! \brief Padding is turned too. The copy that it makes can then serve as the transposition. */
bool pads(Operation* op) {
  auto isData = [](Value part) {
    return !isa_and_present<ConstantOp, BroadcastOp>(part.getDefiningOp());
  };
  return isa_and_present<ConcatOp>(op) && llvm::count_if(op->getOperands(), isData) == 1;
}

/*! \brief Builds a turned twin beside each op that can have one, and leaves the graph intact. */
class Twins {
 public:
  explicit Twins(func::FuncOp graph) : builder_(graph.getContext()) {
    auto hasTwin = [&](Value value) { return twins_.contains(value); };
    for (Operation* op :
         llvm::to_vector(llvm::make_pointer_range(graph.front().without_terminator()))) {
      if (!isChannelsFirst(op) && !(canTurn(op) && llvm::any_of(op->getOperands(), hasTwin)))
        continue;
      builder_.setInsertionPointAfter(op);
      Value twin = build(op);
      twins_[op->getResult(0)] = twin;
    }
  }

  double savedMicros(const Target& target) const {
    double saved = 0;
    for (auto [value, twin] : twins_) {
      Operation* op = value.getDefiningOp();
      if (isChannelsFirst(op))
        saved += microsOf(op, target) - microsOf(twin.getDefiningOp(), target);
      if (leaves(value)) saved -= copyMicros(assumedBytes(value.getType()), target);
    }
    for (auto [value, twin] : entries_) {
      if (!value.getDefiningOp<WeightOp>())
        saved -= copyMicros(assumedBytes(value.getType()), target);
    }
    return saved;
  }

  void commit() {
    for (auto [value, twin] : twins_) {
      SmallVector<int64_t> back = llvm::to_vector(llvm::seq(rankOf(value)));
      std::rotate(back.begin() + 1, back.end() - 1, back.end());
      builder_.setInsertionPointAfterValue(twin);
      value.replaceAllUsesWith(
          TransposeOp::create(builder_, twin.getLoc(), value.getType(), twin, back));
      value.getDefiningOp()->erase();
    }
  }

  void discard() {
    for (Operation* op : llvm::reverse(built_)) op->erase();
  }

 private:
  bool leaves(Value value) const {
    return llvm::any_of(value.getUsers(), [&](Operation* user) {
      return user->getNumResults() == 0 || !twins_.contains(user->getResult(0));
    });
  }

  /*! \brief Of a convolution as a kernel of its own. Equal ones are priced once. */
  double microsOf(Operation* op, const Target& target) const {
    auto [known, isNew] = prices_.try_emplace(
        {op->getAttrDictionary(), op->getOperand(0).getType(), op->getOperand(1).getType()});
    if (!isNew) return known->second;
    OpBuilder builder(op->getContext());
    OwningOpRef<func::FuncOp> alone =
        func::FuncOp::create(op->getLoc(), "alone", builder.getFunctionType({}, {}));
    Block& block = *alone->addEntryBlock();
    builder.setInsertionPointToEnd(&block);
    expanders::Scope scope(builder, op->getLoc());
    auto argument = [&](Value x) {
      return expanders::Tensor(scope, block.addArgument(x.getType(), x.getLoc()));
    };
    Value result =
        expanders::expandByName("Conv", {scope,
                                         llvm::map_to_vector(op->getOperands(), argument),
                                         {scope, cast<CompositeOp>(op).getOptions()}})[0]
            .value();
    // The groups of a result may be interleaved by whatever reads it.
    while (result.getDefiningOp<ViewOp>()) result = result.getDefiningOp()->getOperand(0);
    auto spaces =
        llvm::expectedToStdOptional(buildSpaces({{result}, [](Operation*) { return true; }}));
    return known->second = spaces ? chooseSchedules(*spaces, target).micros : 0;
  }

  Value twinOf(Value value) {
    if (Value twin = twins_.lookup(value)) return twin;
    if (Operation* op = value.getDefiningOp();
        isa_and_present<ConstantOp, BroadcastOp>(op) || pads(op))
      return build(op);
    if (!entries_.contains(value)) {
      auto order = turned(llvm::to_vector(llvm::seq(rankOf(value))));
      built_.push_back(
          TransposeOp::create(builder_, value.getLoc(), turnedType(value), value, order));
      entries_[value] = built_.back()->getResult(0);
    }
    return entries_[value];
  }

  Value build(Operation* op) {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value x) { return twinOf(x); });
    Operation* twin = built_.emplace_back(builder_.clone(*op));
    twin->setOperands(operands);
    twin->getResult(0).setType(turnedType(op->getResult(0)));
    Value result = twin->getResult(0);
    if (auto convolution = dyn_cast<CompositeOp>(twin)) {
      NamedAttrList options(convolution.getOptions());
      options.set("format", builder_.getStringAttr("NHWC"));
      convolution.setOptionsAttr(options.getDictionary(op->getContext()));
    } else if (auto concat = dyn_cast<ConcatOp>(twin)) {
      concat.setAxis(turnedAxis(concat.getAxis(), result));
    } else if (auto window = dyn_cast<WindowOp>(twin)) {
      window.setAxis(window.getAxis() - 1);
    } else if (auto slice = dyn_cast<SliceOp>(twin)) {
      slice.setStartsAttr(
          SizesAttr::get(op->getContext(), turned(Shape(slice.getStarts().getValues()))));
      slice.setSteps(turned(llvm::to_vector(slice.getSteps())));
    } else if (auto reduce = dyn_cast<ReduceOp>(twin)) {
      auto axes = llvm::map_to_vector(reduce.getAxes(),
                                      [&](int64_t axis) { return turnedAxis(axis, result); });
      llvm::sort(axes);
      reduce.setAxes(axes);
    }
    return result;
  }

  OpBuilder builder_;
  llvm::MapVector<Value, Value> twins_;
  llvm::MapVector<Value, Value> entries_;  //!< Tensors that are transposed on their way in.
  SmallVector<Operation*> built_;
  mutable DenseMap<std::tuple<Attribute, Type, Type>, double> prices_;
};

struct ChannelsLastPass : impl::ChannelsLastPassBase<ChannelsLastPass> {
  ChannelsLastPass() = default;
  explicit ChannelsLastPass(Target target) : target(std::move(target)) {}

  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (llvm::none_of(graph.getOps<CompositeOp>(), isChannelsFirst)) return;
    for (CompositeOp op : llvm::make_early_inc_range(graph.getOps<CompositeOp>())) {
      if (failed(isChannelsFirst(op) ? expanders::verifyComposite(op)
                                     : expanders::expandComposite(op)))
        return signalPassFailure();
    }
    Twins twins(graph);
    twins.savedMicros(target) > 0 ? twins.commit() : twins.discard();
  }

  Target target;
};

}  // namespace

std::unique_ptr<Pass> createChannelsLastPass(const Target& target) {
  return std::make_unique<ChannelsLastPass>(target);
}

void registerLayoutPasses() { registerPasses(); }

}  // namespace ingot::passes
