/*!
 * \file registration.cc
 * \brief Hands Ingot's dialect and passes to the MLIR of a host.
 */
#include "ingot/mlir.h"
#include "passes/attention/passes.h"
#include "passes/expand/passes.h"
#include "passes/fusion/passes.h"
#include "passes/layout/passes.h"
#include "passes/library/passes.h"
#include "passes/shard/passes.h"
#include "passes/simplify/passes.h"

namespace ingot {

void registerDialects(mlir::DialectRegistry& registry) {
  registry.insert<gk::GKDialect, mlir::func::FuncDialect>();
}

void registerPasses() {
  passes::registerExpandPasses();
  passes::registerSimplifyPasses();
  passes::registerLayoutPasses();
  passes::registerShardPasses();
  passes::registerAttentionPasses();
  passes::registerFusionPasses();
  passes::registerLibraryPasses();
}

void addFusionPasses(mlir::OpPassManager& functionPasses) {
  using namespace passes;
  functionPasses.addPass(createExpandPass());
  functionPasses.addPass(createSimplifyPass());
  functionPasses.addPass(createContractPass());
  functionPasses.addPass(createCallRoutinesPass());
  functionPasses.addPass(createFusePass());
  functionPasses.addPass(createOrderUpdatesPass());
  functionPasses.addPass(createSchedulePass());
  functionPasses.addPass(createFuseParallelPass());
}

}  // namespace ingot
