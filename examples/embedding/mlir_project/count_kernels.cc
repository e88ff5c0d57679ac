/*!
 * \file count_kernels.cc
 * \brief Runs Ingot's passes in a host's pass manager, and then a pass of the host's own.
 */
#include <ingot/mlir.h>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace {

constexpr const char* kModule = R"(
  !T = tensor<64x512xf32>
  func.func @scores(%x: !T, %mask: !T) -> !T {
    %sum = gk.add %x, %mask : !T
    %y = gk.composite "Softmax"(%sum) : (!T) -> !T
    return %y : !T
  })";

struct CountKernels : mlir::PassWrapper<CountKernels, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CountKernels)

  void runOnOperation() override {
    int kernels = 0;
    getOperation()->walk([&](mlir::Operation* op) {
      kernels += op->getName().getStringRef() == "gk.kernel" ? 1 : 0;
    });
    llvm::outs() << "kernels: " << kernels << "\n";
  }
};

}  // namespace

int main() {
  mlir::DialectRegistry registry;
  ingot::registerDialects(registry);
  mlir::MLIRContext context(registry);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(kModule, &context);
  if (!module) return 1;

  mlir::PassManager passes(&context);
  mlir::OpPassManager& functionPasses = passes.nest("func.func");
  ingot::addFusionPasses(functionPasses);
  functionPasses.addPass(std::make_unique<CountKernels>());
  return failed(passes.run(*module)) ? 1 : 0;
}
