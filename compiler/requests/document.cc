/*!
 * \file document.cc
 * \brief Reads the documents of a request file, and hands graphs to the importer.
 */
#include "compiler/requests/document.h"

namespace ingot::requests {
namespace {

using llvm::StringRef;

// The JSON library copies and prints by recursion.
constexpr int kMaxNesting = 256;

/*! \brief Where the brackets that open `text` are closed, or else its end. */
llvm::Expected<size_t> endOfDocument(StringRef text) {
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (quoted && c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if ((c == '{' || c == '[') && ++depth > kMaxNesting) {
      return llvm::createStringError("nesting is past the limit of %d levels", kMaxNesting);
    }
    if ((c == '}' || c == ']') && --depth == 0) return at + 1;
  }
  return text.size();
}

llvm::Expected<std::vector<Json>> parseDocuments(StringRef text, size_t most) {
  std::vector<Json> documents;
  while (!text.ltrim().empty()) {
    if (documents.size() == most) {
      return llvm::createStringError("invalid JSON: more text follows the request");
    }
    llvm::Expected<size_t> end = endOfDocument(text);
    if (!end) return end.takeError();
    try {
      documents.push_back(Json::parse(text.begin(), text.begin() + *end));
    } catch (const Json::exception& error) {
      return blame(documents.empty() ? "invalid JSON" : "invalid JSON in the second document",
                   json::parserMessage(error));
    }
    // Files that were joined each bring their mark.
    text = text.drop_front(*end);
    if (StringRef rest = text.ltrim(); rest.consume_front(kByteOrderMark)) text = rest;
  }
  return documents;
}

}  // namespace

llvm::Expected<std::vector<Json>> readDocuments(const std::string& path, size_t most) {
  llvm::Expected<std::string> text = readSource(path);
  if (!text) return blame(path, text.takeError());
  llvm::Expected<std::vector<Json>> documents = parseDocuments(*text, most);
  if (!documents) return blame(path, documents.takeError());
  return documents;
}

llvm::Error blame(const llvm::Twine& place, const llvm::Twine& cause) {
  return llvm::createStringError(place + ": " + cause);
}

llvm::Error blame(const llvm::Twine& place, llvm::Error cause) {
  return blame(place, llvm::toString(std::move(cause)));
}

const Json& fieldOf(const Json& object, const char* key) {
  static const Json kNull;
  auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::vector<const Json*> flatten(const Json& list) {
  std::vector<const Json*> entries;
  for (const Json& group : list) {
    if (!group.is_array()) {
      entries.push_back(&group);
      continue;
    }
    for (const Json& entry : group) entries.push_back(&entry);
  }
  return entries;
}

llvm::Expected<ImportedGraph> importDocument(Json graph) {
  // The importer refuses Ascend's graphs, which a request may plan for but nothing here runs.
  if (fieldOf(graph, "process").is_string()) graph.erase("process");
  std::string text = graph.dump();
  llvm::Expected<LoadedGraph> imported = importJson(text);
  if (!imported) return imported.takeError();
  json::GraphDesc description = *json::readDescription(text, imported->context.get());
  return ImportedGraph{std::move(*imported), std::move(description)};
}

llvm::Expected<std::string> processOf(const Json& request) {
  const Json& process = fieldOf(request, "process");
  if (process.is_null()) return "cpu";
  if (!process.is_string()) return llvm::createStringError("'process' must be a string");
  return process.get<std::string>();
}

CompileOptions chooseMachine(StringRef process, CompileOptions given) {
  bool named = !given.cpu.empty() || !given.gpu.empty() || !given.machine.empty();
  if (!named && process != "cpu") given.device = Device::kCuda;
  return given;
}

}  // namespace ingot::requests
