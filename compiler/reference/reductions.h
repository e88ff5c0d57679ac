/*!
 * \file reductions.h
 * \brief Fills the storage of the nodes that combine many elements into one.
 *
 * Each function takes one program for each operand of its node, which must not be empty.
 */
#pragma once

#include <span>

#include "compiler/reference/program.h"
#include "runtime/executor.h"

namespace ingot::reference {

void storeReduce(const Node& node, std::span<const Program> operands, runtime::Executor& executor);
void storeScan(const Node& node, std::span<const Program> operands, runtime::Executor& executor);
void storeMatMul(const Node& node, std::span<const Program> operands, runtime::Executor& executor);

/*! \brief Returns false if an index is surely out of range. */
bool storeScatter(const Node& node, std::span<const Program> operands, runtime::Executor& executor);

}  // namespace ingot::reference
