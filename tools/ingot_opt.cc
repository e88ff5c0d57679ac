/*!
 * \file ingot_opt.cc
 * \brief `ingot-opt`: runs any of Ingot's passes on MLIR text.
 */
#include "dialects/gk.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "passes/expand/passes.h"
#include "passes/fusion/passes.h"
#include "passes/library/passes.h"
#include "passes/simplify/passes.h"

int main(int argc, char** argv) {
  ingot::passes::registerExpandPasses();
  ingot::passes::registerSimplifyPasses();
  ingot::passes::registerFusionPasses();
  ingot::passes::registerLibraryPasses();
  mlir::DialectRegistry registry;
  registry.insert<ingot::gk::GKDialect, mlir::func::FuncDialect>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Ingot's pass driver\n", registry));
}
