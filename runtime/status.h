/*!
 * \file status.h
 * \brief How the runtime reports failure: a value that carries one message for the user.
 */
#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace ingot::runtime {

/*! \brief The failures that a caller cannot tell from the step that met them. */
enum class Cause : uint8_t { kOther, kFile, kOutOfMemory, kIndexOutOfRange, kBadData };

/*! \brief Success, or a message that says what went wrong. */
class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(std::string message, Cause cause = Cause::kOther)
      : message_(std::move(message)), cause_(cause) {}

  bool ok() const { return message_.empty(); }
  const std::string& message() const { return message_; }
  Cause cause() const { return cause_; }

 private:
  std::string message_;
  Cause cause_ = Cause::kOther;
};

/*! \brief A failure whose message joins the given strings, integers and failures. Its cause is that
 * of such a failure, or is given among them. */
template <typename... Parts>
[[gnu::cold, gnu::noinline]] Status failure(const Parts&... parts) {
  std::string message;
  Cause cause = Cause::kOther;
  auto append = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      message += std::to_string(part);
    } else if constexpr (std::is_same_v<Part, Cause>) {
      cause = part;
    } else if constexpr (std::is_same_v<Part, Status>) {
      message += part.message();
      cause = part.cause();
    } else {
      message += part;
    }
  };
  (append(parts), ...);
  return Status(std::move(message), cause);
}

/*! \brief A value, or the failure that prevented it. */
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status failed) : status_(std::move(failed)) { assert(!status_.ok()); }

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }
  const std::string& message() const { return status_.message(); }

  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace ingot::runtime
