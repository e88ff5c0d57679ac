/*!
 * \file progress.cc
 * \brief Tells a listener how far the long steps of a compile have come.
 */
#include "compiler/progress.h"

#include <atomic>
#include <mutex>

namespace ingot {
namespace {

std::atomic<ProgressListener> current = nullptr;

}  // namespace

void listenToProgress(ProgressListener listener) { current = listener; }

void reportProgress(std::string_view step, size_t done, size_t total) {
  static std::mutex mutex;
  if (ProgressListener listener = current) {
    std::scoped_lock lock(mutex);
    listener(step, done, total);
  }
}

}  // namespace ingot
