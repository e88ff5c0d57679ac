/*!
 * \file module_parts.cc
 * \brief Cuts a module of emitted kernels into modules that can be compiled apart.
 */
#include "compiler/module_parts.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace ingot {
namespace {

using namespace mlir;

/*! \brief Each part sets up LLVM's back end anew. On two cores, graphs of 500 to 1,000 ops took 31
 * ms with this, 38 ms with twice this, and 39 ms in one part. */
constexpr int64_t kPartOps = 250;
constexpr int64_t kMaxParts = 64;

struct Entry {
  Operation* function;
  size_t position;
  llvm::SetVector<Operation*> uses;
  int64_t ops = 0;
};

void survey(Operation* function, const SymbolTable& symbols, Entry& entry) {
  function->walk([&](Operation* op) {
    ++entry.ops;
    StringRef name;
    if (auto call = dyn_cast<LLVM::CallOp>(op)) name = call.getCallee().value_or("");
    if (auto address = dyn_cast<LLVM::AddressOfOp>(op)) name = address.getGlobalName();
    Operation* used = name.empty() ? nullptr : symbols.lookup(name);
    if (used && entry.uses.insert(used)) survey(used, symbols, entry);
  });
}

}  // namespace

std::vector<ModulePart> splitModule(OwningOpRef<ModuleOp> module) {
  SymbolTable symbols(*module);
  std::vector<Entry> entries;
  int64_t total = 0;
  for (auto function : module->getOps<LLVM::LLVMFuncOp>()) {
    if (function.getLinkage() == LLVM::Linkage::Internal) continue;
    survey(function, symbols, entries.emplace_back(function, entries.size()));
    total += entries.back().ops;
  }

  // The largest entries come first, and each goes to the part that has least so far.
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(-entry.ops, entry.position); });
  int64_t share = std::max(kPartOps, entries.empty() ? 0 : entries.front().ops);
  int64_t count = std::min({(total + share - kPartOps) / share, kMaxParts, std::ssize(entries)});
  std::vector<ModulePart> parts;
  if (count <= 1) {
    parts.push_back({std::move(module), total});
    return parts;
  }
  while (std::ssize(parts) < count) parts.push_back({ModuleOp::create(module->getLoc())});
  DenseSet<std::pair<Block*, Operation*>> copied;
  for (const Entry& entry : entries) {
    ModulePart& part = *std::ranges::min_element(parts, {}, &ModulePart::ops);
    Block* body = part.module->getBody();
    entry.function->moveBefore(body, body->end());
    // A profiler counts what follows an entry as part of it.
    for (Operation* used : entry.uses) {
      if (copied.insert({body, used}).second) body->push_back(used->clone());
    }
    part.ops += entry.ops;
  }
  return parts;
}

}  // namespace ingot
