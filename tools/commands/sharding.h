/*!
 * \file sharding.h
 * \brief What the commands do about a graph that is split among ranks.
 */
#pragma once

#include "tools/commands/source.h"

namespace ingot::tools {

/*! \brief Marks the graph as `--sharding` says, if that is given. */
runtime::Status shardGraph(mlir::func::FuncOp graph, const Options& options);

/*! \brief Gives the values of `Plan::symbols` that the call will have. */
using SizeFinder = llvm::function_ref<runtime::Result<std::vector<int64_t>>(const runtime::Plan&)>;

/*!
 * \brief Has every rank of a sharded graph take and give whole tensors, and fixes the split sizes.
 * \param findSizes Null for those of seeded inputs.
 */
runtime::Status useWholeTensors(mlir::func::FuncOp graph, const std::string& path,
                                SizeFinder findSizes = nullptr);

}  // namespace ingot::tools
