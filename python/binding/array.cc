/*!
 * \file array.cc
 * \brief `ingot.Array`, and the ways out of it: DLPack, and a copy for NumPy.
 */
#include "python/binding/array.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "python/binding/dtypes.h"
#include "python/binding/errors.h"

namespace ingot::python {
namespace {

using namespace nb::literals;

/*! \brief The simulator's memory is the host's. */
std::pair<int, int> deviceOf(const Array& array) {
  bool isCuda = array.isOnDevice() &&
                std::string_view(ingot_model_target(array.stream.model.get())) == "cuda";
  return isCuda ? std::pair(nb::device::cuda::value, array.stream.deviceId)
                : std::pair(nb::device::cpu::value, 0);
}

nb::object toDlpack(const Array& array, std::optional<intptr_t> consumer, const nb::kwargs& rest) {
  constexpr intptr_t kNoWaiting = -1;
  if (array.isOnDevice() && consumer != kNoWaiting && consumer.value_or(1) != array.stream.number())
    array.finish();
  std::vector<size_t> shape(array.shape.begin(), array.shape.end());
  auto [device, id] = deviceOf(array);
  nb::ndarray<nb::array_api> view(array.data, shape.size(), shape.data(), array.owner, nullptr,
                                  dlpackTypeOf(array.dtype), device, id);
  return view.cast(nb::rv_policy::reference).attr("__dlpack__")(**rest);
}

/*! \brief A bfloat16 is the upper half of a float32. */
nb::object toNumpy(const Array& array, const nb::object& dtype, std::optional<bool> copy) {
  if (copy == false) raise(PyExc_ValueError, "NumPy can hold only a copy of an ingot.Array");
  bool widens = array.dtype == INGOT_BFLOAT16;
  nb::object result =
      nb::steal(PyArray_SimpleNew(static_cast<int>(array.shape.size()), array.shape.data(),
                                  widens ? NPY_UINT16 : kTypeCodes[array.dtype].numpy));
  if (!result) throw nb::python_error();
  void* to = PyArray_DATA(reinterpret_cast<PyArrayObject*>(result.ptr()));
  if (array.isOnDevice()) {
    check(ingot_stream_copy(array.stream.model.get(), array.stream.handle, to, array.data,
                            array.bytes()));
    array.finish();
  } else {
    std::memcpy(to, array.data, array.bytes());
  }
  if (widens) {
    result = result.attr("astype")("uint32");
    result <<= nb::int_(16);
    result = result.attr("view")("float32");
  }
  return dtype.is_none() ? result : result.attr("astype")(dtype);
}

}  // namespace

Array Array::onDevice(const Stream& stream, ingot_dtype dtype, std::vector<int64_t> shape) {
  Array array{.dtype = dtype, .shape = std::move(shape), .stream = stream};
  check(ingot_stream_allocate(stream.model.get(), stream.handle, array.bytes(), &array.data));
  using Allocation = std::pair<Stream, void*>;
  array.owner = nb::capsule(new Allocation(stream, array.data), [](void* dropped) noexcept {
    std::unique_ptr<Allocation> own(static_cast<Allocation*>(dropped));
    ingot_stream_free(own->first.model.get(), own->first.handle, own->second);
  });
  return array;
}

int64_t Array::bytes() const {
  int64_t count = ingot_dtype_bits(dtype) / 8;
  for (int64_t extent : shape) count *= extent;
  return count;
}

void Array::finish() const {
  checkUnlocked([&] { return ingot_stream_wait(stream.model.get(), stream.handle); });
}

void bindArray(nb::module_& module) {
  nb::class_<Array>(module, "Array", "An output that is bfloat16, or on a GPU.")
      .def_prop_ro("dtype", [](const Array& array) { return ingot_dtype_name(array.dtype); })
      .def_prop_ro("shape", [](const Array& array) { return nb::tuple(nb::cast(array.shape)); })
      .def("__dlpack_device__", deviceOf)
      .def("__dlpack__", toDlpack, nb::kw_only(), "stream"_a = nb::none(), "rest"_a)
      .def("__array__", toNumpy, "dtype"_a = nb::none(), "copy"_a = nb::none());
}

}  // namespace ingot::python
