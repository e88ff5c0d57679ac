/*!
 * \file json_size_formula.cc
 * \brief A recursive-descent reader of size formulas.
 */
#include "compiler/import/json_size_formula.h"

#include "llvm/ADT/StringExtras.h"

namespace ingot::json {
namespace {

using gk::Expr;
using llvm::StringRef;

std::optional<Expr> combine(StringRef function, const Expr& a, const Expr& b) {
  if (function == "ScalarAdd") return a + b;
  if (function == "ScalarSub") return a - b;
  if (function == "ScalarMul") return a * b;
  if (function == "ScalarMax") return gk::max(a, b);
  if (function == "ScalarMin") return gk::min(a, b);
  if (b.asConstant().value_or(1) <= 0) return std::nullopt;
  if (function == "ScalarMod") return gk::mod(a, b);
  if (function == "ScalarCeilDiv") return gk::ceilDiv(a, b);
  if (function != "ScalarDiv" && function != "ScalarFloorDiv") return std::nullopt;
  return gk::exactDiv(a, b).value_or(gk::floorDiv(a, b));
}

struct Evaluator {
  const llvm::StringMap<Expr>& known;
  const llvm::StringMap<std::string>& formulas;
  int termsLeft = 48;  //!< Ends formulas that refer to themselves, or that grow without bound.

  std::optional<Expr> symbol(StringRef name) {
    if (auto found = known.find(name); found != known.end()) return found->second;
    auto formula = formulas.find(name);
    if (formula == formulas.end()) return std::nullopt;
    StringRef text = formula->second;
    std::optional<Expr> value = term(text);
    return text.trim().empty() ? value : std::nullopt;
  }

  /*! \brief Consumes a number, a symbol or a call. */
  std::optional<Expr> term(StringRef& text) {
    if (--termsLeft < 0) return std::nullopt;
    StringRef word = text.take_front(text.find_first_of("(,)"));
    text = text.drop_front(word.size());
    word = word.trim();
    if (!text.consume_front("(")) {
      int32_t number = 0;
      return llvm::to_integer(word, number, 10) ? number : symbol(word);
    }
    std::optional<Expr> a = term(text);
    if (!a || !text.consume_front(",")) return std::nullopt;
    std::optional<Expr> b = term(text);
    if (!b || !text.consume_front(")")) return std::nullopt;
    text = text.ltrim();
    return combine(word, *a, *b);
  }
};

}  // namespace

std::optional<Expr> evaluateSymbol(StringRef symbol, const llvm::StringMap<Expr>& known,
                                   const llvm::StringMap<std::string>& formulas) {
  return Evaluator{known, formulas}.symbol(symbol);
}

}  // namespace ingot::json
