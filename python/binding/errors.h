/*!
 * \file errors.h
 * \brief Ingot's text and failures, as Python's.
 */
#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "ingot/runtime.h"

namespace ingot::python {

namespace nb = nanobind;

/*! \brief A name or a path need not be UTF-8. */
inline nb::str toText(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "backslashreplace");
  if (!text) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

[[noreturn]] inline void raise(PyObject* type, std::string_view message) {
  PyErr_SetObject(type, toText(message).ptr());
  throw nb::python_error();
}

inline void check(ingot_status status) {
  if (status == INGOT_OK) return;
  raise(status == INGOT_INVALID_ARGUMENT || status == INGOT_BAD_ARTIFACT ? PyExc_ValueError
        : status == INGOT_FILE_ERROR                                     ? PyExc_OSError
        : status == INGOT_OUT_OF_MEMORY                                  ? PyExc_MemoryError
        : status == INGOT_INDEX_OUT_OF_RANGE                             ? PyExc_IndexError
                                                                         : PyExc_RuntimeError,
        ingot_error_message());
}

/*! \brief Makes a call of the C API without the GIL, and raises its failure. */
template <typename Call>
void checkUnlocked(const Call& call) {
  check([&] {
    nb::gil_scoped_release unlocked;
    return call();
  }());
}

}  // namespace ingot::python
