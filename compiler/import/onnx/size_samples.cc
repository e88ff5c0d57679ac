/*!
 * \file size_samples.cc
 * \brief A fixed set of trial calls, small and large, by which to judge a claim about sizes.
 */
#include "compiler/import/onnx/size_samples.h"

#include "llvm/Support/xxhash.h"

namespace ingot::onnx {
namespace {

constexpr size_t kCount = Samples().size();
constexpr size_t kWithEdges = kCount / 4;

int64_t valueOf(const std::string& name, size_t sample) {
  static constexpr std::array kSpans = {2, 3, 4, 9, 40, 600, 20000, 1 << 20};
  uint64_t random = llvm::xxh3_64bits(name + " " + std::to_string(sample));
  return (sample < kWithEdges ? 0 : 2) + random % kSpans[sample % kSpans.size()];
}

}  // namespace

Samples samplesWithZero(const gk::Expr& size) {
  Samples found;
  for (size_t sample = 0; sample < kCount; ++sample) {
    found[sample] = 0 == size.replace([&](const gk::AtomData& atom) {
      bool isName = atom.kind == gk::AtomData::Kind::kSymbol;
      return isName ? std::optional<gk::Expr>(valueOf(atom.name, sample)) : std::nullopt;
    });
  }
  return found;
}

Samples ordinarySamples() { return ~Samples() << kWithEdges; }

}  // namespace ingot::onnx
