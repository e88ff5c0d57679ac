/*!
 * \file aarch64.cc
 * \brief Describes the AArch64 processors.
 */
#include "codegen/cpu/aarch64.h"

#include "llvm/TargetParser/AArch64TargetParser.h"

namespace ingot::codegen::cpu {
namespace {

using namespace llvm;

bool isAArch64(StringRef name) {
  // LLVM has a `generic` for every architecture.
  if (name == "generic") return false;
  return name == "aarch64" || AArch64::parseCpu(name) ||
         any_of(AArch64::ArchInfos, [&](const auto* version) { return version->Name == name; });
}

}  // namespace

std::optional<gk::Target> describeAArch64(StringRef name) {
  if (!isAArch64(name)) return std::nullopt;
  // Code uses no extension, so it is the same for every one of them.
  gk::Target target{.cpu = name.str(),
                    .features = {"fp-armv8", "neon"},
                    .isAArch64 = true,
                    .vectorBytes = 16,
                    .vectorRegisters = 32};
  // Not measured: the usual rates are those of vectors twice as wide.
  for (double* rate :
       {&target.operationsPerMicro, &target.multiplyAddsPerMicro, &target.exponentialsPerMicro,
        &target.divisionsPerMicro, &target.shufflesPerMicro}) {
    *rate /= 2;
  }
  return target;
}

}  // namespace ingot::codegen::cpu
