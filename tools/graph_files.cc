/*!
 * \file graph_files.cc
 * \brief Finds the graphs in folders.
 */
#include "tools/graph_files.h"

#include <algorithm>
#include <filesystem>

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

bool isGraph(const fs::directory_entry& entry) {
  fs::path suffix = entry.path().extension();
  std::error_code ignored;
  return (suffix == ".json" || suffix == ".info" || suffix == ".mlir" || suffix == ".onnx") &&
         !entry.is_directory(ignored);
}

}  // namespace

runtime::Result<std::vector<std::string>> findGraphs(std::span<const std::string> paths) {
  std::vector<std::string> graphs;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      graphs.push_back(path);
      continue;
    }
    size_t first = graphs.size();
    for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (isGraph(*entry)) graphs.push_back(entry->path());
    }
    if (error) return runtime::failure(path, ": cannot list the folder: ", error.message());
    if (graphs.size() == first)
      return runtime::failure(path, ": holds no .json, .info, .mlir or .onnx file");
    std::sort(graphs.begin() + first, graphs.end());
  }
  return graphs;
}

}  // namespace ingot::tools
