/*!
 * \file cached_compile.cc
 * \brief Compiles through the cache that the environment names.
 */
#include "compiler/cache/cached_compile.h"

#include "compiler/cache/store.h"
#include "compiler/pipeline.h"
#include "compiler/target.h"
#include "compiler/tune/tuner.h"
#include "dialects/mesh.h"
#include "llvm/Support/Path.h"

namespace ingot::cache {
namespace {

constexpr uint64_t kDefaultBytes = uint64_t{1} << 30;

llvm::Expected<std::optional<Store>> openStore() {
  uint64_t maxBytes = kDefaultBytes;
  llvm::StringRef limit = std::getenv("INGOT_CACHE_BYTES");
  if (!limit.empty() && limit.getAsInteger(10, maxBytes))
    return llvm::createStringError("INGOT_CACHE_BYTES must be a count, not '" + limit + "'");
  llvm::SmallString<128> folder(llvm::StringRef(std::getenv("INGOT_CACHE_DIR")));
  if (folder.empty() && llvm::sys::path::cache_directory(folder))
    llvm::sys::path::append(folder, "ingot");
  if (folder.empty() || maxBytes == 0) return std::nullopt;
  return Store(folder.c_str(), maxBytes);
}

}  // namespace

llvm::Expected<runtime::Plan> compile(mlir::func::FuncOp graph, const CompileOptions& options) {
  if (options.tune && graph->hasAttr(gk::kMeshAttr))
    return llvm::createStringError("a sharded graph cannot be tuned");
  std::optional<Store> store;
  if (options.cache) {
    if (llvm::Error error = openStore().moveInto(store)) return error;
  }
  llvm::Expected<gk::Target> target = describeTarget(options);
  if (!target) return target.takeError();
  std::optional<Key> key = store ? keyOf(graph, *target, options) : std::nullopt;
  if (key) {
    if (std::optional<runtime::Plan> known = store->find(*key)) {
      if (known->weights.empty()) return std::move(*known);
      if (llvm::Error error = restoreWeights(*target, graph, options, *known)) return error;
      return std::move(*known);
    }
  }
  llvm::Expected<runtime::Plan> plan =
      options.tune ? compileTuned(*target, graph, options) : compileFor(*target, graph, options);
  if (plan && key) {
    // The key says nothing of the weights' elements, and neither does the code.
    runtime::SharedBytes weights = std::exchange(plan->weightData, {});
    store->add(*key, *plan);
    plan->weightData = std::move(weights);
  }
  return plan;
}

}  // namespace ingot::cache
