/*!
 * \file routines.h
 * \brief What passes need to know of `gk.routine` and `gk.collective`.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::gk {

/*! \brief The op if it is a `gk.routine`, or the one that a kernel stands for, or null. */
RoutineOp asRoutine(mlir::Operation* op);
/*! \brief The op if it is a `gk.collective`, or the one that a kernel stands for, or null. */
CollectiveOp asCollective(mlir::Operation* op);
/*! \brief Whether it is either of the two, so that no loops describe it. */
inline bool isOpaque(mlir::Operation* op) { return asRoutine(op) || asCollective(op); }
bool isRoutine(mlir::Operation* op, Routine routine);
/*! \brief Whether the op must run though nothing uses it, and no other op may pass it. */
bool isBarrier(mlir::Operation* op);

/*! \brief For each op, a number that grows at each barrier and again after it. */
llvm::DenseMap<mlir::Operation*, unsigned> stagesOf(mlir::Block& block);

/*! \brief The attribute of a composite that names the sizes that it measures, between commas. */
inline constexpr llvm::StringLiteral kNamesOption = "size_names";
/*! \brief How the names start that Ingot chooses for them. */
inline constexpr llvm::StringLiteral kMeasuredPrefix = "measured ";

/*! \brief The sizes that an op gives their values. */
llvm::SmallVector<std::string> namesMeasuredBy(mlir::Operation* op);

/*! \brief Checks that loops nest, and that none lets a value out but its states and collections. */
mlir::LogicalResult verifyLoops(mlir::Block& block);

}  // namespace ingot::gk
