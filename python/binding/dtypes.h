/*!
 * \file dtypes.h
 * \brief Ingot's element types, as NumPy and DLPack number them.
 */
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <array>
#include <optional>

#include "ingot/runtime.h"

// One file fills in NumPy's table of functions, and the others share it.
#define PY_ARRAY_UNIQUE_SYMBOL ingotNumpyApi
#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#ifndef INGOT_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace ingot::python {

struct TypeCodes {
  int numpy;
  nanobind::dlpack::dtype_code dlpack;
};

inline constexpr auto kTypeCodes = [] {
  using enum nanobind::dlpack::dtype_code;
  return std::to_array<TypeCodes>({{NPY_BOOL, Bool},
                                   {NPY_INT8, Int},
                                   {NPY_INT16, Int},
                                   {NPY_INT32, Int},
                                   {NPY_INT64, Int},
                                   {NPY_UINT8, UInt},
                                   {NPY_UINT16, UInt},
                                   {NPY_UINT32, UInt},
                                   {NPY_UINT64, UInt},
                                   {NPY_FLOAT16, Float},
                                   {NPY_NOTYPE, Bfloat},
                                   {NPY_FLOAT32, Float},
                                   {NPY_FLOAT64, Float},
                                   {NPY_COMPLEX64, Complex},
                                   {NPY_COMPLEX128, Complex}});
}();

inline nanobind::dlpack::dtype dlpackTypeOf(ingot_dtype dtype) {
  return {static_cast<uint8_t>(kTypeCodes[dtype].dlpack),
          static_cast<uint8_t>(ingot_dtype_bits(dtype)), 1};
}

inline std::optional<ingot_dtype> findType(nanobind::dlpack::dtype given) {
  for (size_t number = 0; number < kTypeCodes.size(); ++number) {
    auto dtype = static_cast<ingot_dtype>(number);
    if (dlpackTypeOf(dtype) == given) return dtype;
  }
  return std::nullopt;
}

}  // namespace ingot::python
