/*!
 * \file broadcast_pattern.cc
 * \brief Narrows a graph to the calls that broadcast as one given call does.
 *
 * Replacing a named size by a formula cannot make a result wrong: the inputs' shapes change with
 * it, and each call is checked against those.
 */
#include "compiler/api/broadcast_pattern.h"

#include "compiler/api/graph_state.h"
#include "compiler/import/diagnostics.h"
#include "compiler/import/named_sizes.h"
#include "expanders/registry.h"
#include "mlir/IR/Verifier.h"

namespace ingot::detail {
namespace {

using gk::AtomData;
using gk::Expr;

class Pattern {
 public:
  explicit Pattern(const std::map<std::string, int64_t>& call) : call_(call.begin(), call.end()) {}

  void observe(mlir::Operation& op) {
    if (!llvm::isa<gk::BroadcastOp, gk::ReshapeOp>(op)) return;
    gk::Shape from = gk::shapeOf(op.getOperand(0));
    gk::Shape to = gk::shapeOf(op.getResult(0));
    if (llvm::isa<gk::ReshapeOp>(op)) {
      for (const Expr& size : to) divide(size, gk::product(from) - gk::product(to));
    }
    if (from.size() != to.size()) return;
    auto changes =
        llvm::filter_to_vector(llvm::seq(to.size()), [&](size_t i) { return from[i] != to[i]; });
    // A reshape of one extent says that two are equal.
    if (llvm::isa<gk::ReshapeOp>(op) && changes.size() != 1) return;
    for (size_t axis : changes) {
      Expr whole = substitute(to[axis], replacements);
      const AtomData* atom = whole.asAtom();
      if (atom && atom->kind == AtomData::Kind::kBroadcast) meet(atom->lhs, atom->rhs);
      meet(from[axis], to[axis]);
    }
  }

  SizeReplacements replacements;

 private:
  /*!
   * \brief A size that is cut into equal parts becomes a multiple of a part, which gets a name.
   * \param lost The elements that the reshape would lose. No call may have any.
   */
  void divide(const Expr& size, const Expr& lost) {
    Expr part = substitute(size, replacements);
    const AtomData* quotient = part.asAtom();
    if (!quotient || quotient->kind != AtomData::Kind::kFloorDiv) return;
    std::optional<std::string> whole = nameBoundBy(quotient->lhs);
    int64_t parts = quotient->rhs.constantPart();
    if (!whole || !call_.contains(*whole) || quotient->lhs != Expr::symbol(*whole) ||
        quotient->rhs != parts || mod(call_[*whole], parts) != 0) {
      return;
    }
    std::string name = "(" + *whole + " // " + std::to_string(parts) + ")";
    Expr multiple = parts * Expr::symbol(name);
    Expr remainder = substitute(lost, replacements);
    if (remainder != 0 && substitute(remainder, {{*whole, multiple}}) == 0 &&
        call_.emplace(name, floorDiv(call_[*whole], parts)).second) {
      replace(quotient->lhs, multiple);
    }
  }

  void meet(const Expr& first, const Expr& second) {
    Expr a = substitute(first, replacements);
    Expr b = substitute(second, replacements);
    // What is always 1 stretches to anything.
    if (a == 1 || b == 1) return;
    Expr aNow = substitute(a, call_);
    Expr bNow = substitute(b, call_);
    // A size that is measured tells nothing of a call's shapes.
    if (!aNow.asConstant() || !bNow.asConstant()) return;
    if (aNow == bNow) {
      if (!replace(a, b) && !replace(b, a)) meetNames(a, b);
    } else if (aNow == 1 || bNow == 1) {
      replace(aNow == 1 ? a : b, 1);
    }
  }

  /*! \brief Two formulas may differ in one name only, as the lengths of two slices do. */
  void meetNames(const Expr& a, const Expr& b) {
    auto firstName = [](const Expr& size) {
      std::optional<std::string> name;
      size.walk([&](const AtomData& atom) {
        if (!name && atom.kind == AtomData::Kind::kSymbol) name = atom.name;
      });
      return name;
    };
    std::optional<std::string> x = firstName(a);
    std::optional<std::string> y = firstName(b);
    if (x && y && call_[*x] == call_[*y] && substitute(a, {{*x, Expr::symbol(*y)}}) == b)
      replace(Expr::symbol(*x), Expr::symbol(*y));
  }

  bool replace(const Expr& size, const Expr& by) {
    const AtomData* symbol = size.asAtom();
    if (!symbol || symbol->kind != AtomData::Kind::kSymbol) return false;
    bool isCircular = false;
    by.walk([&](const AtomData& atom) { isCircular |= atom.name == symbol->name; });
    if (isCircular) return false;
    for (auto& [name, earlier] : replacements) earlier = substitute(earlier, {{symbol->name, by}});
    replacements[symbol->name] = by;
    return true;
  }

  SizeReplacements call_;
};

}  // namespace

std::optional<Graph> narrowBroadcasts(const Graph& graph,
                                      const std::map<std::string, int64_t>& call) {
  Result<mlir::func::FuncOp> original = Access::stateOf(graph).finish();
  if (!original) return std::nullopt;
  // The copy has a context of its own, so that the two can compile at once.
  std::string text;
  llvm::raw_string_ostream out(text);
  original->print(out, mlir::OpPrintingFlags().enableDebugInfo().useLocalScope());
  std::optional<LoadedGraph> copy = llvm::expectedToOptional(importMlirText(text));
  if (!copy) return std::nullopt;

  mlir::func::FuncOp function = copy->function();
  FirstDiagnostic ignored(function.getContext());
  for (gk::CompositeOp op : llvm::make_early_inc_range(function.getOps<gk::CompositeOp>())) {
    if (failed(expanders::expandComposite(op))) return std::nullopt;
  }
  Pattern pattern(call);
  for (mlir::Operation& op : function.front()) pattern.observe(op);
  if (pattern.replacements.empty() || failed(replaceSizes(function, pattern.replacements)) ||
      failed(mlir::verify(function))) {
    return std::nullopt;
  }
  return Access::graphOf(std::make_shared<GraphState>(std::move(*copy), ""));
}

}  // namespace ingot::detail
