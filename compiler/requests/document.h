/*!
 * \file document.h
 * \brief The JSON of a request, kept as it was written so that a reply can quote it.
 */
#pragma once

#include <nlohmann/json.hpp>

#include "compiler/import/json_description.h"
#include "compiler/import/load.h"
#include "ingot/options.h"

namespace ingot::requests {

using Json = nlohmann::ordered_json;

/*! \brief The documents that follow each other in a file: at least one, and at most `most`. */
llvm::Expected<std::vector<Json>> readDocuments(const std::string& path, size_t most = 1);

/*! \brief An error whose message is the place, then the cause. */
llvm::Error blame(const llvm::Twine& place, llvm::Error cause);
llvm::Error blame(const llvm::Twine& place, const llvm::Twine& cause);

/*! \brief The value of a key; JSON's null if there is none, or if `object` is no object. */
const Json& fieldOf(const Json& object, const char* key);

/*! \brief The entries of a list, and of the lists directly in it. */
std::vector<const Json*> flatten(const Json& list);

struct ImportedGraph {
  LoadedGraph graph;
  json::GraphDesc description;  //!< Lives in the graph's context.
};

llvm::Expected<ImportedGraph> importDocument(Json graph);

/*! \brief The `process` of a request, or `cpu` if it has none. */
llvm::Expected<std::string> processOf(const Json& request);

/*! \brief `given` if it names a machine. The default GPU stands in for every accelerator. */
CompileOptions chooseMachine(llvm::StringRef process, CompileOptions given);

}  // namespace ingot::requests
