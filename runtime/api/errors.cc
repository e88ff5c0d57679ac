/*!
 * \file errors.cc
 * \brief Keeps each thread's last message.
 */
#include "runtime/api/errors.h"

namespace ingot::runtime::api {
namespace {

thread_local std::string storage;
thread_local const char* message = "";

}  // namespace

ingot_status reportFailure(const Status& failed, ingot_status otherwise) {
  storage = failed.message();
  message = storage.c_str();
  switch (failed.cause()) {
    case Cause::kFile:
      return INGOT_FILE_ERROR;
    case Cause::kOutOfMemory:
      return INGOT_OUT_OF_MEMORY;
    case Cause::kIndexOutOfRange:
      return INGOT_INDEX_OUT_OF_RANGE;
    case Cause::kBadData:
      return INGOT_INVALID_ARGUMENT;
    case Cause::kOther:
      break;
  }
  return otherwise;
}

ingot_status reportOutOfMemory() noexcept {
  message = "out of memory";
  return INGOT_OUT_OF_MEMORY;
}

}  // namespace ingot::runtime::api

const char* ingot_error_message() { return ingot::runtime::api::message; }
