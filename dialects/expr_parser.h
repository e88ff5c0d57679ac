/*!
 * \file expr_parser.h
 * \brief The textual form of a list of size expressions: `[batch * seq, 768]`.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::gk {

mlir::ParseResult parseSizes(mlir::AsmParser& parser, SizesAttr& sizes);
void printSizes(mlir::AsmPrinter& printer, mlir::Operation* op, SizesAttr sizes);

}  // namespace ingot::gk
