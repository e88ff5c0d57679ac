/*!
 * \file graph_files.h
 * \brief Finds the graphs in folders.
 */
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/status.h"

namespace ingot::tools {

/*!
 * \brief Replaces each folder by the `.json`, `.info` and `.mlir` files under it, sorted.
 *
 * Other paths stay as they are. Fails on a folder that cannot be read or holds no graph.
 */
runtime::Result<std::vector<std::string>> findGraphs(std::span<const std::string> paths);

}  // namespace ingot::tools
