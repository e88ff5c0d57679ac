/*!
 * \file key.cc
 * \brief A digest of all that a compiled plan depends on.
 */
#include "compiler/cache/key.h"

#include <link.h>

#include "compiler/import/diagnostics.h"
#include "compiler/machine_file.h"
#include "compiler/pipeline.h"
#include "dialects/mesh.h"
#include "expanders/registry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace ingot::cache {
namespace {

using namespace mlir;
using Segments = ArrayRef<ElfW(Phdr)>;

StringRef buildIdIn(const char* base, Segments segments) {
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    uint64_t alignment = std::max<uint64_t>(segment.p_align, 4);
    for (uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const char* start = base + segment.p_vaddr + at;
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(start);
      uint64_t text = llvm::alignTo(sizeof(*note) + note->n_namesz, alignment);
      if (note->n_type == NT_GNU_BUILD_ID) return {start + text, note->n_descsz};
      at += llvm::alignTo(text + note->n_descsz, alignment);
    }
  }
  return "";
}

/*! \brief The linker's hash of the file that holds this code. Unlike a version number, it changes
 * with every change to Ingot or to its LLVM. */
StringRef ownBuildId() {
  StringRef id;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* found) -> int {
        Segments segments(file->dlpi_phdr, file->dlpi_phnum);
        uintptr_t own = reinterpret_cast<uintptr_t>(&ownBuildId) - file->dlpi_addr;
        if (llvm::none_of(segments, [&](const ElfW(Phdr) & segment) {
              return segment.p_type == PT_LOAD && own - segment.p_vaddr < segment.p_memsz;
            })) {
          return 0;
        }
        *static_cast<StringRef*>(found) =
            buildIdIn(std::bit_cast<const char*>(file->dlpi_addr), segments);
        return 1;
      },
      &id);
  return id;
}

class Digest {
 public:
  void add(uint64_t number) { bytes_.append(reinterpret_cast<char*>(&number), sizeof(number)); }
  void add(StringRef text) {
    add(text.size());
    bytes_ += text;
  }

  void add(Operation& op) {
    addShared(op.getName());
    addShared(op.getAttrDictionary());
    addShared(Attribute(op.getLoc()));
    add(op.getNumOperands());
    for (Value operand : op.getOperands()) add(numbers_.lookup(operand.getAsOpaquePointer()));
    define(op.getResults());
    for (Region& region : op.getRegions()) {
      define(region.getArguments());
      add(region.front().getOperations().size());
      for (Operation& inner : region.front()) add(inner);
    }
  }

  Key finish() const { return llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes_)); }

 private:
  void define(ValueRange values) {
    add(values.size());
    for (Value value : values) {
      numbers_.try_emplace(value.getAsOpaquePointer(), numbers_.size());
      addShared(value.getType());
      addShared(Attribute(value.getLoc()));
    }
  }

  /*! \brief Printing is slow, so what MLIR keeps only once is printed only once. */
  template <typename Uniqued>
  void addShared(Uniqued object) {
    auto [entry, isNew] = numbers_.try_emplace(object.getAsOpaquePointer(), numbers_.size());
    add(entry->second);
    if (!isNew) return;
    std::string text;
    llvm::raw_string_ostream(text) << object;
    add(text);
  }

  std::string bytes_;
  DenseMap<const void*, uint64_t> numbers_;
};

bool isFromOutside(gk::CompositeOp op) { return expanders::isAdded(op.getCallee()); }

}  // namespace

std::optional<Key> keyOf(func::FuncOp graph, const gk::Target& target,
                         const CompileOptions& options) {
  static const StringRef buildId = ownBuildId();
  if (buildId.empty()) return std::nullopt;
  OwningOpRef<func::FuncOp> expanded;
  // The build ID says nothing of such a formula, so its ops must stand in for its name.
  if (llvm::any_of(graph.getOps<gk::CompositeOp>(), isFromOutside)) {
    FirstDiagnostic leftToTheCompiler(graph.getContext());
    expanded = graph = graph.clone();
    for (gk::CompositeOp op : llvm::make_early_inc_range(graph.getOps<gk::CompositeOp>())) {
      if (isFromOutside(op) && failed(expanders::expandComposite(op))) return std::nullopt;
    }
  }

  Digest digest;
  digest.add(buildId);
  digest.add(target.cpu);
  digest.add(target.gpu);
  digest.add(llvm::join(target.features, ","));
  for (double number : numbersOf(target)) digest.add(std::bit_cast<uint64_t>(number));
  digest.add(static_cast<uint64_t>(options.device));
  digest.add(static_cast<uint64_t>(options.fusion));
  digest.add(options.tf32);
  digest.add(static_cast<uint64_t>(options.precision));
  if (graph->hasAttr(gk::kMeshAttr)) digest.add(static_cast<uint64_t>(rankOf(options)));
  // The fastest schedule depends on how many threads it was timed on.
  digest.add(static_cast<uint64_t>(options.tune ? 1 + options.threads : 0));
  digest.add(*graph.getOperation());
  return digest.finish();
}

}  // namespace ingot::cache
