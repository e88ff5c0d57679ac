/*!
 * \file fuzz_npy.cc
 * \brief Any bytes are a tensor or a refusal.
 */
#include "compiler/tensors/npy.h"
#include "test/fuzz/input_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  (void)ingot::readNpy(ingot::test::inputFile("input.npy", data, size));
  return 0;
}
