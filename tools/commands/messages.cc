/*!
 * \file messages.cc
 * \brief How the commands end.
 */
#include "llvm/Support/raw_ostream.h"
#include "tools/commands/commands.h"

namespace ingot::tools {

ExitStatus fail(std::string_view message) {
  llvm::errs() << ("ingot: " + std::string(message) + "\n");
  return ExitStatus::kFailure;
}

ExitStatus failUsage(std::string_view message) {
  fail(std::string(message) + " (see --help)");
  return ExitStatus::kBadUsage;
}

void printResult(std::string_view text) { llvm::outs() << text; }

bool flushResults() {
  llvm::outs().flush();
  if (!llvm::outs().has_error()) return true;
  fail("cannot write to stdout: " + llvm::outs().error().message());
  return false;
}

}  // namespace ingot::tools
