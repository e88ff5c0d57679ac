/*!
 * \file compiler_module.cc
 * \brief `ingot._compiler`: the C++ API, as python/ingot/_compiler.pyi describes it.
 */
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "compiler/api/broadcast_pattern.h"
#include "ingot/compiler.h"
#include "python/binding/errors.h"

// A type crosses as NumPy's name of it.
template <>
struct nanobind::detail::type_caster<ingot::DType> {
  NB_TYPE_CASTER(ingot::DType, const_name("str"))

  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    std::string_view name;
    if (!try_cast(source, name)) return false;
    for (int number = 0; number <= INGOT_COMPLEX128; ++number) {
      value = static_cast<ingot::DType>(number);
      if (name == ingot_dtype_name(static_cast<ingot_dtype>(number))) return true;
    }
    return false;
  }

  static handle from_cpp(ingot::DType dtype, rv_policy, cleanup_list*) noexcept {
    return PyUnicode_FromString(ingot_dtype_name(static_cast<ingot_dtype>(dtype)));
  }
};

namespace ingot::python {
namespace {

/*! \brief Runs the compiler without the GIL, and raises its diagnostic. */
template <typename Work>
auto unlocked(const Work& work) {
  auto result = [&] {
    nb::gil_scoped_release release;
    return work();
  }();
  if (!result) raise(PyExc_ValueError, result.error().str());
  return *std::move(result);
}

/*! \brief The first on this thread, and the others beside it. */
std::vector<Artifact> compileAll(const std::vector<Graph>& graphs, const CompileOptions& options) {
  std::vector<std::future<Result<Artifact>>> pending;
  for (const Graph& graph : graphs) {
    auto policy =
        pending.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
    pending.push_back(std::async(policy, [&] { return compile(graph, options); }));
  }
  std::vector<Artifact> artifacts;
  artifacts.reserve(pending.size());
  for (std::future<Result<Artifact>>& result : pending) {
    artifacts.push_back(unlocked([&] { return result.get(); }));
  }
  return artifacts;
}

int lendBytes(PyObject* self, Py_buffer* view, int flags) {
  std::span<const uint8_t> bytes = nb::inst_ptr<Artifact>(self)->bytes();
  return PyBuffer_FillInfo(view, self, const_cast<uint8_t*>(bytes.data()), std::ssize(bytes),
                           /*readonly=*/1, flags);
}

void bindGraph(nb::module_& module) {
  nb::class_<Size>(module, "Size")
      .def(nb::init_implicit<int64_t>())
      .def_static("named", Size::named)
      .def("fixed", &Size::fixed)
      .def("__str__", &Size::str)
      .def("__eq__", [](const Size& a, const Size& b) { return a == b; })
      .def("__add__", [](const Size& a, const Size& b) { return a + b; })
      .def("__sub__", [](const Size& a, const Size& b) { return a - b; })
      .def("__mul__", [](const Size& a, const Size& b) { return a * b; })
      .def("__floordiv__", [](const Size& a, const Size& b) { return a / b; })
      .def("min", ingot::min)
      .def("max", ingot::max);
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("dtype", &Tensor::dtype)
      .def_prop_ro("shape", &Tensor::shape);
  nb::class_<Graph>(module, "Graph")
      .def(nb::init<std::string_view>())
      .def_static(
          "load",
          [](const std::filesystem::path& path, const std::map<std::string, int64_t>& dims) {
            return unlocked([&] { return Graph::load(path, dims); });
          })
      .def("input", &Graph::input)
      .def("constant", &Graph::constant)
      .def("value_of", &Graph::valueOf)
      .def("iota", &Graph::iota)
      .def("output", [](Graph& graph, std::string_view name,
                        const Tensor& value) { graph.output(name, value); })
      .def("update", &Graph::update)
      .def("shard",
           [](Graph& graph, const nb::bytes& json, const std::string& origin) {
             Result<Sharding> sharding = Sharding::parse({json.c_str(), json.size()});
             if (!sharding) raise(PyExc_ValueError, origin + ": " + sharding.error().str());
             graph.shard(*sharding);
           })
      .def("narrow_broadcasts", detail::narrowBroadcasts, nb::call_guard<nb::gil_scoped_release>())
      .def("check", [](const Graph& graph) {
        if (std::optional<Diagnostic> error = graph.error()) raise(PyExc_ValueError, error->str());
      });
}

void bindOps(nb::module_& module) {
  nb::enum_<Combine>(module, "Combine")
      .value("sum", Combine::kSum)
      .value("prod", Combine::kProduct)
      .value("max", Combine::kMax)
      .value("min", Combine::kMin);
  module.def("call", [](std::string_view op, const std::vector<Tensor>& operands,
                        const Attributes& attributes) {
    return callAll(op, {operands.begin(), operands.end()}, attributes);
  });
  module.def("cast", ingot::cast)
      .def("reshape", reshape)
      .def("broadcast", broadcast)
      .def("transpose", transpose)
      .def("slice", slice)
      .def("concat", concat)
      .def("gather", gather)
      .def("reduce", reduce)
      .def("scan", scan)
      .def("matmul", matmul);
}

void bindCompiler(nb::module_& module) {
  nb::enum_<Device>(module, "Device")
      .value("cpu", Device::kCpu)
      .value("cuda", Device::kCuda)
      .value("cuda-sim", Device::kCudaSim);
  nb::enum_<Fusion>(module, "Fusion")
      .value("none", Fusion::kNone)
      .value("vertical", Fusion::kVertical)
      .value("all", Fusion::kAll);
  nb::enum_<Format>(module, "Format")
      .value("text", Format::kText)
      .value("json", Format::kJson)
      .value("html", Format::kHtml);
  nb::enum_<Precision>(module, "Precision")
      .value("source", Precision::kSource)
      .value("bf16", Precision::kBFloat16)
      .value("f16", Precision::kFloat16);
  static const PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(lendBytes)},
                                      {0, nullptr}};
  std::ignore = nb::class_<Artifact>(module, "Artifact", nb::type_slots(slots));
  nb::class_<CompileOptions>(module, "Options")
      .def(nb::init<Device, std::string, std::string, std::string, Fusion, bool, bool, int, bool,
                    Precision, int>());
  module.def("compile", compileAll);
  module.def("explain", [](const Graph& graph, const CompileOptions& options, Format format) {
    return toText(unlocked([&] { return explain(graph, options, format); }));
  });
}

}  // namespace
}  // namespace ingot::python

NB_MODULE(_compiler, module) {
  ingot::python::bindGraph(module);
  ingot::python::bindOps(module);
  ingot::python::bindCompiler(module);
}
