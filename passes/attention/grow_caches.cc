/*!
 * \file grow_caches.cc
 * \brief gk-grow-caches: lets the keys and values of attention grow in the caller's buffer.
 */
#include "expanders/formula.h"
#include "passes/attention/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_GROWCACHESPASS
#include "passes/attention/passes.h.inc"

namespace {

using namespace mlir;
using namespace gk;
using expanders::Tensor;

bool isAttendedTo(Value value) {
  constexpr size_t kMostSteps = 32;
  llvm::SetVector<Operation*> seen(llvm::from_range, value.getUsers());
  for (size_t next = 0; next < std::min(seen.size(), kMostSteps); ++next) {
    if (isa<MatMulOp, AttendOp>(seen[next])) return true;
    if (isa<ElementwiseOp, ViewOp>(seen[next])) seen.insert_range(seen[next]->getUsers());
  }
  return false;
}

bool isCache(ConcatOp concat) {
  Value past = concat.getInputs().front();
  return concat.getInputs().size() == 2 && isa<BlockArgument>(past) && past.hasOneUse() &&
         !shapeOf(past)[concat.getAxis()].asConstant() && isReal(elementOf(past)) &&
         llvm::count_if(concat->getUsers(), llvm::IsaPred<func::ReturnOp>) == 1 &&
         isAttendedTo(concat);
}

void append(ConcatOp concat, OpOperand& output) {
  OpBuilder builder(concat);
  Location loc = concat.getLoc();
  expanders::Scope scope(builder, loc);
  auto axis = static_cast<int64_t>(concat.getAxis());
  Shape shape = shapeOf(concat.getResult());
  Shape room = shape;
  room[axis] = room[axis] + Expr::symbol(kSpareRows);
  SmallVector<Value> operands = {concat.getInputs()[0],
                                 CopyOp::create(builder, loc, concat.getInputs()[1])};
  auto kernel = KernelOp::create(builder, loc, tensorType(room, elementOf(concat)), operands);
  Expr rowBytes = product(ArrayRef(shape).drop_front(axis + 1)) * bytesOf(elementOf(concat));
  Shape geometry = {axis, product(ArrayRef(shape).take_front(axis))};
  for (Value tensor : {operands[0], operands[1], Value(kernel.getResult(0))})
    geometry.push_back(shapeOf(tensor)[axis] * rowBytes);
  kernel.setRoutine(Routine::Append);
  kernel.setGeometryAttr(SizesAttr::get(builder.getContext(), geometry));
  concat.replaceAllUsesWith(
      expanders::slice({scope, kernel.getResult(0)}, axis, {0, shape[axis]}).value());
  output.set(kernel.getResult(0));

  Block* body =
      builder.createBlock(&kernel.getRegion(), {}, ValueRange(operands).getTypes(), {loc, loc});
  Tensor joined =
      expanders::concat({{scope, body->getArgument(0)}, {scope, body->getArgument(1)}}, axis);
  YieldOp::create(builder, loc, pad(joined, axis, 0, Expr::symbol(kSpareRows), 0).value());
  concat.erase();
}

struct GrowCachesPass : impl::GrowCachesPassBase<GrowCachesPass> {
  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (graph.isExternal()) return;
    Operation* results = graph.front().getTerminator();
    for (OpOperand& output : results->getOpOperands()) {
      auto concat = output.get().getDefiningOp<ConcatOp>();
      if (concat && !updatedInput(graph, output.getOperandNumber()) && isCache(concat))
        append(concat, output);
    }
    graph.setType(
        FunctionType::get(&getContext(), graph.getArgumentTypes(), results->getOperandTypes()));
  }
};

}  // namespace
}  // namespace ingot::passes
