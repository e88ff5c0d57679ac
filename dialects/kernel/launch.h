/*!
 * \file launch.h
 * \brief The launches of a graph of kernels, and what reports say of each.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

/*! \brief Kernels that do not depend on each other, and run side by side. */
struct Launch {
  llvm::SmallVector<KernelOp, 1> members;

  /*! \brief That of its only member, or else `parallel`. */
  llvm::StringRef skeleton() const;
  /*! \brief The source ops that it computes. */
  std::vector<std::string> sourceOps() const;
  /*! \brief Each operand once. */
  Expr bytesRead() const;
  Expr bytesWritten() const;
  double predictedMicros() const;
};

/*! \brief The launches of a graph of scheduled kernels, in the order in which they run. */
std::vector<Launch> launchesOf(mlir::func::FuncOp graph);

/*! \brief The input of the graph that a value is returned over, or null. */
mlir::Value overwrittenInput(mlir::Value value);

/*! \brief The position of the kernel's operand that a result is stored over, if any. */
std::optional<unsigned> overwrittenOperand(KernelOp kernel, unsigned result);

/*! \brief The named sizes that a kernel's code may need. A graph can have thousands of others. */
llvm::SmallVector<std::string> symbolsOf(KernelOp kernel);

/*! \brief Adds up many sizes, in less time than adding them one by one takes. */
Expr sumOf(llvm::ArrayRef<Expr> sizes);

/*! \brief A size when each named size is `kAssumedSize`. A product of many can pass 64 bits. */
double assumedValue(const Expr& size);
double assumedBytes(mlir::Type tensor);

/*! \brief Each elementwise op and each term of a sum counts 1, and a multiply-add 2. */
Expr countOperations(const Space& space);

}  // namespace ingot::gk
