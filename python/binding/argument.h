/*!
 * \file argument.h
 * \brief A Python object as a tensor of the C API, without a copy.
 */
#pragma once

#include <memory_resource>

#include "python/binding/array.h"
#include "python/binding/dtypes.h"

namespace ingot::python {

/*! \brief It keeps the elements alive, and its own copy of a shape that another thread can change.
 */
class Argument {
 public:
  struct Role {
    const char* kind;  //!< `input` or `output`.
    const ingot_tensor_spec& spec;
    bool isWritten;

    [[noreturn]] void refuse(PyObject* exception, const std::string& cause) const;
  };

  /*! \param stream The GPU's, which the object's producer must order its own work before. */
  Argument(nanobind::handle object, const Role& role, const Stream* stream,
           std::pmr::memory_resource* memory);

  ingot_tensor tensor() const;
  bool isOnDevice() const { return deviceId_.has_value(); }
  int deviceId() const { return *deviceId_; }

  /*! \brief Queues a copy to the GPU, and stands for that copy from then on. */
  void upload(const Stream& stream, const Role& role);

 private:
  void readNumpy(nanobind::object array, const Role& role);
  void readNumber(nanobind::handle number, const Role& role);
  void readDlpack(nanobind::handle object, const Role& role, const Stream* stream);
  void readArray(const Array& array, const Role& role, const Stream* stream);

  void* data_ = nullptr;
  ingot_dtype dtype_;
  int32_t rank_ = 0;
  /*! \brief The extents and then, unless it is row-major, the strides. */
  std::pmr::vector<int64_t> layout_;
  std::optional<int> deviceId_;
  nanobind::object owner_;
  nanobind::ndarray<> imported_;
};

/*! \brief The name of the element type, and the shape, of a DLPack array. */
nanobind::tuple describe(nanobind::handle object);

}  // namespace ingot::python
