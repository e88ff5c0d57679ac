/*!
 * \file result.h
 * \brief How the compiler reports failure: as values. It throws nothing and prints nothing.
 */
#pragma once

#include <string>
#include <utility>
#include <variant>

namespace ingot {

struct Diagnostic {
  std::string file;   //!< Empty if no file is to blame.
  std::string node;   //!< The op or the tensor; empty if none is to blame.
  std::string cause;  //!< One line.

  /*! \brief `file: node: cause`, without the parts that are empty. */
  std::string str() const {
    return (file.empty() ? file : file + ": ") + (node.empty() ? node : node + ": ") + cause;
  }
};

/*! \brief A value, or why there is none. Asking for the other throws `std::bad_variant_access`. */
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Diagnostic error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  const Diagnostic& error() const { return std::get<1>(state_); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }

 private:
  std::variant<T, Diagnostic> state_;
};

}  // namespace ingot
