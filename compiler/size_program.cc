/*!
 * \file size_program.cc
 * \brief Translates size expressions into the program that the runtime evaluates for each call.
 */
#include "compiler/size_program.h"

#include "dialects/gk.h"

namespace ingot {

using runtime::SizeId;
using Op = runtime::SizeOp::Kind;
using Kind = gk::AtomData::Kind;

SizeId SizeProgram::operator()(const gk::Expr& expr) {
  if (auto found = known_.find(expr); found != known_.end()) return found->second;
  SizeId id = translate(expr);
  known_[expr] = id;
  return id;
}

SizeId SizeProgram::append(Op kind, int64_t a, int64_t b) {
  plan_.sizeProgram.push_back({kind, a, b});
  return plan_.sizeProgram.size() - 1;
}

SizeId SizeProgram::translate(const gk::Expr& expr) {
  if (expr.asConstant()) return append(Op::kConstant, expr.constantPart());
  if (const gk::AtomData* atom = expr.asAtom()) return translate(*atom);
  // The C API shows these steps as a formula, so there is no adding of 0 or multiplying by 1.
  std::optional<SizeId> sum;
  auto include = [&](std::optional<SizeId>& whole, Op kind, SizeId part) {
    whole = whole ? append(kind, *whole, part) : part;
  };
  for (const gk::Term& term : expr.terms()) {
    std::optional<SizeId> product;
    if (term.coefficient != 1) product = (*this)(term.coefficient);
    for (const gk::Atom& atom : term.factors) include(product, Op::kMul, (*this)(atom->wrap()));
    include(sum, Op::kAdd, *product);
  }
  if (expr.constantPart() != 0) include(sum, Op::kAdd, (*this)(expr.constantPart()));
  return *sum;
}

SizeId SizeProgram::translate(const gk::AtomData& atom) {
  if (atom.kind == Kind::kSymbol) {
    if (atom.name == gk::kSpareRows) return append(Op::kSpare, 0);
    if (auto found = llvm::find(plan_.measured, atom.name); found != plan_.measured.end())
      return append(Op::kMeasured, found - plan_.measured.begin());
    for (size_t i = symbols_.size(); i < plan_.symbols.size(); ++i)
      symbols_[plan_.symbols[i]] = static_cast<int64_t>(i);
    auto found = symbols_.find(atom.name);
    // No valid plan has a symbol past the last.
    return append(Op::kSymbol, found == symbols_.end() ? std::ssize(plan_.symbols) : found->second);
  }
  if (atom.kind == Kind::kBroadcast) {
    // The two are equal or one is 1, so this is the larger unless the other is 0.
    return (*this)(gk::max(atom.lhs, atom.rhs) * gk::min(gk::min(atom.lhs, atom.rhs), 1));
  }
  Op kind = atom.kind == Kind::kFloorDiv ? Op::kFloorDiv
            : atom.kind == Kind::kMod    ? Op::kMod
            : atom.kind == Kind::kMin    ? Op::kMin
                                         : Op::kMax;
  SizeId left = (*this)(atom.lhs);
  return append(kind, left, (*this)(atom.rhs));
}

}  // namespace ingot
