/*!
 * \file shared_library.h
 * \brief A library that is opened only when a plan needs it, and then stays open.
 */
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

namespace ingot::runtime {

class SharedLibrary {
 public:
  /*! \brief Opens the first of the files that the loader finds. */
  SharedLibrary(std::initializer_list<const char*> files) {
    for (const char* file : files) {
      handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
      if (handle_) break;
      if (problem.empty()) problem = dlerror();
    }
    if (handle_) problem.clear();
  }

  bool isOpen() const { return handle_ != nullptr; }

  std::string problem;  //!< Why it did not open, or the first function that it lacks.

 protected:
  void* find(const char* name) {
    void* function = handle_ ? dlsym(handle_, name) : nullptr;
    if (!function && problem.empty()) problem = std::string("it has no ") + name;
    return function;
  }

 private:
  void* handle_ = nullptr;
};

#define INGOT_TEXT(name) #name
/*! \brief A member with the type, and the versioned symbol, that the library's header declares. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INGOT_IMPORT(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(INGOT_TEXT(name)))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ingot::runtime
