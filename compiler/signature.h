/*!
 * \file signature.h
 * \brief What a plan asks of its caller: tensors, named sizes and the conditions on them.
 */
#pragma once

#include "compiler/size_program.h"
#include "dialects/gk.h"

namespace ingot {

/*! \brief Fills in that part of the plan, from a graph that is expanded but not yet simplified. */
mlir::LogicalResult describeSignature(mlir::func::FuncOp graph, runtime::Plan& plan,
                                      SizeProgram& sizes);

/*! \brief Narrows that to the shares of the rank whose part the graph has since become. */
void describeShares(mlir::func::FuncOp graph, runtime::Plan& plan, SizeProgram& sizes);

}  // namespace ingot
