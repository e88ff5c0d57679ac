/*!
 * \file diagnostics.cc
 * \brief Turns MLIR's diagnostics into one error for the user.
 */
#include "compiler/import/diagnostics.h"

#include "llvm/ADT/StringExtras.h"

namespace ingot {
namespace {

using namespace mlir;

/*! \brief Removes the `'gk.add' op ` that starts a verifier's message, and gives `add`. */
StringRef takeMnemonic(StringRef& message) {
  auto [name, cause] = message.split("' op ");
  if (cause.empty() || !name.consume_front("'") || name.contains(' ')) return "";
  message = cause;
  name.consume_front("gk.");
  return name;
}

std::unique_ptr<NodeError> describe(const Diagnostic& diagnostic) {
  std::string whole = diagnostic.str();
  StringRef cause = whole;
  std::string subject = takeMnemonic(cause).str();
  if (auto name = diagnostic.getLocation()->findInstanceOf<NameLoc>()) {
    subject = name.getName().str();
  } else if (auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
             place && place.getLine() != 0) {
    std::string line = "line " + std::to_string(place.getLine());
    subject = subject.empty() ? line : subject + " (" + line + ")";
  }
  auto error = std::make_unique<NodeError>();
  error->node = subject;
  error->cause = cause;
  for (std::string* text : {&error->node, &error->cause})
    std::ranges::replace_if(*text, [](unsigned char c) { return c < ' '; }, ' ');
  return error;
}

}  // namespace

FirstDiagnostic::FirstDiagnostic(MLIRContext* context)
    : handler_(context, [this](Diagnostic& diagnostic) {
        if (!error_ && diagnostic.getSeverity() == DiagnosticSeverity::Error) {
          error_ = describe(diagnostic);
        }
        return success();
      }) {}

llvm::Error FirstDiagnostic::takeError() {
  if (!error_) return llvm::createStringError("failed without naming a cause");
  return {std::move(error_)};
}

}  // namespace ingot
