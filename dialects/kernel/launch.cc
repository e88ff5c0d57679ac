/*!
 * \file launch.cc
 * \brief The launches of a graph of kernels, and what reports say of each.
 */
#include "dialects/kernel/launch.h"

#include "dialects/kernel/target.h"
#include "dialects/routines.h"
#include "llvm/ADT/StringSet.h"

namespace ingot::gk {

using namespace mlir;

StringRef Launch::skeleton() const {
  if (members.size() > 1) return "parallel";
  KernelOp only = members.front();
  if (CollectiveOp call = asCollective(only)) return stringifyRoutine(call.getRoutine());
  return stringifySkeleton(cast<ScheduleAttr>(only.getSchedulesAttr()[0]).getSkeleton());
}

std::vector<std::string> Launch::sourceOps() const {
  std::vector<std::string> names;
  llvm::StringSet<> seen;
  auto add = [&](const std::string& name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (KernelOp kernel : members) {
    for (Operation& op : kernel.getBody()->without_terminator()) {
      if (isa<ConstantOp>(op)) continue;
      // An op that stands for several, as a fused multiply-add does, has all of their names.
      op.getLoc()->walk([&](Location loc) {
        if (auto name = dyn_cast<NameLoc>(loc)) add(name.getName().str());
        return WalkResult::advance();
      });
      add(sourceName(&op));
    }
  }
  return names;
}

Expr Launch::bytesRead() const {
  SmallVector<Expr> sizes;
  DenseSet<Value> seen;
  for (KernelOp kernel : members) {
    for (Value operand : kernel.getOperands()) {
      if (seen.insert(operand).second) sizes.push_back(byteCount(operand));
    }
  }
  return sumOf(sizes);
}

Expr Launch::bytesWritten() const {
  SmallVector<Expr> sizes;
  for (KernelOp kernel : members) {
    for (Value result : kernel.getResults()) sizes.push_back(byteCount(result));
  }
  return sumOf(sizes);
}

double Launch::predictedMicros() const {
  double total = 0;
  for (KernelOp kernel : members) total += kernel.getMicrosAttr().getValueAsDouble();
  return total;
}

std::vector<Launch> launchesOf(func::FuncOp graph) {
  std::vector<Launch> launches;
  for (KernelOp kernel : graph.getOps<KernelOp>()) {
    if (launches.empty() || !kernel.getJoined()) launches.emplace_back();
    launches.back().members.push_back(kernel);
  }
  return launches;
}

Value overwrittenInput(Value value) {
  for (OpOperand& use : value.getUses()) {
    auto results = dyn_cast<func::ReturnOp>(use.getOwner());
    if (!results) continue;
    func::FuncOp graph = results.getParentOp();
    if (std::optional<unsigned> input = updatedInput(graph, use.getOperandNumber())) {
      return graph.getArgument(*input);
    }
  }
  return {};
}

std::optional<unsigned> overwrittenOperand(KernelOp kernel, unsigned result) {
  Value input = overwrittenInput(kernel.getResult(result));
  if (!input) return std::nullopt;
  for (OpOperand& operand : kernel->getOpOperands()) {
    if (operand.get() == input) return operand.getOperandNumber();
  }
  return std::nullopt;
}

SmallVector<std::string> symbolsOf(KernelOp kernel) {
  llvm::SetVector<StringRef> names;
  AttrTypeWalker walker;
  walker.addWalk([&](SizesAttr sizes) {
    for (const Expr& size : sizes.getValues()) {
      size.walk([&](const AtomData& atom) {
        if (atom.kind == AtomData::Kind::kSymbol) names.insert(atom.name);
      });
    }
  });
  for (Type type : kernel.getOperandTypes()) walker.walk(type);
  for (Operation& op : *kernel.getBody()) {
    walker.walk(op.getAttrDictionary());
    for (Type type : op.getResultTypes()) walker.walk(type);
  }
  return SmallVector<std::string>(names.begin(), names.end());
}

Expr sumOf(ArrayRef<Expr> sizes) {
  if (sizes.size() < 2) return sizes.empty() ? Expr() : sizes.front();
  size_t half = sizes.size() / 2;
  return sumOf(sizes.take_front(half)) + sumOf(sizes.drop_front(half));
}

double assumedValue(const Expr& size) {
  auto sum = static_cast<double>(size.constantPart());
  for (const Term& term : size.terms()) {
    auto value = static_cast<double>(term.coefficient);
    for (const Atom& atom : term.factors) {
      value *= static_cast<double>(Expr(Term{1, {atom}}).assuming(kAssumedSize));
    }
    sum += value;
  }
  return sum;
}

double assumedBytes(Type tensor) {
  auto type = cast<RankedTensorType>(tensor);
  double elements = type.hasStaticShape() ? static_cast<double>(type.getNumElements())
                                          : assumedValue(product(shapeOf(type)));
  return elements * static_cast<double>(bytesOf(type.getElementType()));
}

Expr countOperations(const Space& space) {
  Expr total;
  for (const Node& node : space.nodes) {
    SmallVector<unsigned> dims = space.allDims();
    if (node.kind == Node::Kind::kAnchor && space.attends) {
      Operation* op = node.value.getDefiningOp();
      total = total + elementCount(op->getOperand(0)) * shapeOf(op->getOperand(1)).back() * 2;
    } else if (node.kind == Node::Kind::kAnchor) {
      Operation* op = node.value.getDefiningOp();
      total = total + (isa<ScatterOp>(op) ? elementCount(op->getOperand(2))
                                          : space.countOver(dims) * (isa<MatMulOp>(op) ? 2 : 1));
    } else if (node.kind == Node::Kind::kCompute) {
      llvm::erase_if(dims, [&](unsigned dim) { return !node.variesAlong(dim); });
      total = total + space.countOver(dims) * (node.value.getDefiningOp<FmaOp>() ? 2 : 1);
    }
  }
  return total;
}

}  // namespace ingot::gk
