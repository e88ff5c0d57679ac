/*!
 * \file code_library.h
 * \brief Emits each distinct kernel once, and one body for all kernels with a `code` number.
 */
#pragma once

#include <map>

#include "codegen/common/emitted_kernel.h"
#include "dialects/kernel/target.h"

namespace ingot {

/*! \brief How a kernel runs, in terms of the graph's sizes. */
struct Code : codegen::EmittedKernel {
  llvm::SmallVector<gk::Expr> sizes;  //!< What its functions take as `abi::Call::sizes`.
  gk::Expr operations;
  double microsPerElement = 0;
};

class CodeLibrary {
 public:
  CodeLibrary(mlir::func::FuncOp graph, const gk::Target& target,
              llvm::ArrayRef<std::string> symbols, mlir::ModuleOp module);

  /*! \brief The kernel's code, whose functions take `name` if they are new; null on failure. */
  const Code* codeFor(gk::KernelOp kernel, llvm::StringRef name);

 private:
  struct Shared {
    gk::KernelOp model;  //!< The costliest, by whose size the emitter tunes the code.
    std::optional<codegen::EmittedKernel> emitted;
  };

  mlir::FailureOr<codegen::EmittedKernel> share(Shared& body, llvm::StringRef name,
                                                const gk::Expr& extent);
  void price(gk::KernelOp kernel, llvm::ArrayRef<gk::Space> spaces, Code& code) const;

  const gk::Target& target_;
  mlir::ModuleOp module_;
  std::string extentName_ = "extent";  //!< The size that each user of a shared body passes to it.
  std::map<std::vector<const void*>, Code> known_;
  llvm::DenseMap<mlir::Attribute, Shared> shared_;
};

}  // namespace ingot
