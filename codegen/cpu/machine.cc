/*!
 * \file machine.cc
 * \brief Describes a processor, and turns LLVM IR into its machine code.
 */
#include "codegen/cpu/machine.h"

#include <unistd.h>

#include "codegen/common/lowering.h"
#include "codegen/cpu/aarch64.h"
#include "codegen/cpu/full_masks.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Utils.h"

namespace ingot::codegen::cpu {
namespace {

using namespace llvm;

constexpr std::array<StringLiteral, 5> kRequired = {"avx2", "fma", "f16c", "bmi", "bmi2"};
constexpr std::array<StringLiteral, 4> kAvx512 = {"avx512f", "avx512bw", "avx512dq", "avx512vl"};
// Code uses no other extension, so that the runtime can check for each one that it does use.
constexpr std::array<StringLiteral, 4> kOptional = {"avx512cd", "avx512vbmi", "avx512bf16",
                                                    "avx512vnni"};

void initializeX86() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

void initializeAArch64() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

/*!
 * \brief Makes a masked store of one known lane a scalar store. LLVM 22 does so itself, but then
 * forgets a truncation that it has folded into the store, and writes past the element.
 */
void scalarizeOneLaneStores(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* store = dyn_cast<IntrinsicInst>(&instruction);
    if (!store || store->getIntrinsicID() != Intrinsic::masked_store) continue;
    auto* mask = dyn_cast<Constant>(store->getArgOperand(2));
    if (!mask) continue;
    SmallVector<unsigned> live;
    for (unsigned lane : seq(cast<FixedVectorType>(mask->getType())->getNumElements())) {
      if (!mask->getAggregateElement(lane)->isNullValue()) live.push_back(lane);
    }
    if (live.size() != 1) continue;
    IRBuilder<> builder(store);
    Value* element = builder.CreateExtractElement(store->getArgOperand(0), live.front());
    builder.CreateAlignedStore(
        element,
        builder.CreateConstGEP1_32(element->getType(), store->getArgOperand(1), live.front()),
        Align(1));
    store->eraseFromParent();
  }
}

/*!
 * \brief Keeps each division where it was emitted. Strength reduction would rebuild an address from
 * it inside the innermost loop, and not hoist it again in case the divisor is 0.
 */
void pinDivisions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isIntDivRem() || isa<Constant>(instruction.getOperand(1))) continue;
    Value* pinned = IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
    instruction.replaceUsesWithIf(pinned, [&](Use& use) { return use.getUser() != pinned; });
  }
}

/*! \brief Not the affinity: a graph must give the same bits however many threads it is allowed. */
void askSystem(gk::Target& target) {
  auto ask = [](int what, int64_t otherwise) {
    int64_t answer = sysconf(what);
    return answer > 0 ? answer : otherwise;
  };
  assumeCores(target, ask(_SC_NPROCESSORS_ONLN, target.cores));
  target.firstCacheBytes = ask(_SC_LEVEL1_DCACHE_SIZE, target.firstCacheBytes);
  target.coreCacheBytes = ask(_SC_LEVEL2_CACHE_SIZE, target.coreCacheBytes);
  // A virtual machine is told of the whole chip's cache, and gets about its cores' share.
  int64_t shared = ask(_SC_LEVEL3_CACHE_SIZE, target.sharedCacheBytes);
  target.sharedCacheBytes = std::min(shared, std::max(target.sharedCacheBytes, target.cores << 21));
}

}  // namespace

void assumeCores(gk::Target& target, int64_t cores) {
  gk::Target usual;
  double share = static_cast<double>(cores) / static_cast<double>(usual.cores);
  target.cores = cores;
  target.allCacheBytesPerMicro = usual.allCacheBytesPerMicro * share;
  // Channels to memory grow more slowly than cores do.
  target.allMemoryBytesPerMicro = usual.allMemoryBytesPerMicro * std::sqrt(share);
  target.allMemoryLoadBytesPerMicro = usual.allMemoryLoadBytesPerMicro * std::sqrt(share);
  target.allMemoryStoreBytesPerMicro = usual.allMemoryStoreBytesPerMicro * std::sqrt(share);
}

