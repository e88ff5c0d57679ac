/*!
 * \file routines.cc
 * \brief The types and the effects of `gk.routine`.
 */
#include "dialects/routines.h"

#include "dialects/requirements.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot::gk {
namespace {

using namespace mlir;

/*!
 * \brief For each operand and then the result, a class of elements and a letter for each extent.
 *
 * Equal letters are equal, and an extent `+` is checked apart.
 */
StringRef signatureOf(Routine routine) {
  switch (routine) {
      // clang-format off
    case Routine::Sort: return "Trn Trn";
    case Routine::Order: return "Trn Lrk";
    case Routine::SparseProduct: return "Fz Iz I+ Fcw Frw";
    case Routine::Suppress: return "Fbn4 F1 L1 Bbn";
    case Routine::Cholesky: case Routine::Invert: return "Fbnn Fbnn";
    case Routine::Substitute: return "Fbnn Fbnm Fbnm";
    case Routine::Pivots: return "Fbnn Fbn";
    case Routine::Orthogonalize: return "Fbmn Fbm+";
    case Routine::Eigen: return "Fbnn Fb+n";
    case Routine::Collect: return "Aw L1 Anw";
    case Routine::Measure: return "Ln Ln";
    case Routine::Check: case Routine::While: return "B1 B1";
    default: return "";
      // clang-format on
  }
}

bool isOfClass(Type element, char letter) {
  bool isWide = bytesOf(element) >= 4;
  if (letter == 'F') return isWide && isFloat(element);
  if (letter == 'I') return isWide && element.isSignlessInteger();
  if (letter == 'L') return element.isSignlessInteger(64);
  if (letter == 'B') return isBool(element);
  return letter == 'A' || isWide;
}

bool fitsSignature(RoutineOp op, StringRef signature) {
  SmallVector<Value> tensors(op.getInputs());
  tensors.push_back(op);
  SmallVector<StringRef> words(llvm::split(signature, ' '));
  if (words.size() != tensors.size()) return false;
  std::map<char, Type> elements;
  std::map<char, Expr> extents = {{'1', 1}, {'4', 4}};
  auto binds = [](auto& known, char letter, const auto& value) {
    return known.try_emplace(letter, value).first->second == value;
  };
  for (auto [word, tensor] : llvm::zip(words, tensors)) {
    Shape shape = shapeOf(tensor);
    if (!isOfClass(elementOf(tensor), word[0]) || !binds(elements, word[0], elementOf(tensor)) ||
        shape.size() != word.size() - 1) {
      return false;
    }
    for (auto [letter, extent] : llvm::zip(word.drop_front(), shape)) {
      if (!binds(extents, letter, extent)) return false;
    }
  }
  Expr expected = op.getRoutine() == Routine::SparseProduct ? extents['r'] + 1
                  : op.getRoutine() == Routine::Eigen       ? extents['n'] + 1
                                                            : extents['n'] + extents['m'];
  return binds(extents, '+', expected);
}

bool hasSoundTypes(RoutineOp op) {
  TypeRange types = op.getInputs().getTypes();
  if (types.empty()) return false;
  size_t states = types.size() / 2;
  switch (op.getRoutine()) {
    case Routine::Reinterpret:
      return types.size() == 1 && !isBool(elementOf(op)) &&
             byteCount(op.getOperand(0)) == byteCount(op);
    case Routine::Attention:
      return (types.size() == 3 || types.size() == 4) && op.getSizes();
    case Routine::Carry:
      return types.size() == 1 && types[0] == op.getType();
    case Routine::Repeat:
      return types[0] == op.getType() && types.slice(1, states) == types.drop_front(1 + states);
    default:
      return fitsSignature(op, signatureOf(op.getRoutine()));
  }
}

}  // namespace

LogicalResult RoutineOp::verify() {
  bool isEven = getRoutine() == Routine::Repeat && getNumOperands() % 2 == 0;
  if (getRoutine() <= Routine::Append || isEven || !hasSoundTypes(*this))
    return emitOpError("has the wrong tensors for ") << stringifyRoutine(getRoutine());
  if (getRoutine() == Routine::Measure &&
      (shapeOf(getResult())[0] != std::ssize(namesMeasuredBy(*this)) || !getSizes() ||
       shapeOf(getResult())[0] != std::ssize(getSizes()->getValues()))) {
    return emitOpError("needs one name for each element");
  }
  return verifyRequirements(*this);
}

void RoutineOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance>& effects) {
  if (isBarrier(*this)) effects.emplace_back(MemoryEffects::Write::get());
}

RoutineOp asRoutine(Operation* op) {
  if (auto kernel = dyn_cast_if_present<KernelOp>(op); kernel && kernel.getRoutine()) {
    auto calls = kernel.getBody()->getOps<RoutineOp>();
    return calls.empty() ? nullptr : *calls.begin();
  }
  return dyn_cast_if_present<RoutineOp>(op);
}

CollectiveOp asCollective(Operation* op) {
  if (auto kernel = dyn_cast_if_present<KernelOp>(op); kernel && kernel.getRoutine()) {
    auto calls = kernel.getBody()->getOps<CollectiveOp>();
    return calls.empty() ? nullptr : *calls.begin();
  }
  return dyn_cast_if_present<CollectiveOp>(op);
}

bool isRoutine(Operation* op, Routine routine) {
  RoutineOp call = asRoutine(op);
  return call && call.getRoutine() == routine;
}

bool isBarrier(Operation* op) {
  RoutineOp call = asRoutine(op);
  return call ? call.getRoutine() >= Routine::Measure : static_cast<bool>(asCollective(op));
}

DenseMap<Operation*, unsigned> stagesOf(Block& block) {
  DenseMap<Operation*, unsigned> stages;
  unsigned stage = 0;
  for (Operation& op : block) {
    if (isBarrier(&op)) {
      stages[&op] = stage + 1;
      stage += 2;
    } else if (stage > 0) {
      stages[&op] = stage;
    }
  }
  return stages;
}

SmallVector<std::string> namesMeasuredBy(Operation* op) {
  SmallVector<std::string> names;
  if (auto composite = dyn_cast_if_present<CompositeOp>(op)) {
    if (auto given = composite.getOptions().getAs<StringAttr>(kNamesOption))
      llvm::append_range(names, llvm::map_range(llvm::split(given.strref(), ','),
                                                [](StringRef x) { return x.trim().str(); }));
  }
  if (!isRoutine(op, Routine::Measure) || !asRoutine(op).getSizes()) return names;
  for (const Expr& size : asRoutine(op).getSizesAttr().getValues()) {
    if (size.asAtom() && size.asAtom()->kind == AtomData::Kind::kSymbol)
      names.push_back(size.asAtom()->name);
  }
  return names;
}

LogicalResult verifyLoops(Block& block) {
  SmallVector<SmallVector<Value>> loops;  // The values of each open one, from its `while` on.
  DenseSet<Value> ended;
  for (Operation& op : block) {
    if (!ended.empty() &&
        llvm::any_of(op.getOperands(), [&](Value x) { return ended.contains(x); }))
      return op.emitOpError("uses a value of a loop that has ended");
    if (isRoutine(&op, Routine::While)) loops.emplace_back();
    if (loops.empty()) {
      if (!isRoutine(&op, Routine::Repeat) && !isRoutine(&op, Routine::Collect)) continue;
      return op.emitOpError("is in no loop");
    }
    llvm::append_range(loops.back(), op.getResults());
    if (!isRoutine(&op, Routine::Repeat)) continue;
    SmallVector<Value> inside = loops.pop_back_val();
    Operation* head = inside.front().getDefiningOp();
    OperandRange states = op.getOperands().slice(1, op.getNumOperands() / 2);
    auto isState = [&](Value x) {
      return isRoutine(x.getDefiningOp(), Routine::Carry) &&
             x.getDefiningOp()->isBeforeInBlock(head);
    };
    if (op.getOperand(0) != inside.front() || !llvm::all_of(states, isState) ||
        !llvm::is_contained(states, head->getOperand(0))) {
      return op.emitOpError("must take the last open `while` and its states");
    }
    for (Value value : inside) {
      if (!isRoutine(value.getDefiningOp(), Routine::Collect)) {
        ended.insert(value);
      } else if (!loops.empty()) {
        loops.back().push_back(value);
      }
    }
  }
  return loops.empty() ? success() : emitError(loops.back().front().getLoc(), "a loop never ends");
}

}  // namespace ingot::gk
