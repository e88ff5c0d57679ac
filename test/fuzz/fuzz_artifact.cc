/*!
 * \file fuzz_artifact.cc
 * \brief Any bytes are a refusal, or a plan whose sizes can be evaluated. Its code never runs.
 */
#include <zlib.h>

#include <cstring>

#include "runtime/artifact.h"
#include "runtime/sizes.h"

namespace {

using namespace ingot::runtime;

void parse(std::span<const uint8_t> file) {
  Result<Plan> plan = parsePlan(file, VerifyWeights::kYes);
  if (!plan.ok()) return;
  for (int64_t size : {int64_t{0}, int64_t{7}, INT64_MAX})
    (void)evaluateSizes(*plan, std::vector(plan->symbols.size(), size));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  parse({data, size});
  // Once more with a true size and checksum, which would otherwise stop nearly every mutation.
  constexpr size_t kChecksumAt = 12, kSizeAt = 16;
  if (size < kSizeAt + sizeof(size)) return 0;
  std::vector<uint8_t> file(data, data + size);
  std::memcpy(&file[kSizeAt], &size, sizeof(size));
  uint32_t checksum = crc32_z(0, &file[kSizeAt], size - kSizeAt);
  std::memcpy(&file[kChecksumAt], &checksum, sizeof(checksum));
  parse(file);
  return 0;
}
