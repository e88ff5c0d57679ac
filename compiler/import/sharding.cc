/*!
 * \file sharding.cc
 * \brief Reads a sharding, and marks a graph with it.
 */
#include "compiler/import/sharding.h"

#include <nlohmann/json.hpp>

#include "compiler/import/diagnostics.h"
#include "compiler/import/load.h"
#include "dialects/mesh.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {
namespace {

using namespace mlir;
// The order of a mesh's axes numbers its ranks.
using Json = nlohmann::ordered_json;

llvm::Error refuse(const Twine& cause) { return llvm::createStringError(cause); }

llvm::Error readMesh(const Json& mesh, Sharding& sharding) {
  if (!mesh.is_object()) return refuse(R"('mesh' must be an object such as {"data": 2})");
  for (const auto& [name, size] : mesh.items()) {
    if (!size.is_number_integer())
      return refuse("the size of axis '" + name + "' of the mesh must be a whole number");
    sharding.mesh.emplace_back(name, size.get<int64_t>());
  }
  return llvm::Error::success();
}

llvm::Error readTensors(const Json& tensors, Sharding& sharding) {
  if (!tensors.is_object()) return refuse(R"('tensors' must be an object such as {"x": ["data"]})");
  for (const auto& [name, axes] : tensors.items()) {
    auto isEntry = [](const Json& entry) { return entry.is_string() || entry.is_null(); };
    if (!axes.is_array() || !llvm::all_of(axes, isEntry))
      return refuse("tensor '" + name +
                    "' needs a list with an axis of the mesh, or null, for each axis");
    auto& entries = sharding.tensors[name];
    for (const Json& entry : axes)
      entries.push_back(entry.is_null() ? std::nullopt : std::optional(entry.get<std::string>()));
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Sharding> parseSharding(StringRef json) {
  json.consume_front(kByteOrderMark);
  std::vector<llvm::StringSet<>> keys;
  std::string repeated;
  auto watch = [&](int depth, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) keys.resize(depth + 1), keys.back().clear();
    if (event == Json::parse_event_t::key && depth <= std::ssize(keys) &&
        !keys[depth - 1].insert(value.get<std::string>()).second)
      repeated = value.get<std::string>();
    return depth < 8;
  };
  Json document;
  try {
    document = Json::parse(json.begin(), json.end(), watch);
  } catch (const Json::exception& error) {
    return refuse("is not JSON:" + StringRef(error.what()).split(']').second);
  }
  if (!repeated.empty()) return refuse("the key '" + repeated + "' is given twice");
  if (!document.is_object() || !document.contains("mesh"))
    return refuse("a sharding is an object with 'mesh' and 'tensors'");
  Sharding sharding;
  for (const auto& [key, value] : document.items()) {
    if (key != "mesh" && key != "tensors")
      return refuse("unknown key '" + key + "'; expected 'mesh' and 'tensors'");
    if (llvm::Error error = (key == "mesh" ? readMesh : readTensors)(value, sharding)) return error;
  }
  return sharding;
}

llvm::Error applySharding(func::FuncOp graph, const Sharding& sharding) {
  Builder builder(graph);
  SmallVector<mlir::Attribute> axes;
  for (const auto& [name, size] : sharding.mesh) {
    if (name.empty()) return refuse("an axis of the mesh has an empty name");
    axes.push_back(builder.getDictionaryAttr({{name, builder.getI64IntegerAttr(size)}}));
  }
  graph->setAttr(gk::kMeshAttr, builder.getArrayAttr(axes));

  llvm::StringSet<> found;
  StringAttr key = builder.getStringAttr(gk::kShardingAttr);
  auto marked = [&](DictionaryAttr attributes, const std::string& name) {
    NamedAttrList list(attributes);
    list.erase(key);
    if (auto given = sharding.tensors.find(name); given != sharding.tensors.end()) {
      found.insert(name);
      SmallVector<mlir::Attribute> entries;
      for (const std::optional<std::string>& axis : given->second)
        entries.push_back(axis ? mlir::Attribute(builder.getStringAttr(*axis))
                               : builder.getUnitAttr());
      list.set(key, builder.getArrayAttr(entries));
    }
    return list.getDictionary(builder.getContext());
  };
  SmallVector<DictionaryAttr> inputs;
  SmallVector<DictionaryAttr> outputs;
  graph.getAllArgAttrs(inputs);
  graph.getAllResultAttrs(outputs);
  for (auto [i, own] : llvm::enumerate(inputs)) own = marked(own, gk::inputName(graph, i));
  for (auto [i, own] : llvm::enumerate(outputs)) own = marked(own, gk::outputName(graph, i));
  graph.setAllArgAttrs(inputs);
  graph.setAllResultAttrs(outputs);
  for (Operation& op : graph.front()) {
    if (isa<gk::WeightOp>(op))
      op.setDiscardableAttrs(marked(op.getDiscardableAttrDictionary(), gk::sourceName(&op)));
    // A weight of one number has nothing to split.
    if (isa<gk::ConstantOp>(op)) found.insert(gk::sourceName(&op));
  }
  for (const auto& [name, entries] : sharding.tensors) {
    if (!found.contains(name))
      return refuse("the graph has no input, weight or output '" + name + "'");
  }
  FirstDiagnostic diagnostic(builder.getContext());
  return failed(gk::verifySharding(graph)) ? diagnostic.takeError() : llvm::Error::success();
}

}  // namespace ingot
