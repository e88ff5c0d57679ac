/*!
 * \file diagnostics.h
 * \brief Turns MLIR's diagnostics into one error for the user.
 */
#pragma once

#include <memory>
#include <string>

#include "llvm/Support/Error.h"
#include "mlir/IR/Diagnostics.h"

namespace ingot {

/*! \brief An error that reads `<node>: <cause>`, or just the cause if no node is to blame. */
struct NodeError : llvm::ErrorInfo<NodeError> {
  static inline char ID = 0;

  void log(llvm::raw_ostream& out) const override {
    out << node << (node.empty() ? "" : ": ") << cause;
  }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  std::string node;
  std::string cause;
};

/*! \brief While it lives, keeps a context's first error as a `NodeError` of one line. */
class FirstDiagnostic {
 public:
  explicit FirstDiagnostic(mlir::MLIRContext* context);
  FirstDiagnostic(const FirstDiagnostic&) = delete;
  FirstDiagnostic& operator=(const FirstDiagnostic&) = delete;

  bool hasError() const { return error_ != nullptr; }
  /*! \brief The first error. Call it after a failure: it is an error even if none was reported. */
  llvm::Error takeError();

 private:
  std::unique_ptr<NodeError> error_;
  mlir::ScopedDiagnosticHandler handler_;
};

}  // namespace ingot
