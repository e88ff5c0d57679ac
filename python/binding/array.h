/*!
 * \file array.h
 * \brief `ingot.Array`: an output that NumPy cannot hold, being bfloat16 or on a GPU.
 */
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <vector>

#include "ingot/runtime.h"

namespace ingot::python {

/*! \brief A stream of the GPU that a model runs on. */
struct Stream {
  std::shared_ptr<ingot_model> model;
  void* handle = nullptr;
  int deviceId = 0;

  /*! \brief The handle as DLPack numbers it, where the default stream is 1. */
  intptr_t number() const { return handle ? reinterpret_cast<intptr_t>(handle) : 1; }
};

struct Array {
  /*! \brief Uninitialised, and freed in the order of the stream. */
  static Array onDevice(const Stream& stream, ingot_dtype dtype, std::vector<int64_t> shape);

  bool isOnDevice() const { return stream.model != nullptr; }
  int64_t bytes() const;
  /*! \brief Waits for the stream. */
  void finish() const;

  ingot_dtype dtype;
  std::vector<int64_t> shape;
  void* data = nullptr;
  nanobind::object owner;
  Stream stream;
};

void bindArray(nanobind::module_& module);

}  // namespace ingot::python
