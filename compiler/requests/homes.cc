/*!
 * \file homes.cc
 * \brief Follows each op through expansion, simplification and fusion by its location.
 */
#include "compiler/requests/homes.h"

#include "compiler/import/diagnostics.h"
#include "llvm/ADT/IntEqClasses.h"
#include "mlir/Pass/PassManager.h"
#include "passes/expand/passes.h"
#include "passes/fusion/groups.h"
#include "passes/fusion/passes.h"
#include "passes/library/passes.h"
#include "passes/simplify/passes.h"

namespace ingot::requests {
namespace {

using namespace mlir;

/*! \brief An op that is about to be fused. Its location, and that of each copy, points here. */
struct Primitive {
  SmallVector<size_t, 2> sources;
  SmallVector<unsigned, 1> kernels;
};

template <typename... Passes>
LogicalResult run(func::FuncOp graph, Passes... passes) {
  auto manager = PassManager::on<func::FuncOp>(graph.getContext());
  (manager.addPass(std::move(passes)), ...);
  return manager.run(graph);
}

class Tracker {
 public:
  Tracker(func::FuncOp graph, const json::GraphDesc& description)
      : graph_(graph), homes_(description.ops.size()) {
    for (auto [position, op] : llvm::enumerate(description.ops)) {
      positions_[op.location()] = position;
    }
  }

  void noteCostlyOps() {
    for (Operation* op : costlyOps()) {
      for (size_t source : sourcesOf(op)) homes_[source].free = false;
    }
  }

  void markPrimitives() {
    SmallVector<Operation*> ops = costlyOps();
    primitives_.resize(ops.size());
    for (auto [op, primitive] : llvm::zip(ops, primitives_)) {
      primitive.sources = sourcesOf(op);
      op->setLoc(OpaqueLoc::get(&primitive, op->getLoc()));
    }
  }

  std::vector<Home> collect(const Dependencies& dependencies) {
    DenseMap<Operation*, unsigned> numbers;
    for (auto [number, kernel] : llvm::enumerate(graph_.getOps<gk::KernelOp>())) {
      numbers[kernel] = number;
      for (Operation& op : kernel.getBody()->without_terminator()) {
        // A copy borrows the location of what it copies.
        auto* primitive = OpaqueLoc::getUnderlyingLocationOrNull<Primitive*>(op.getLoc());
        if (!primitive || isa<gk::CopyOp>(op) || passes::isFree(&op)) continue;
        if (!llvm::is_contained(primitive->kernels, number)) primitive->kernels.push_back(number);
      }
    }
    for (OpOperand& result : graph_.front().getTerminator()->getOpOperands()) {
      Operation* kernel = result.get().getDefiningOp();
      std::string name = gk::outputName(graph_, result.getOperandNumber());
      const auto& makers =
          dependencies.writers.contains(name) ? dependencies.writers : dependencies.producers;
      if (!kernel || !makers.contains(name)) continue;
      std::optional<unsigned>& storedBy = homes_[makers.at(name)].storedBy;
      storedBy = std::min(storedBy.value_or(UINT_MAX), numbers[kernel]);
    }
    renumber(assignKernels(numbers.size()), numbers.size());
    return std::move(homes_);
  }

 private:
  SmallVector<Operation*> costlyOps() {
    return llvm::filter_to_vector(llvm::make_pointer_range(graph_.front().without_terminator()),
                                  std::not_fn(passes::isFree));
  }

  SmallVector<size_t, 2> sourcesOf(Operation* op) const {
    SmallVector<size_t, 2> sources;
    op->getLoc()->walk([&](Location loc) {
      if (auto found = positions_.find(loc); found != positions_.end()) {
        sources.push_back(found->second);
      }
      return WalkResult::advance();
    });
    return sources;
  }

  /*! \brief Gives each op the kernels that compute all of it, and says which must become one. */
  llvm::IntEqClasses assignKernels(unsigned count) {
    llvm::IntEqClasses joined(count);
    for (const Primitive& primitive : primitives_) {
      if (primitive.kernels.empty()) continue;
      for (size_t source : primitive.sources) {
        SmallVector<unsigned, 1>& kernels = homes_[source].kernels;
        if (kernels.empty()) kernels = primitive.kernels;
        auto isShared = [&](unsigned kernel) {
          return llvm::is_contained(primitive.kernels, kernel);
        };
        if (llvm::any_of(kernels, isShared)) {
          llvm::erase_if(kernels, std::not_fn(isShared));
        } else {
          joined.join(kernels.front(), primitive.kernels.front());
          kernels.truncate(1);
        }
      }
    }
    return joined;
  }

  void renumber(const llvm::IntEqClasses& joined, unsigned count) {
    std::vector<unsigned> last(count);
    for (unsigned kernel = 0; kernel < count; ++kernel) last[joined.findLeader(kernel)] = kernel;
    for (Home& home : homes_) {
      for (unsigned& kernel : home.kernels) kernel = last[joined.findLeader(kernel)];
      llvm::sort(home.kernels);
      if (home.storedBy) home.storedBy = last[joined.findLeader(*home.storedBy)];
    }
  }

  func::FuncOp graph_;
  std::vector<Home> homes_;
  DenseMap<Location, size_t> positions_;
  std::vector<Primitive> primitives_;
};

}  // namespace

llvm::Expected<std::vector<Home>> findHomes(func::FuncOp graph, const json::GraphDesc& description,
                                            const Dependencies& dependencies,
                                            const gk::Target& target, bool recompute) {
  FirstDiagnostic diagnostic(graph.getContext());
  Tracker tracker(graph, description);
  if (failed(run(graph, passes::createExpandPass()))) return diagnostic.takeError();
  tracker.noteCostlyOps();
  if (failed(run(graph, passes::createSimplifyPass(), passes::createContractPass()))) {
    return diagnostic.takeError();
  }
  tracker.markPrimitives();
  if (target.isGpu() && failed(run(graph, passes::createCallLibrariesPass())))
    return diagnostic.takeError();
  if (failed(run(graph, passes::createFusePass(target, {.recompute = recompute}),
                 passes::createOrderUpdatesPass()))) {
    return diagnostic.takeError();
  }
  return tracker.collect(dependencies);
}

}  // namespace ingot::requests
