/*!
 * \file fuzz_onnx.cc
 * \brief Any bytes are a verified graph or a refusal.
 */
#include "compiler/import/load.h"
#include "test/fuzz/input_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  llvm::consumeError(
      ingot::loadGraph(ingot::test::inputFile("input.onnx", data, size)).takeError());
  return 0;
}
