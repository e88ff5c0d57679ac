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

std::string describe(const Diagnostic& diagnostic) {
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
  std::string text = subject.empty() ? cause.str() : subject + ": " + cause.str();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

}  // namespace

FirstDiagnostic::FirstDiagnostic(MLIRContext* context)
    : handler_(context, [this](Diagnostic& diagnostic) {
        if (!message_ && diagnostic.getSeverity() == DiagnosticSeverity::Error) {
          message_ = describe(diagnostic);
        }
        return success();
      }) {}

llvm::Error FirstDiagnostic::takeError() {
  return llvm::createStringError(
      std::exchange(message_, std::nullopt).value_or("failed without naming a cause"));
}

}  // namespace ingot
