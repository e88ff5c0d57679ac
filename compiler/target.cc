/*!
 * \file target.cc
 * \brief The machine that a compilation plans for.
 */
#include "compiler/target.h"

#include "codegen/cpu/machine.h"
#include "compiler/machine_file.h"
#include "runtime/gpu/device.h"

namespace ingot {
namespace {

/*! \brief From the data sheet of the architecture's usual server card. */
struct Card {
  llvm::StringRef architecture;
  int64_t multiprocessors;
  int64_t threads;
  int64_t sharedKibibytes;
  int64_t cacheMebibytes;
  double megahertz;
  double gigabytesPerSecond;
  // Multiply-adds in each cycle of a multiprocessor.
  double float32;
  double float64;
  double float16;
};

constexpr Card kCards[] = {
    {"sm_80", 108, 2048, 164, 40, 1410, 2039, 64, 32, 1024},   // A100 SXM, 80 GB
    {"sm_86", 72, 1536, 100, 6, 1695, 600, 128, 2, 512},       // A10
    {"sm_89", 142, 1536, 100, 96, 2520, 864, 128, 2, 512},     // L40S
    {"sm_90", 132, 2048, 228, 50, 1980, 3350, 128, 64, 2048},  // H100 SXM
};

/*! \brief That of this machine's GPU; without one, the latest. Loading refuses too old a GPU. */
std::string nativeArchitecture() {
  runtime::Result<int> capability = runtime::gpu::findCapability();
  if (!capability.ok()) return std::rbegin(kCards)->architecture.str();
  return "sm_" + std::to_string(std::max(*capability, 80));
}

/*! \brief The latest card whose code the named architecture runs, or null. */
const Card* findCard(llvm::StringRef name) {
  llvm::StringRef digits = name;
  unsigned capability = 0;
  if (!digits.consume_front("sm_") || digits.getAsInteger(10, capability)) return nullptr;
  for (const Card& card : llvm::reverse(kCards)) {
    if (card.architecture.compare_numeric("sm_" + std::to_string(capability)) <= 0) return &card;
  }
  return nullptr;
}

llvm::Expected<gk::Target> describeGpu(llvm::StringRef name) {
  const Card* card = findCard(name);
  if (!card) {
    return llvm::createStringError("unknown GPU '" + name +
                                   "'; expected sm_80 or a later one, such as sm_90");
  }
  double clock = card->megahertz;
  gk::Target target{.cpu = "", .gpu = card->architecture.str(), .vectorBytes = 128};
  target.cores = card->multiprocessors;
  target.threadsPerCore = card->threads;
  target.coreCacheBytes = card->sharedKibibytes << 10;
  target.sharedCacheBytes = card->cacheMebibytes << 20;
  target.launchMicros = 2;
  target.memoryLatencyMicros = 1;  // Under load, when requests queue.
  target.wakeMicros = 0;
  target.linkMicros = 5;
  target.linkBytesPerMicro = 100000;  // Between PCI Express and NVLink.
  target.operationsPerMicro = target.multiplyAddsPerMicro = card->float32 * clock;
  target.float64OperationsPerMicro = card->float64 * clock;
  target.float16MultiplyAddsPerMicro = card->float16 * clock;
  target.exponentialsPerMicro = target.operationsPerMicro / 16;
  target.divisionsPerMicro = target.operationsPerMicro / 8;
  target.shufflesPerMicro = 32 * clock;
  // Not on the data sheets: a multiprocessor's path to L2, and how much of each peak is reached.
  target.cacheBytesPerMicro = target.cacheStoreBytesPerMicro = 32 * clock;
  target.memoryBytesPerMicro = target.memoryStoreBytesPerMicro = 32 * clock;
  target.allMemoryBytesPerMicro = 0.9 * 1000 * card->gigabytesPerSecond;
  target.allMemoryLoadBytesPerMicro = target.allMemoryBytesPerMicro;
  target.allMemoryStoreBytesPerMicro = target.allMemoryBytesPerMicro;
  target.allCacheBytesPerMicro = 20 * clock * static_cast<double>(target.cores);
  return target;
}

}  // namespace

llvm::Expected<gk::Target> describeTarget(const CompileOptions& options) {
  auto defaults = [&](Device device, const std::string& name) -> llvm::Expected<gk::Target> {
    if (device == Device::kCpu) {
      if (options.device != Device::kCpu)
        return llvm::createStringError(R"('device' is "cpu", but the target is cuda)");
      return codegen::cpu::describeCpu(options.cpu.empty() ? name : options.cpu);
    }
    if (!options.machine.empty() && !options.cpu.empty())
      return llvm::createStringError(R"('device' is "cuda", so --cpu cannot apply)");
    if (!name.empty() && !options.gpu.empty() && name != options.gpu)
      return llvm::createStringError("'gpu' is " + name + ", but --gpu asks for " + options.gpu);
    if (!name.empty() || !options.gpu.empty())
      return describeGpu(name.empty() ? options.gpu : name);
    return describeGpu(options.device == Device::kCudaSim ? "sm_90" : nativeArchitecture());
  };
  if (options.machine.empty()) return defaults(options.device, "");
  return readMachineFile(options.machine, defaults);
}

}  // namespace ingot
