/*!
 * \file argument.cc
 * \brief Reads NumPy's arrays through its C API, which is quickest, and all others through DLPack.
 */
#include "python/binding/argument.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "python/binding/errors.h"

namespace ingot::python {
namespace {

using namespace nb::literals;

PyArrayObject* asNumpy(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

nb::object checked(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

/*! \brief NumPy has no bfloat16, but `ml_dtypes` and others register one under that name. */
bool hasType(PyArrayObject* array, ingot_dtype dtype) {
  int given = PyArray_TYPE(array);
  if (dtype == INGOT_BFLOAT16) {
    return given >= NPY_USERDEF &&
           std::string_view(PyArray_DESCR(array)->typeobj->tp_name).ends_with("bfloat16");
  }
  int wanted = kTypeCodes[dtype].numpy;
  return given == wanted || (given < NPY_USERDEF && PyArray_EquivTypenums(given, wanted));
}

[[noreturn]] void refuseType(const Argument::Role& role, const std::string& given) {
  role.refuse(PyExc_TypeError,
              "has type " + given + ", expected " + ingot_dtype_name(role.spec.dtype));
}

std::pair<int, int> deviceOf(nb::handle object) {
  return nb::cast<std::pair<int, int>>(object.attr("__dlpack_device__")());
}

/*! \brief Only DLPack 1 can say that memory is read-only, and older producers do not know it. */
nb::object exportCapsule(nb::handle object, const nb::object& stream) {
  nb::object method = object.attr("__dlpack__");
  try {
    return method("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method("stream"_a = stream);
}

/*! \brief JAX's capsules do not say so, but its arrays offer `x.at[i].set(v)` in place of writing.
 */
bool isImmutable(nb::handle object) { return nb::hasattr(object, "at"); }

std::string nameOf(nb::dlpack::dtype given) {
  if (std::optional<ingot_dtype> dtype = findType(given)) return ingot_dtype_name(*dtype);
  return "DLPack " + std::to_string(given.code) + " of " + std::to_string(given.bits) + " bits";
}

}  // namespace

void Argument::Role::refuse(PyObject* exception, const std::string& cause) const {
  raise(exception, std::string(kind) + " '" + spec.name + "' " + cause);
}

Argument::Argument(nb::handle object, const Role& role, const Stream* stream,
                   std::pmr::memory_resource* memory)
    : dtype_(role.spec.dtype), layout_(memory) {
  PyObject* raw = object.ptr();
  if (PyArray_Check(raw)) {
    if (!PyArray_CheckExact(raw) && nb::hasattr(object, "mask"))
      role.refuse(PyExc_TypeError, "is a masked array, whose mask would be lost");
    readNumpy(nb::borrow(object), role);
  } else if (PyFloat_CheckExact(raw) || PyLong_Check(raw) || PyArray_IsScalar(raw, Generic)) {
    readNumber(object, role);
  } else if (nb::isinstance<Array>(object)) {
    readArray(nb::cast<const Array&>(object), role, stream);
  } else if (nb::hasattr(object, "__dlpack__")) {
    readDlpack(object, role, stream);
  } else {
    role.refuse(PyExc_TypeError,
                std::string("must be a NumPy or DLPack array, not ") + Py_TYPE(raw)->tp_name);
  }
}

void Argument::readNumpy(nb::object object, const Role& role) {
  PyArrayObject* array = asNumpy(object);
  if (!hasType(array, dtype_)) refuseType(role, nb::str(nb::object(object.attr("dtype"))).c_str());
  if (role.isWritten && !PyArray_ISWRITEABLE(array))
    role.refuse(PyExc_ValueError, "is written, but is read-only");
  rank_ = PyArray_NDIM(array);
  layout_.assign(PyArray_DIMS(array), PyArray_DIMS(array) + rank_);
  bool fitsLayout = PyArray_ISNOTSWAPPED(array);
  for (int axis = 0; axis < rank_ && !PyArray_IS_C_CONTIGUOUS(array); ++axis) {
    layout_.push_back(PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array));
    fitsLayout &= PyArray_STRIDE(array, axis) % PyArray_ITEMSIZE(array) == 0;
  }
  if (!fitsLayout) {
    if (role.isWritten)
      role.refuse(PyExc_ValueError, "is written, but is byte-swapped or a field of records");
    PyArray_Descr* native = PyArray_DescrFromType(PyArray_TYPE(array));
    return readNumpy(checked(PyArray_FromArray(array, native, NPY_ARRAY_CARRAY)), role);
  }
  data_ = PyArray_DATA(array);
  owner_ = std::move(object);
}

void Argument::readNumber(nb::handle number, const Role& role) {
  if (role.isWritten) role.refuse(PyExc_TypeError, "is written, so it cannot be a number");
  // As in NumPy, Python's own numbers adapt to a type of their kind or a higher one.
  PyArray_Descr* type = nullptr;
  if (!PyArray_IsScalar(number.ptr(), Generic)) {
    ingot_dtype lowest = PyBool_Check(number.ptr())   ? INGOT_BOOL
                         : PyLong_Check(number.ptr()) ? INGOT_INT8
                                                      : INGOT_FLOAT16;
    if (dtype_ < lowest || dtype_ == INGOT_BFLOAT16)
      refuseType(role, Py_TYPE(number.ptr())->tp_name);
    type = PyArray_DescrFromType(kTypeCodes[dtype_].numpy);
  }
  readNumpy(checked(PyArray_FromAny(number.ptr(), type, 0, 0, 0, nullptr)), role);
  rank_ = role.spec.rank;
  layout_.assign(rank_, 1);
}

void Argument::readArray(const Array& array, const Role& role, const Stream* stream) {
  if (array.dtype != dtype_) refuseType(role, ingot_dtype_name(array.dtype));
  if (array.isOnDevice()) {
    if (!stream) role.refuse(PyExc_ValueError, "is on a GPU, but the model is for the CPU");
    if (array.stream.handle != stream->handle) array.finish();
    deviceId_ = array.stream.deviceId;
  }
  rank_ = static_cast<int32_t>(array.shape.size());
  layout_.assign(array.shape.begin(), array.shape.end());
  data_ = array.data;
  owner_ = array.owner;
}

void Argument::readDlpack(nb::handle object, const Role& role, const Stream* stream) {
  // A model for the CPU can learn the device from the capsule, and so saves a call into Python.
  bool isCuda = stream && deviceOf(object).first == nb::device::cuda::value;
  nb::object capsule = exportCapsule(object, isCuda ? nb::cast(stream->number()) : nb::none());
  if (role.isWritten && (isImmutable(object) || !nb::try_cast(capsule, imported_, false)))
    role.refuse(PyExc_ValueError, "is written, but is read-only");
  if (!role.isWritten) imported_ = nb::ndarray<>(nb::cast<nb::ndarray<nb::ro>>(capsule, false));
  if (imported_.dtype() != dlpackTypeOf(dtype_)) refuseType(role, nameOf(imported_.dtype()));
  int device = imported_.device_type();
  if (isCuda) {
    deviceId_ = imported_.device_id();
  } else if (device != nb::device::cpu::value && device != nb::device::cuda_host::value) {
    role.refuse(PyExc_ValueError, "is on a device that the model was not compiled for");
  }
  rank_ = static_cast<int32_t>(imported_.ndim());
  layout_.assign(imported_.shape_ptr(), imported_.shape_ptr() + rank_);
  layout_.insert(layout_.end(), imported_.stride_ptr(), imported_.stride_ptr() + rank_);
  data_ = imported_.data();
}

ingot_tensor Argument::tensor() const {
  return {data_, dtype_, rank_, layout_.data(),
          std::ssize(layout_) > rank_ ? layout_.data() + rank_ : nullptr};
}

void Argument::upload(const Stream& stream, const Role& role) {
  if (role.isWritten) role.refuse(PyExc_ValueError, "is written on the GPU, but is on the host");
  int64_t dense = 1;
  for (int32_t axis = rank_; axis-- > 0 && std::ssize(layout_) > rank_; dense *= layout_[axis]) {
    if (layout_[axis] > 1 && layout_[rank_ + axis] != dense)
      role.refuse(PyExc_ValueError, "goes to the GPU, so it must be in row-major order");
  }
  layout_.resize(rank_);
  Array copy = Array::onDevice(stream, dtype_, {layout_.begin(), layout_.end()});
  check(ingot_stream_copy(stream.model.get(), stream.handle, copy.data, data_, copy.bytes()));
  // The driver takes pageable memory at once, but reads pinned memory later.
  if (imported_.is_valid()) copy.finish();
  data_ = copy.data;
  owner_ = copy.owner;
  deviceId_ = stream.deviceId;
}

nb::tuple describe(nb::handle object) {
  if (nb::isinstance<Array>(object)) {
    const auto& array = nb::cast<const Array&>(object);
    return nb::make_tuple(ingot_dtype_name(array.dtype), nb::tuple(nb::cast(array.shape)));
  }
  auto imported = nb::cast<nb::ndarray<nb::ro>>(exportCapsule(object, nb::none()), false);
  std::vector<int64_t> shape(imported.shape_ptr(), imported.shape_ptr() + imported.ndim());
  return nb::make_tuple(toText(nameOf(imported.dtype())), nb::tuple(nb::cast(shape)));
}

}  // namespace ingot::python
