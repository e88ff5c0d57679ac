/*!
 * \file json_size_formula.h
 * \brief Evaluates the formulas of `symbol_calc_expr`, such as `ScalarMul(s1, 2)`.
 */
#pragma once

#include "dialects/expr.h"
#include "llvm/ADT/StringMap.h"

namespace ingot::json {

/*!
 * \brief The extent of a symbol that is known, or whose formula leads to known ones.
 *
 * Formulas may name any operation of MindSpore. One that is not arithmetic gives nothing.
 */
std::optional<gk::Expr> evaluateSymbol(llvm::StringRef symbol,
                                       const llvm::StringMap<gk::Expr>& known,
                                       const llvm::StringMap<std::string>& formulas);

}  // namespace ingot::json