Expected<gk::Target> describeCpu(StringRef name) {
  gk::Target target{.cpu = (name.empty() ? sys::getHostCPUName() : name).str()};
  StringMap<bool> present;
  if (name.empty()) {
    present = sys::getHostCPUFeatures();
    askSystem(target);
  } else if (X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None) {
    if (std::optional<gk::Target> other = describeAArch64(name)) return *other;
    return createStringError("unknown CPU '" + name +
                             "'; try x86-64-v3, x86-64-v4, znver4, armv8-a or neoverse-n1");
  } else {
    SmallVector<StringRef> features;
    X86::getFeaturesForCPU(name, features);
    for (StringRef feature : features) {
      present[feature] = true;
      X86::updateImpliedFeatures(feature, /*Enabled=*/true, present);
    }
  }

  auto has = [&](StringRef feature) { return present.lookup(feature); };
  for (StringRef feature : kRequired) {
    if (!has(feature)) {
      return createStringError("CPU '" + target.cpu + "' lacks " + feature + ", which Ingot needs");
    }
    target.features.push_back(feature.str());
  }
  if (!all_of(kAvx512, has)) {
    if (has("avxvnni")) target.features.emplace_back("avxvnni");
    return target;
  }
  for (StringRef feature : concat<const StringLiteral>(kAvx512, kOptional)) {
    if (has(feature)) target.features.push_back(feature.str());
  }
  target.vectorBytes = 64;
  target.vectorRegisters = 32;
  target.hasMasks = true;
  if (!name.empty()) target.coreCacheBytes = int64_t{1} << 20;
  return target;
}

Machine::Machine(const gk::Target& target, bool hasty) {
  Triple triple(target.isAArch64 ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu");
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  const Target& backEnd = backEndFor(triple, target.isAArch64 ? initializeAArch64 : initializeX86);
  machine_.reset(backEnd.createTargetMachine(
      triple, target.isAArch64 ? "generic" : "x86-64", "+" + join(target.features, ",+"), options,
      Reloc::PIC_, CodeModel::Small, hasty ? CodeGenOptLevel::None : CodeGenOptLevel::Default));
}

Machine::~Machine() = default;

void Machine::optimize(Module& module) {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(Attribute::NoUnwind);
    function.addFnAttr("tune-cpu", "generic");
    function.addFnAttr("min-legal-vector-width", "512");
    function.addFnAttr("prefer-vector-width", "512");
  }
  legacy::PassManager passes;
  passes.add(createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
  passes.add(createPromoteMemoryToRegisterPass());
  passes.add(createEarlyCSEPass());
  passes.add(createDeadCodeEliminationPass());
  passes.add(createCFGSimplificationPass());
  passes.run(module);
  for_each(module, pinDivisions);
  for_each(module,
           machine_->getTargetTriple().isAArch64() ? bypassFullMasks : scalarizeOneLaneStores);
}

std::string Machine::emit(Module& module, bool assembly) {
  if (machine_->getTargetTriple().isAArch64()) return emitFile(*machine_, module, assembly);
  SmallString<0> bytes;
  raw_svector_ostream out(bytes);
  legacy::PassManager passes;
  auto* info = new MachineModuleInfoWrapperPass(machine_.get());
  TargetPassConfig* config = machine_->createPassConfig(passes);
  passes.add(config);
  passes.add(info);
  config->setDisableVerify(true);
  // Each op on several vectors is emitted as neighbouring instructions, so that their chains
  // overlap. These passes would put one whole chain after another, which is more than a core looks
  // ahead: with AVX2, polynomials then took a tenth longer.
  for (char* pass : {&MachineSchedulerID, &LiveRangeShrinkID, &MachineCombinerID})
    config->disablePass(pass);
  bool hasFailed = config->addISelPasses();
  config->addMachinePasses();
  config->setInitialized();
  hasFailed |= machine_->addAsmPrinter(
      passes, out, nullptr, assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile,
      info->getMMI().getContext());
  if (hasFailed) reportFatalInternalError("LLVM cannot emit code for x86-64");
  passes.add(createFreeMachineFunctionPass());
  passes.run(module);
  return bytes.str().str();
}

}  // namespace ingot::codegen::cpu
