/*!
 * \file gk.h
 * \brief The gk dialect. Its ops are defined in ops.td and elementwise_ops.td.
 */
#pragma once

#include "dialects/types.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace ingot::gk::detail {
struct SizesAttrStorage;
}  // namespace ingot::gk::detail

// clang-format off
#include "dialects/dialect.h.inc"
#include "dialects/enums.h.inc"
#include "dialects/interfaces.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/attributes.h.inc"
#define GET_OP_CLASSES
#include "dialects/ops.h.inc"
// clang-format on

namespace ingot::gk {

/*! \brief The string attribute that names an argument or a result of a graph. */
inline constexpr llvm::StringLiteral kNameAttr = "gk.name";
/*! \brief The integer attribute of a result that is written over the argument at that position. */
inline constexpr llvm::StringLiteral kUpdatesAttr = "gk.updates";
/*! \brief The unit attribute of a `gk.div` that must not become a product with a reciprocal. */
inline constexpr llvm::StringLiteral kExactAttr = "gk.exact";
/*! \brief The named size of the rows that a caller's cache has beyond those in use; mostly 0. */
inline constexpr llvm::StringLiteral kSpareRows = "spare rows";
/*! \brief The most ops, views aside, that fusion puts in a kernel. It bounds recursion. */
inline constexpr int64_t kMaxKernelOps = 768;

/*! \brief The name of an argument: its `gk.name`, or else `input_N`. */
std::string inputName(mlir::func::FuncOp graph, unsigned position);
/*! \brief The name of a result: its `gk.name`, or else `output_N`. */
std::string outputName(mlir::func::FuncOp graph, unsigned position);
/*! \brief The argument that a result is written over, if any. */
std::optional<unsigned> updatedInput(mlir::func::FuncOp graph, unsigned position);
/*! \brief The op as its user knows it: the name in its location, or its mnemonic and line. */
std::string sourceName(mlir::Operation* op);

/*! \brief Builds the elementwise op of that kind. Only `Cast` needs the result's `element`. */
mlir::Value createElementwise(mlir::OpBuilder& builder, mlir::Location loc, ScalarOp kind,
                              mlir::ValueRange operands, mlir::Type element = {});

}  // namespace ingot::gk
