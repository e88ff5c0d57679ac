/*!
 * \file torch_model.cc
 * \brief Calls a model on PyTorch's tensors and threads, without linking to PyTorch.
 *
 * A tensor is read through its Python methods. That is several times as fast as DLPack, which also
 * refuses one that requires a gradient.
 */
#include "python/binding/torch_model.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <memory>
#include <utility>

#include "python/binding/errors.h"
#include "runtime/shares.h"
#include "runtime/thread_pool.h"

namespace ingot::python {
namespace {

/*! \brief The entry points of GNU's OpenMP runtime, which LLVM's and Intel's also have. */
struct OpenMp {
  void (*parallel)(void (*region)(void*), void* data, unsigned threads, unsigned flags);
  int (*threadNumber)();
};

/*! \brief How many threads PyTorch allows the call that this thread is making. */
thread_local int allowedThreads = 1;

void parallelFor(void* context, int64_t count, ingot_task task, void* state) {
  const OpenMp& openMp = *static_cast<OpenMp*>(context);
  auto body = [&](int64_t begin, int64_t end) { task(state, begin, end); };
  if (allowedThreads == 1 || !openMp.parallel)
    return runtime::ThreadPool::shared(allowedThreads).parallelFor(count, body);
  runtime::Shares shares(allowedThreads);
  shares.divide(count);
  auto work = [&] { shares.work(openMp.threadNumber(), body); };
  openMp.parallel([](void* data) { (*static_cast<decltype(work)*>(data))(); }, &work,
                  allowedThreads, 0);
}

class TorchModel {
 public:
  /*! \brief A `torch.dtype`, and for each of the model's axes that of the tensor. */
  using Port = std::pair<nb::object, std::vector<size_t>>;

  TorchModel(nb::handle artifact, std::vector<Port> ports, uintptr_t parallel, uintptr_t number)
      : ports_(std::move(ports)),
        openMp_{std::bit_cast<decltype(OpenMp::parallel)>(parallel),
                std::bit_cast<decltype(OpenMp::threadNumber)>(number)} {
    nb::bytes bytes = nb::steal<nb::bytes>(PyBytes_FromObject(artifact.ptr()));
    if (!bytes.is_valid()) throw nb::python_error();
    ingot_options options = INGOT_OPTIONS_INIT;
    options.parallel_for = parallelFor;
    options.parallel_context = &openMp_;
    ingot_model* loaded = nullptr;
    check(ingot_model_load_memory(bytes.data(), bytes.size(), &options, &loaded));
    model_.reset(loaded);
    inputCount_ = ingot_model_input_count(loaded);
    for (size_t i = 0; i < inputCount_; ++i) specs_.push_back(ingot_model_input(loaded, i));
    for (size_t i = 0; const ingot_tensor_spec* spec = ingot_model_output(loaded, i); ++i)
      specs_.push_back(spec);
    isWritten_.resize(inputCount_);
    isWritten_.resize(specs_.size(), true);
    for (const ingot_tensor_spec* spec : specs_) {
      axes_ += spec->rank;
      if (spec->updates >= 0) isWritten_[spec->updates] = true;
    }
  }
  TorchModel(const TorchModel&) = delete;

  /*! \brief Takes the inputs, and then the outputs that update none. */
  void run(const nb::list& arguments, int threads, std::optional<uintptr_t> stream) const {
    if (arguments.size() != ports_.size())
      raise(PyExc_TypeError, "got the wrong number of tensors");
    std::vector<ingot_tensor> tensors(specs_.size());
    std::vector<int64_t> layouts(2 * axes_);
    int64_t* layout = layouts.data();
    nb::list converted;
    for (size_t i = 0, given = 0; i < specs_.size(); ++i) {
      const ingot_tensor_spec& spec = *specs_[i];
      if (spec.updates >= 0) continue;
      nb::object argument = arguments[given];
      const Port& port = ports_.at(given);
      // A few of PyTorch's kernels give another type than their graphs declare.
      if (!port.first.is_none() && !port.first.is(nb::getattr(argument, dtype_))) {
        if (isWritten_[i]) raise(PyExc_TypeError, "a tensor to write has the wrong type");
        converted.append(argument = argument.attr("to")(port.first));
      }
      tensors[i] = read(argument, port, spec, layout);
      layout += 2 * spec.rank;
      ++given;
    }
    const ingot_tensor* outputs = tensors.data() + inputCount_;
    size_t outputCount = tensors.size() - inputCount_;
    allowedThreads = threads;
    checkUnlocked([&] {
      if (!stream)
        return ingot_model_run(model_.get(), tensors.data(), inputCount_, outputs, outputCount);
      return ingot_stream_run(model_.get(), std::bit_cast<void*>(*stream), tensors.data(),
                              inputCount_, outputs, outputCount);
    });
  }

 private:
  ingot_tensor read(nb::handle object, const Port& port, const ingot_tensor_spec& spec,
                    int64_t* layout) const {
    const auto& [dtype, order] = port;
    if (dtype.is_none()) {  // A size, which is the second extent of an empty matrix.
      layout[1] = nb::cast<int64_t>(object);
      return {nullptr, spec.dtype, spec.rank, layout};
    }
    auto shape = nb::borrow<nb::tuple>(object.attr(shape_));
    if (std::cmp_not_equal(shape.size(), spec.rank))
      raise(PyExc_TypeError, "a tensor lacks the rank that PyTorch's graph declares");
    auto strides = nb::borrow<nb::tuple>(object.attr(stride_)());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      layout[axis] = nb::cast<int64_t>(shape[order.at(axis)]);
      layout[spec.rank + axis] = nb::cast<int64_t>(strides[order[axis]]);
    }
    return {std::bit_cast<void*>(nb::cast<uintptr_t>(object.attr(address_)())), spec.dtype,
            spec.rank, layout, layout + spec.rank};
  }

  static nb::object interned(const char* name) {
    return nb::steal(PyUnicode_InternFromString(name));
  }

  std::vector<Port> ports_;
  OpenMp openMp_;
  std::unique_ptr<ingot_model, void (*)(ingot_model*)> model_{nullptr, ingot_model_release};
  std::vector<const ingot_tensor_spec*> specs_;  //!< The inputs, and then the outputs.
  std::vector<bool> isWritten_;
  size_t inputCount_ = 0;
  size_t axes_ = 0;
  nb::object dtype_ = interned("dtype");
  nb::object shape_ = interned("shape");
  nb::object stride_ = interned("stride");
  nb::object address_ = interned("data_ptr");
};

}  // namespace

void bindTorchModel(nb::module_& module) {
  nb::class_<TorchModel>(module, "TorchModel")
      .def(nb::init<nb::handle, std::vector<TorchModel::Port>, uintptr_t, uintptr_t>())
      .def("run", &TorchModel::run, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace ingot::python
