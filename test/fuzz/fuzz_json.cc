/*!
 * \file fuzz_json.cc
 * \brief Any text is a verified graph or a refusal.
 */
#include "compiler/import/load.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  llvm::consumeError(ingot::importJson({data, size}).takeError());
  return 0;
}
