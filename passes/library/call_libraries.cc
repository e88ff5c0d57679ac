/*!
 * \file call_libraries.cc
 * \brief gk-call-libraries: makes each matrix product of floats a kernel that a library runs.
 */
#include "dialects/index_map.h"
#include "passes/library/factors.h"
#include "passes/library/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_CALLLIBRARIESPASS
#include "passes/library/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "passes/library/passes.h.inc"

using namespace mlir;
using namespace gk;

/*! \brief The 16-bit type that both factors were widened from, or null. */
Type narrowTypeOf(MatMulOp product) {
  if (!elementOf(product.getResult()).isF32()) return {};
  Builder builder(product);
  for (Type narrow : {builder.getF16Type(), builder.getBF16Type()}) {
    auto cameFrom = [&](Value factor) {
      return elementOf(findOrigin(factor, 0, narrow).tensor) == narrow;
    };
    if (llvm::all_of(product->getOperands(), cameFrom)) return narrow;
  }
  return {};
}

/*! \brief The ops after a product that its call could do too. */
struct Epilogue {
  Value result;
  OpOperand* term = nullptr;  //!< What is added.

  // No library promises that its ReLU keeps NaN or its GELU 4 ulp, so neither is used.
  Epilogue(Value product, Type narrow, bool adds) : result(product) {
    while (result.hasOneUse()) {
      OpOperand& use = *result.use_begin();
      Operation* user = use.getOwner();
      bool isWide = elementOf(result) == elementOf(product);
      if (isa<AddOp>(user) && adds && isWide && !term) {
        term = &user->getOpOperand(1 - use.getOperandNumber());
      } else if (!isa<ReshapeOp>(user) &&
                 !(isa<CastOp>(user) && isWide && elementOf(user->getResult(0)) == narrow)) {
        return;
      }
      result = user->getResult(0);
    }
  }
};

/*! \brief Adds the epilogue's term to the call, if it is a bias or a matrix of the result's type.
 */
bool takeTerm(MatMulOp product, const Epilogue& epilogue, Factors& factors) {
  Type element = elementOf(epilogue.result);
  bool rounds = element != elementOf(product.getResult());
  Expr position = Expr::index(0, elementCount(product.getResult()));
  Origin term = findOrigin(epilogue.term->get(), position, rounds ? element : Type());
  if (elementOf(term.tensor) != element || term.tensor.getDefiningOp<ConstantOp>()) return false;

  bool isBias = elementCount(term.tensor) == factors.biasLength && factors.biasLength != 1 &&
                term.offset == mod(floorDiv(position, factors.biasRepeat), factors.biasLength);
  if (factors.routine == Routine::Convolution) {
    // cuDNN may add the bias to a result that it has rounded.
    if (!isBias || rounds) return false;
  } else {
    // A product without terms is never run, so nothing would be added to it.
    if (!isNonNegative(shapeOf(product.getLhs())[2] - 2)) return false;
    if (!isBias && term.offset != position) return false;
  }
  factors.tensors.push_back(term.tensor);
  factors.geometry[factors.termField] = isBias ? 1 : 2;
  return true;
}

/*! \brief Clones what lies between a value and the tensor that it comes from. */
Value cloneUpTo(OpBuilder& builder, Value value, Value tensor, Value replacement) {
  if (value == tensor) return replacement;
  Operation* op = value.getDefiningOp();
  IRMapping operands;
  for (Value operand : op->getOperands()) {
    if (!operands.contains(operand))
      operands.map(operand, cloneUpTo(builder, operand, tensor, replacement));
  }
  return builder.clone(*op, operands)->getResult(0);
}

void outlineCall(MatMulOp product, const Factors& factors, const Epilogue& epilogue) {
  Location loc = product.getLoc();
  OpBuilder builder(epilogue.result.getDefiningOp());
  SmallVector<Value> operands;
  for (Value tensor : factors.tensors) operands.push_back(inBuffer(builder, tensor));
  auto kernel = KernelOp::create(builder, loc, epilogue.result.getType(), operands);
  kernel.setRoutine(factors.routine);
  kernel.setGeometryAttr(SizesAttr::get(builder.getContext(), factors.geometry));

  Block* body = builder.createBlock(&kernel.getRegion());
  SmallVector<OpOperand*> uses(llvm::make_pointer_range(product->getOpOperands()));
  // The image of a convolution comes first, whichever factor it is in.
  if (factors.routine == Routine::Convolution && factors.geometry[4] == 0)
    std::swap(uses[0], uses[1]);
  if (epilogue.term) uses.push_back(epilogue.term);
  DenseMap<OpOperand*, Value> inside;
  for (auto [use, tensor, operand] : llvm::zip_equal(uses, factors.tensors, operands)) {
    Value argument = body->addArgument(operand.getType(), loc);
    if (argument.getType() != tensor.getType())
      argument = ReshapeOp::create(builder, tensor.getLoc(), tensor.getType(), argument);
    inside[use] = cloneUpTo(builder, use->get(), tensor, argument);
  }
  Value last;
  for (Operation* op = product;; op = *op->user_begin()) {
    Operation* copy = builder.clone(*op);
    for (OpOperand& use : op->getOpOperands())
      copy->setOperand(use.getOperandNumber(), inside.lookup_or(&use, last));
    last = copy->getResult(0);
    if (op->getResult(0) == epilogue.result) break;
  }
  YieldOp::create(builder, loc, last);
  Value(epilogue.result).replaceAllUsesWith(kernel.getResult(0));
}

void callLibrary(MatMulOp product) {
  Type narrow = narrowTypeOf(product);
  // cuDNN gives its result in the type of its operands.
  bool narrows = elementOf(Epilogue(product, narrow, /*adds=*/false).result) == narrow;
  std::optional<Factors> factors = asConvolution(product, narrows ? narrow : Type());
  if (factors && elementOf(factors->tensors[0]) != narrow) narrow = {};
  if (!factors) factors = asMatrices(product, narrow);

  Epilogue epilogue(product, narrow, /*adds=*/true);
  if (epilogue.term && !takeTerm(product, epilogue, *factors))
    epilogue = Epilogue(product, narrow, /*adds=*/false);
  outlineCall(product, *factors, epilogue);
}

struct CallLibrariesPass : impl::CallLibrariesPassBase<CallLibrariesPass> {
  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (graph.isExternal() || graph.getOps<MatMulOp>().empty()) return;
    auto isEmpty = [](Value factor) { return elementCount(factor) == 0; };
    for (MatMulOp product : llvm::to_vector(graph.getOps<MatMulOp>())) {
      if (isFloat(elementOf(product.getResult())) && llvm::none_of(product->getOperands(), isEmpty))
        callLibrary(product);
    }
    for (Operation& op : llvm::make_early_inc_range(llvm::reverse(graph.front()))) {
      if (isOpTriviallyDead(&op)) op.erase();
    }
  }
};

}  // namespace

void registerLibraryPasses() { registerPasses(); }

}  // namespace ingot::passes
