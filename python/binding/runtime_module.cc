/*!
 * \file runtime_module.cc
 * \brief `ingot._runtime`, which python/ingot/_runtime.pyi describes. It loads no LLVM.
 */
#define INGOT_IMPORTS_NUMPY

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>

#include "python/binding/errors.h"
#include "python/binding/model.h"
#include "python/binding/torch_model.h"

namespace ingot::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

Model::Objects itemsOf(nb::handle tuple) {
  return {PySequence_Fast_ITEMS(tuple.ptr()), static_cast<size_t>(PyTuple_GET_SIZE(tuple.ptr()))};
}

template <typename Load>
Model load(int threads, bool verifyWeights, uintptr_t communicator, const Load& how) {
  ingot_options options = INGOT_OPTIONS_INIT;
  options.threads = threads;
  options.verify_weights = verifyWeights;
  options.borrow_bytes = 1;
  options.communicator = std::bit_cast<void*>(communicator);
  ingot_model* model = nullptr;
  checkUnlocked([&] { return how(&options, &model); });
  return Model(model);
}

/*! \brief The model borrows the bytes of the memoryview. */
Model loadView(nb::handle view, int threads, uintptr_t communicator) {
  if (!PyMemoryView_Check(view.ptr())) raise(PyExc_TypeError, "expected a memoryview");
  const Py_buffer* bytes = PyMemoryView_GET_BUFFER(view.ptr());
  return load(threads, /*verifyWeights=*/false, communicator, [&](auto... rest) {
    return ingot_model_load_memory(bytes->buf, bytes->len, rest...);
  });
}

nb::tuple specsOf(const Model& model, const ingot_tensor_spec* (*at)(const ingot_model*, size_t)) {
  nb::object type = nb::module_::import_("ingot._signature").attr("TensorSpec");
  nb::list specs;
  for (size_t i = 0; const ingot_tensor_spec* spec = at(model.handle(), i); ++i) {
    nb::list shape;
    for (int32_t axis = 0; axis < spec->rank; ++axis)
      shape.append(spec->shape[axis] < 0 ? toText(spec->sizes[axis]) : nb::cast(spec->shape[axis]));
    const ingot_tensor_spec* updated = ingot_model_input(model.handle(), spec->updates);
    specs.append(type(toText(spec->name), ingot_dtype_name(spec->dtype), nb::tuple(shape),
                      updated ? toText(updated->name) : nb::object(nb::none())));
  }
  return nb::tuple(specs);
}

/*! \brief A call that fails before it reaches the runtime must not leave other ranks waiting. */
template <typename Call>
auto jointly(const Model& model, const Call& call) {
  try {
    return call();
  } catch (const std::exception& error) {
    ingot_model_abort(model.handle(), error.what());
    throw;
  }
}

// A slot takes the arguments as Python has them, and lets an input have any name.
PyObject* callSlot(PyObject* self, PyObject* positional, PyObject* named) {
  try {
    if (!nb::inst_ready(self)) raise(PyExc_TypeError, "the model was never loaded");
    const Model& model = *nb::inst_ptr<Model>(self);
    return jointly(model, [&] { return model.call(itemsOf(positional), named); }).release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

/*! \brief The type and the rank of each, if all are plain arrays or floats; else None. */
nb::object flatKey(const nb::tuple& arguments) {
  std::string key;
  for (PyObject* argument : itemsOf(arguments)) {
    auto* array = reinterpret_cast<PyArrayObject*>(argument);
    if (PyFloat_CheckExact(argument)) {
      key += static_cast<char>(NPY_NOTYPE);
    } else if (PyArray_CheckExact(argument) && PyTypeNum_ISNUMBER(PyArray_TYPE(array))) {
      key += {static_cast<char>(PyArray_TYPE(array)), static_cast<char>(PyArray_NDIM(array))};
    } else {
      return nb::none();
    }
  }
  return nb::bytes(key.data(), key.size());
}

void bindModel(nb::module_& module) {
  static const PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(callSlot)},
                                      {0, nullptr}};
  nb::class_<Model>(module, "Model", "A compiled graph. Call it with its inputs.",
                    nb::type_slots(slots))
      .def_prop_ro("name",
                   [](const Model& model) { return toText(ingot_model_name(model.handle())); })
      .def_prop_ro("target", [](const Model& model) { return ingot_model_target(model.handle()); })
      .def_prop_ro("inputs", [](const Model& model) { return specsOf(model, ingot_model_input); })
      .def_prop_ro("outputs", [](const Model& model) { return specsOf(model, ingot_model_output); })
      .def(
          "save",
          [](const Model& model, const Path& path) {
            check(ingot_model_save(model.handle(), path.c_str()));
          },
          "path"_a, "Writes a .ingot file.")
      .def(
          "run",
          [](const Model& model, const nb::sequence& inputs,
             const std::optional<nb::sequence>& outputs, std::optional<uintptr_t> stream) {
            return jointly(model, [&] {
              return model.run(itemsOf(nb::tuple(inputs)),
                               itemsOf(outputs ? nb::tuple(*outputs) : nb::tuple()), stream);
            });
          },
          "inputs"_a, "outputs"_a = nb::none(), nb::kw_only(), "stream"_a = nb::none(),
          "Calls the model, perhaps into given outputs or on a CUDA stream.");
}

}  // namespace
}  // namespace ingot::python

NB_MODULE(_runtime, module) {
  using namespace ingot::python;
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  // Models that a script keeps in globals can outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  bindArray(module);
  bindModel(module);
  bindTorchModel(module);
  module.attr("version") = ingot_version();
  module.def("describe", describe);
  module.def("flat_key", flatKey);
  module.def("load_file",
             [](const Path& path, int threads, bool verifyWeights, uintptr_t communicator) {
               return load(threads, verifyWeights, communicator,
                           [&](auto... rest) { return ingot_model_load(path.c_str(), rest...); });
             });
  module.def("load_bytes", loadView, nb::keep_alive<0, 1>());
}
