/*!
 * \file mlir_importer.cc
 * \brief Parses gk text.
 */
#include "compiler/import/mlir_importer.h"

#include "compiler/import/graph_rules.h"
#include "mlir/Parser/Parser.h"

namespace ingot {
namespace {

using namespace mlir;

/*! \brief MLIR's parser recurses on brackets, so this bounds its stack. */
constexpr int64_t kMaxNesting = 128;

bool isNestedTooDeeply(StringRef text) {
  int64_t depth = 0;
  for (size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    StringRef rest = text.substr(i);
    if (rest.starts_with("//")) {
      i += rest.take_until([](char c) { return c == '\n' || c == '\r'; }).size();
    } else if (rest.starts_with("->")) {
      ++i;
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (StringRef("([{<").contains(text[i])) {
      ++depth;
    } else if (StringRef(")]}>").contains(text[i]) && depth > 0) {
      --depth;
    }
  }
  return depth > kMaxNesting;
}

}  // namespace

OwningOpRef<ModuleOp> importMlir(StringRef text, MLIRContext* context) {
  if (isNestedTooDeeply(text)) {
    emitError(UnknownLoc::get(context), "brackets are nested past the limit of ") << kMaxNesting;
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, ParserConfig(context));
  if (!module || failed(checkGraphRules(*module))) return nullptr;
  return module;
}

}  // namespace ingot
