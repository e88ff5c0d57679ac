/*!
 * \file requirements.h
 * \brief What an op needs of its sizes: checked by verifiers if static, and by each call if not.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::gk {

/*! \brief The condition `left == right`, or `left <= right`. */
struct Requirement {
  Expr left;
  Expr right;
  bool exact = true;
  std::string message;  //!< What is wrong if it fails.
};

/*! \brief On a `gk.extent`, used or not: the most that its size may be, and what is wrong if not.
 */
inline constexpr llvm::StringLiteral kLimitAttr = "gk.limit";
inline constexpr llvm::StringLiteral kComplaintAttr = "gk.complaint";

/*! \brief The conditions on the sizes of a well-formed op that cannot be proved. */
llvm::SmallVector<Requirement, 0> requirementsOf(mlir::Operation* op);

/*! \brief Reports a condition of the op that fails whatever the dynamic sizes are. */
mlir::LogicalResult verifyRequirements(mlir::Operation* op);

}  // namespace ingot::gk
