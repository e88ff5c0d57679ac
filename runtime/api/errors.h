/*!
 * \file errors.h
 * \brief Turns a failure into a status of the C API and this thread's message.
 */
#pragma once

#include <new>

#include "ingot/runtime.h"
#include "runtime/status.h"

namespace ingot::runtime::api {

/*! \param otherwise The status of a failure that has no cause of its own. */
[[gnu::cold]] ingot_status reportFailure(const Status& failed, ingot_status otherwise);
[[gnu::cold]] ingot_status reportOutOfMemory() noexcept;

inline ingot_status report(const Status& status, ingot_status otherwise) {
  return status.ok() ? INGOT_OK : reportFailure(status, otherwise);
}

template <typename... Parts>
[[gnu::cold, gnu::noinline]] ingot_status refuse(const Parts&... parts) {
  return reportFailure(failure(parts...), INGOT_INVALID_ARGUMENT);
}

/*! \brief Runs the body of a function of the C API, which no exception may leave. */
template <typename Body>
ingot_status guarded(const Body& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return reportOutOfMemory();
  }
}

}  // namespace ingot::runtime::api
