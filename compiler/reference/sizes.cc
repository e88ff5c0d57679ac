/*!
 * \file sizes.cc
 * \brief Evaluates extents by plain arithmetic, without the simplifier.
 */
#include "compiler/reference/sizes.h"

#include <algorithm>

#include "llvm/Support/MathExtras.h"

namespace ingot::reference {
namespace {

int64_t evaluateAtom(const gk::AtomData& atom, const NamedSizes& sizes) {
  using Kind = gk::AtomData::Kind;
  if (atom.kind == Kind::kSymbol) return sizes.at(atom.name);
  int64_t a = evaluate(atom.lhs, sizes);
  int64_t b = evaluate(atom.rhs, sizes);
  switch (atom.kind) {
    case Kind::kFloorDiv:
      return b == 0 ? 0 : llvm::divideFloorSigned(a, b);
    case Kind::kMod:
      return b == 0 ? 0 : a - llvm::divideFloorSigned(a, b) * b;
    case Kind::kMin:
      return std::min(a, b);
    case Kind::kMax:
      return std::max(a, b);
    case Kind::kBroadcast:
      return a == 1 ? b : a;
    default:
      llvm_unreachable("an extent holds no index");
  }
}

}  // namespace

int64_t evaluate(const gk::Expr& extent, const NamedSizes& sizes) {
  int64_t sum = extent.constantPart();
  for (const gk::Term& term : extent.terms()) {
    int64_t product = term.coefficient;
    for (const gk::Atom& factor : term.factors) product *= evaluateAtom(*factor, sizes);
    sum += product;
  }
  return sum;
}

runtime::Shape shapeOf(mlir::Value tensor, const NamedSizes& sizes) {
  runtime::Shape shape;
  for (const gk::Expr& extent : gk::shapeOf(tensor)) shape.push_back(evaluate(extent, sizes));
  return shape;
}

runtime::DType dtypeOf(mlir::Value tensor) {
  return *runtime::findDType(gk::dtypeName(gk::elementOf(tensor)));
}

}  // namespace ingot::reference
