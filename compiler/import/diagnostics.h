/*!
 * \file diagnostics.h
 * \brief Turns MLIR's diagnostics into one error for the user.
 */
#pragma once

#include <optional>
#include <string>

#include "llvm/Support/Error.h"
#include "mlir/IR/Diagnostics.h"

namespace ingot {

/*! \brief While it lives, keeps a context's first error as the line `<op>: <cause>`. */
class FirstDiagnostic {
 public:
  explicit FirstDiagnostic(mlir::MLIRContext* context);
  FirstDiagnostic(const FirstDiagnostic&) = delete;
  FirstDiagnostic& operator=(const FirstDiagnostic&) = delete;

  bool hasError() const { return message_.has_value(); }
  /*! \brief The first error. Call it after a failure: it is an error even if none was reported. */
  llvm::Error takeError();

 private:
  std::optional<std::string> message_;
  mlir::ScopedDiagnosticHandler handler_;
};

}  // namespace ingot
