/*!
 * \file local.h
 * \brief Builds one rank's part of each op and of each move.
 */
#pragma once

#include "expanders/formula.h"
#include "passes/shard/agenda.h"

namespace ingot::passes::shard {

using expanders::Tensor;

/*! \brief `operands` are the rank's own. A partial result may be of a wider type. */
Tensor buildOp(expanders::Scope& scope, mlir::Operation* op, const Sharing& sharing,
               llvm::ArrayRef<Tensor> operands, const Coordinates& rank);

/*! \brief The part for `to` of what a rank holds under `from`, which has no other splits. */
Tensor takePart(const Tensor& x, const Shape& shape, Layout from, const Layout& to,
                const Coordinates& rank);

/*! \brief Any move but an all-reduce, of a tensor whose whole shape is `shape`. */
Tensor buildMove(const Tensor& x, const Shape& shape, const Move& move, const Coordinates& rank);

/*! \brief A partial result as the vector that travels, and the combined vector as a tensor. */
Tensor packTerms(const Tensor& x, gk::Combiner combiner);
Tensor unpackTerms(const Tensor& vector, gk::Combiner combiner, const Shape& shape);

}  // namespace ingot::passes::shard
