/*!
 * \file fingerprint.cc
 * \brief A digest of a sharded graph and of all that was decided for it.
 */
#include "dialects/weights.h"
#include "llvm/Support/xxhash.h"
#include "passes/shard/agenda.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;

class Digest {
 public:
  void add(uint64_t number) {
    std::array<uint64_t, 2> both = {value, number};
    value = llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(both.data()), sizeof(both)});
  }

  void add(const Layout& layout) {
    for (const Placement& split : layout) {
      add(split ? split->axis() : -1);
      if (!split) continue;
      add(llvm::xxh3_64bits(split->inner().str()));
      add(llvm::xxh3_64bits({reinterpret_cast<const uint8_t*>(split->spans().data()),
                             split->spans().size() * sizeof(Span)}));
    }
  }

  void add(const Task& task) {
    addPrinted(task.value.getType());
    add(task.layout);
    for (const Source& source : task.sources) {
      add(source.task);
      add(source.layout);
    }
    if (task.move) return add(static_cast<uint64_t>(task.move->routine));
    Operation* op = task.value.getDefiningOp();
    if (!op) return;
    addPrinted(op->getName());
    addPrinted(op->getAttrDictionary());
    // No rank should have to read a whole weight, and training changes nearly all of one.
    constexpr size_t kSampleBytes = 4096;
    if (auto weight = dyn_cast<gk::WeightOp>(op)) {
      add(llvm::xxh3_64bits(bytesOf(weight).take_front(kSampleBytes)));
      add(llvm::xxh3_64bits(bytesOf(weight).take_back(kSampleBytes)));
    }
  }

  uint64_t value = 0;

 private:
  template <typename Uniqued>
  void addPrinted(Uniqued object) {
    auto [known, isNew] = printed_.try_emplace(object.getAsOpaquePointer());
    if (isNew) known->second = llvm::xxh3_64bits(llvm::formatv("{0}", object).str());
    add(known->second);
  }

  DenseMap<const void*, uint64_t> printed_;
};

}  // namespace

uint64_t fingerprintOf(const Agenda& agenda, const gk::Mesh& mesh) {
  Digest digest;
  for (const gk::MeshAxis& axis : mesh) digest.add(axis.size);
  for (const Entry& entry : agenda.order) {
    digest.add(static_cast<uint64_t>(entry.kind));
    for (TaskId id : entry.tasks) digest.add(agenda.tasks[id]);
  }
  return digest.value;
}

}  // namespace ingot::passes::shard
