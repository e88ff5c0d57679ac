/*!
 * \file ingot_opt.cc
 * \brief `ingot-opt`: runs any of Ingot's passes on MLIR text.
 */
#include "ingot/mlir.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char** argv) {
  ingot::registerPasses();
  mlir::DialectRegistry registry;
  ingot::registerDialects(registry);
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Ingot's pass driver\n", registry));
}
