/*!
 * \file lowering.h
 * \brief From emitted GPU kernels to LLVM IR, and from that to PTX or to code for the simulator.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "llvm/IR/Module.h"
#include "mlir/IR/BuiltinOps.h"

namespace ingot::codegen::gpu {

/*! \brief Loads the dialects that the emitters and the lowering create. */
void loadDialects(mlir::MLIRContext* context);

/*! \brief Lowers through NVVM to one scalar function for each entry; null after a diagnostic. */
std::unique_ptr<llvm::Module> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context);

std::string emitPtx(llvm::Module& module, const gk::Target& target);

/*! \brief Makes each entry an `abi::SimulatedEntry`, which asks the simulator for all that a GPU
 * would do, and tells it of every access to memory. */
void instrumentForSimulator(llvm::Module& module);

}  // namespace ingot::codegen::gpu
