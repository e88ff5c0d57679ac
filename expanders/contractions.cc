/*!
 * \file contractions.cc
 * \brief Einsum and Tensordot, as matrix products from left to right.
 */
#include "expanders/families.h"
#include "expanders/positions.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot::expanders {
namespace {

using llvm::StringRef;
/*! \brief A letter, or for an axis of an ellipsis its negative position. */
using Labels = llvm::SmallVector<int, 6>;

struct Term {
  Tensor x;
  Labels labels;

  bool has(int label) const { return llvm::is_contained(labels, label); }
  int64_t axisOf(int label) const { return llvm::find(labels, label) - labels.begin(); }
  Shape extentsOf(const Labels& some) const {
    return llvm::map_to_vector<4>(some, [&](int label) { return x.extent(axisOf(label)); });
  }
  Tensor inOrder(const Labels& order) const {
    return transpose(x, llvm::map_to_vector(order, [&](int label) { return axisOf(label); }));
  }

  void takeDiagonals() {
    for (int64_t axis = std::ssize(labels) - 1; axis > 0; --axis) {
      int label = labels[axis];
      int64_t first = axisOf(label);
      if (first == axis) continue;
      x = moveAxis(
          diagonal(squareMatrices(moveAxis(moveAxis(x, axis, -1), first, -1), "a repeated letter")),
          -1, first);
      labels.erase(labels.begin() + axis);
    }
  }

  void keepOnly(llvm::function_ref<bool(int)> isKept) {
    Axes others;
    for (int label : labels) {
      if (!isKept(label)) others.push_back(axisOf(label));
    }
    if (!others.empty()) x = dropAxes(reduceSum(x, others), others);
    llvm::erase_if(labels, std::not_fn(isKept));
  }
};

Labels operator+(Labels a, const Labels& b) {
  a.append(b);
  return a;
}

Term contract(Term a, Term b, llvm::function_ref<bool(int)> isNeeded) {
  a.keepOnly([&](int label) { return isNeeded(label) || b.has(label); });
  b.keepOnly([&](int label) { return isNeeded(label) || a.has(label); });
  Labels batch;
  Labels depth;
  Labels rows;
  for (int label : a.labels)
    (!b.has(label) ? rows : isNeeded(label) ? batch : depth).push_back(label);
  Labels columns = llvm::filter_to_vector<6>(b.labels, [&](int label) { return !a.has(label); });
  Scope& scope = a.x.scope();
  Shape outer = broadcastShape(scope, a.extentsOf(batch), b.extentsOf(batch));
  Shape inner = broadcastShape(scope, a.extentsOf(depth), b.extentsOf(depth));
  auto matrices = [&](const Term& term, const Labels& order, const Shape& first,
                      const Shape& second) {
    Tensor full = broadcastTo(term.inOrder(order), joined(joined(outer, first), second));
    return reshape(full, {gk::product(outer), gk::product(first), gk::product(second)});
  };
  Tensor left = matrices(a, batch + rows + depth, a.extentsOf(rows), inner);
  Tensor right = matrices(b, batch + depth + columns, inner, b.extentsOf(columns));
  Shape shape = joined(joined(outer, a.extentsOf(rows)), b.extentsOf(columns));
  return {reshape(depth.empty() ? left * right : matmul(left, right), shape),
          batch + rows + columns};
}

/*! \brief The ellipsis stands for `spread` axes. */
Labels parse(Scope& scope, StringRef text, int64_t spread) {
  auto [before, after] = text.split("...");
  scope.require(llvm::all_of(before, llvm::isAlpha) && llvm::all_of(after, llvm::isAlpha),
                "cannot read '{0}' in the equation", text);
  Labels labels(before.begin(), before.end());
  for (int64_t axis = text.contains("...") ? -spread : 0; axis < 0; ++axis)
    labels.push_back(static_cast<int>(axis));
  return labels + Labels(after.begin(), after.end());
}

Results expandEinsum(const Call& call) {
  std::string equation = call.options.text("equation").str();
  std::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  llvm::SmallVector<StringRef> texts;
  left.split(texts, ',');
  if (texts.size() != call.inputs.size())
    return call.scope.fail("the equation has {0} operands, not {1}", texts.size(),
                           call.inputs.size());
  std::vector<Term> terms;
  std::map<int, int> uses;
  for (auto [text, x] : llvm::zip(texts, call.inputs)) {
    Term& term =
        terms.emplace_back(widen(x), parse(call.scope, text, x.rank() + 3 - std::ssize(text)));
    if (!requireRank(x, std::ssize(term.labels), "'" + text.str() + "'")) return {};
    for (int label : term.labels) ++uses[label];
    term.takeDiagonals();
  }
  Labels result = parse(call.scope, right, uses.empty() ? 0 : -uses.begin()->first);
  for (auto [label, count] : uses) {
    if (!StringRef(equation).contains("->") && (label < 0 || count == 1)) result.push_back(label);
  }
  if (llvm::any_of(result, [&](int label) {
        return !uses.contains(label) || llvm::count(result, label) > 1;
      }))
    return call.scope.fail("the result '{0}' repeats a letter, or has one that no operand has",
                           right);

  Term total = terms.front();
  for (auto next = terms.begin() + 1; next != terms.end() && total.x; ++next) {
    total = contract(total, *next, [&](int label) {
      return llvm::is_contained(result, label) ||
             std::any_of(next + 1, terms.end(),
                         [&](const Term& later) { return later.has(label); });
    });
  }
  total.keepOnly([&](int label) { return llvm::is_contained(result, label); });
  return total.inOrder(result);
}

Results expandTensordot(const Call& call) {
  auto [a, b] = call.take<2>();
  int64_t count = call.options.sizes("axes", 1)[0];
  if (count > std::min(a.rank(), b.rank()))
    return call.scope.fail("cannot contract {0} axes of {1} and {2}", count, a.str(), b.str());
  int64_t kept = a.rank() - count;
  Tensor right = conform(b, joined(extentsFrom(a, kept), extentsFrom(b, count)), "b");
  return reshape(matmul(asMatrix(a, kept), asMatrix(right, count)),
                 joined(extentsBefore(a, kept), extentsFrom(b, count)));
}

}  // namespace

Family contractions() {
  return {
      {.name = "Einsum",
       .inputs = {{.name = "x", .elements = Elements::kReals, .typeOf = "x", .variadic = true}},
       .outputs = {{"y", "x"}},
       .options = {Option::text("equation").needed()},
       .summary = "As numpy.einsum, multiplying from left to right",
       .formula = expandEinsum},
      {.name = "Tensordot",
       .inputs = {{"a", Elements::kReals},
                  {.name = "b", .elements = Elements::kReals, .typeOf = "a"}},
       .outputs = {{"y"}},
       .options = {Option::integer("axes").byDefault(1)},
       .summary = "Contracts the last axes of a with as many first ones of b",
       .formula = expandTensordot},
  };
}

}  // namespace ingot::expanders
