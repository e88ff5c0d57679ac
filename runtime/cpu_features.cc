/*!
 * \file cpu_features.cc
 * \brief Looks up LLVM's names of features: with CPUID and XGETBV, or in AArch64's hwcaps.
 */
#include "runtime/cpu_features.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#else
#include <cpuid.h>
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <string_view>

namespace ingot::runtime {
namespace {

struct Architecture {
  std::string_view name;
  std::string_view baseFeature;  //!< All code for it lists this one.
};

constexpr Architecture kX86 = {"x86-64", "avx2"};
constexpr Architecture kAArch64 = {"AArch64", "neon"};

struct Feature {
  std::string_view name;
  bool available;
};

#ifdef __aarch64__

constexpr Architecture kOwn = kAArch64, kForeign = kX86;

auto detectFeatures() {
  uint64_t capabilities = getauxval(AT_HWCAP);
  return std::to_array<Feature>({
      {"fp-armv8", (capabilities & HWCAP_FP) != 0},
      {"neon", (capabilities & HWCAP_ASIMD) != 0},
  });
}

#else

constexpr Architecture kOwn = kX86, kForeign = kAArch64;

/*! \brief The register state that the system must save for a feature to work: bits of XCR0. */
enum RegisterState : uint8_t { kNone = 0, kYmm = 0x06, kZmm = 0xe6 };

struct Leaf {
  Leaf(unsigned leaf, unsigned subleaf) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }

  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

[[gnu::target("xsave")]] uint64_t readSavedState() { return _xgetbv(0); }

auto detectFeatures() {
  Leaf basic(1, 0), structured(7, 0), extended(0x80000001, 0);
  unsigned secondSubleaf = structured.eax >= 1 ? Leaf(7, 1).eax : 0;
  uint64_t saved = (basic.ecx & bit_OSXSAVE) != 0 ? readSavedState() : 0;
  auto has = [&](unsigned bits, unsigned bit, RegisterState state) {
    return (bits & bit) != 0 && (saved & state) == state;
  };
  return std::to_array<Feature>({
      {"sse4.2", has(basic.ecx, bit_SSE4_2, kNone)},
      {"movbe", has(basic.ecx, bit_MOVBE, kNone)},
      {"popcnt", has(basic.ecx, bit_POPCNT, kNone)},
      {"lzcnt", has(extended.ecx, bit_LZCNT, kNone)},
      {"bmi", has(structured.ebx, bit_BMI, kNone)},
      {"bmi2", has(structured.ebx, bit_BMI2, kNone)},
      {"avx", has(basic.ecx, bit_AVX, kYmm)},
      {"fma", has(basic.ecx, bit_FMA, kYmm)},
      {"f16c", has(basic.ecx, bit_F16C, kYmm)},
      {"avx2", has(structured.ebx, bit_AVX2, kYmm)},
      {"avx512f", has(structured.ebx, bit_AVX512F, kZmm)},
      {"avx512dq", has(structured.ebx, bit_AVX512DQ, kZmm)},
      {"avx512cd", has(structured.ebx, bit_AVX512CD, kZmm)},
      {"avx512bw", has(structured.ebx, bit_AVX512BW, kZmm)},
      {"avx512vl", has(structured.ebx, bit_AVX512VL, kZmm)},
      {"avx512vbmi", has(structured.ecx, bit_AVX512VBMI, kZmm)},
      {"avx512vbmi2", has(structured.ecx, bit_AVX512VBMI2, kZmm)},
      {"avx512vnni", has(structured.ecx, bit_AVX512VNNI, kZmm)},
      {"avxvnni", has(secondSubleaf, bit_AVXVNNI, kYmm)},
      {"avx512fp16", has(structured.edx, bit_AVX512FP16, kZmm)},
      {"avx512bf16", has(secondSubleaf, bit_AVX512BF16, kZmm)},
  });
}

#endif

}  // namespace

Status checkCpuFeatures(const Plan& plan) {
  if (std::ranges::count(plan.features, kForeign.baseFeature) > 0) {
    return failure("the code was compiled for ", kForeign.name, " (", plan.cpu,
                   "), but this processor is ", kOwn.name);
  }
  static const auto features = detectFeatures();
  for (const std::string& name : plan.features) {
    const auto* feature = std::ranges::find(features, name, &Feature::name);
    if (feature != features.end() && feature->available) continue;
    return failure("the code was compiled for ", plan.cpu, " and needs the CPU feature '", name,
                   feature == features.end() ? "', which this runtime does not know"
                                             : "', which this processor lacks");
  }
  return {};
}

}  // namespace ingot::runtime
