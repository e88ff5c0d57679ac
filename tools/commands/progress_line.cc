/*!
 * \file progress_line.cc
 * \brief Shows on a terminal how far a long compile has come.
 */
#include "tools/commands/progress_line.h"

#include <chrono>

#include "compiler/progress.h"
#include "llvm/Support/raw_ostream.h"

namespace ingot::tools {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kQuietAtFirst{300};
constexpr std::chrono::milliseconds kBetweenUpdates{100};
constexpr llvm::StringLiteral kClearLine = "\r\x1b[K";

Clock::time_point nextUpdate;
bool isShown = false;

void show(std::string_view step, size_t done, size_t total) {
  if (Clock::now() < nextUpdate) return;
  nextUpdate = Clock::now() + kBetweenUpdates;
  isShown = true;
  llvm::errs() << kClearLine << "compiling: " << step;
  if (total > 1) llvm::errs() << ", " << 100 * done / total << "%";
}

}  // namespace

ProgressLine::ProgressLine() {
  nextUpdate = Clock::now() + kQuietAtFirst;
  if (llvm::errs().is_displayed()) listenToProgress(show);
}

ProgressLine::~ProgressLine() {
  listenToProgress(nullptr);
  if (std::exchange(isShown, false)) llvm::errs() << kClearLine;
}

}  // namespace ingot::tools
