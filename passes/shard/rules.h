/*!
 * \file rules.h
 * \brief The ways in which the ranks along one axis of the mesh can share an op.
 *
 * They follow from the op's index maps: an axis that it maps to itself can be split on both sides,
 * and one that it reduces leaves each rank with a partial result. Composites need no rule.
 */
#pragma once

#include "passes/shard/layout.h"

namespace ingot::passes::shard {

/*! \brief The placements with which each rank computes its part from its own parts alone. */
struct Choice {
  enum class Kind : uint8_t {
    kPlain,    //!< The op is unchanged along the axis.
    kShifted,  //!< It slices, joins or slides along the axis, so the spans differ on its two sides.
    kMasked,   //!< It indexes the axis, and each rank serves the indices in its own span.
    kBatched,  //!< It gathers from the axis, by indices that are split alike and keep to their
               //!< span.
  };

  /*! \brief Every rank computes all of it. */
  explicit Choice(mlir::Operation* op) : operands(op->getNumOperands()) {}

  llvm::SmallVector<Placement, 2> operands;
  Placement result;
  std::optional<gk::Combiner> partial;  //!< What makes the ranks' results one.
  Kind kind = Kind::kPlain;

  /*! \brief The part of the op's work that falls to the busiest rank. */
  double largestShare() const;
  bool isWhole() const { return !result && !partial; }
};

/*! \brief The choice that leaves one operand where it is, if there is one. */
std::optional<Choice> followOperand(mlir::Operation* op, unsigned operand, const Split& split);

/*! \brief The plain choice that gives the result that split, if there is one. */
std::optional<Choice> followResult(mlir::Operation* op, const Split& split);

}  // namespace ingot::passes::shard
