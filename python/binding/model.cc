/*!
 * \file model.cc
 * \brief Turns a Python call into one of the C API.
 */
#include "python/binding/model.h"

#include <algorithm>
#include <bit>

#include "python/binding/errors.h"

namespace ingot::python {

Model::Model(ingot_model* loaded)
    : model_(loaded, ingot_model_release),
      inputCount_(ingot_model_input_count(loaded)),
      isUpdated_(inputCount_),
      isForGpu_(std::string_view(ingot_model_target(loaded)) != "cpu") {
  for (size_t i = 0; i < inputCount_; ++i) {
    specs_.push_back(ingot_model_input(loaded, i));
    positions_[toText(specs_.back()->name)] = i;
  }
  for (size_t i = 0; const ingot_tensor_spec* spec = ingot_model_output(loaded, i); ++i) {
    specs_.push_back(spec);
    outputExtents_.insert(outputExtents_.end(), spec->shape, spec->shape + spec->rank);
    if (spec->updates >= 0) isUpdated_[spec->updates] = true;
  }
  hasDynamicOutputs_ = std::ranges::any_of(outputExtents_, [](int64_t size) { return size < 0; });
}

Argument::Role Model::roleOf(size_t tensor) const {
  bool isInput = tensor < inputCount_;
  return {isInput ? "input" : "output", *specs_[tensor], !isInput || isUpdated_[tensor]};
}

nb::list Model::call(Objects positional, PyObject* named) const {
  if (!named || positional.size() > inputCount_) return run(positional, {}, std::nullopt);
  std::vector<PyObject*> inputs(positional.begin(), positional.end());
  inputs.resize(inputCount_);
  for (auto [name, value] : nb::borrow<nb::dict>(named)) {
    if (!positions_.contains(name))
      raise(PyExc_TypeError, std::string("no input is named ") + nb::repr(name).c_str());
    auto position = nb::cast<size_t>(positions_[name]);
    if (inputs[position]) roleOf(position).refuse(PyExc_TypeError, "is given twice");
    inputs[position] = value.ptr();
  }
  return run(inputs, {}, std::nullopt);
}

nb::object Model::allocate(ingot_tensor& tensor, const Stream* stream) const {
  if (stream || tensor.dtype == INGOT_BFLOAT16) {
    Array array{tensor.dtype, {tensor.shape, tensor.shape + tensor.rank}};
    if (stream) {
      array = Array::onDevice(*stream, tensor.dtype, array.shape);
    } else {
      OutputPool::Loan loan = pool_->lend(array.bytes());
      array.data = loan.data;
      array.owner = std::move(loan.owner);
    }
    tensor.data = array.data;
    return nb::cast(std::move(array));
  }
  int64_t bytes = ingot_dtype_bits(tensor.dtype) / 8;
  for (int64_t extent : std::span(tensor.shape, tensor.rank)) bytes *= extent;
  OutputPool::Loan loan = pool_->lend(bytes);
  tensor.data = loan.data;
  nb::object array = nb::steal(PyArray_SimpleNewFromData(
      tensor.rank, tensor.shape, kTypeCodes[tensor.dtype].numpy, loan.data));
  if (!array || PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                      loan.owner.release().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

nb::list Model::runProviding(Objects inputs, Objects outputs, const ingot_tensor* tensors) const {
  struct Call {
    const Model& model;
    const ingot_tensor* given;
    nb::list results;
    std::exception_ptr thrown;
  } call{*this, tensors + inputCount_};
  for (size_t i = 0; i < specs_.size() - inputCount_; ++i) {
    int32_t updates = specs_[inputCount_ + i]->updates;
    call.results.append(nb::handle(updates >= 0         ? inputs[updates]
                                   : i < outputs.size() ? outputs[i]
                                                        : Py_None));
  }
  auto provide = [](void* context, size_t position, ingot_tensor* output) {
    nb::gil_scoped_acquire lock;
    Call& own = *static_cast<Call*>(context);
    try {
      if (own.results[position].is_none()) {
        own.results[position] = own.model.allocate(*output, nullptr);
      } else {
        *output = own.given[position];
      }
    } catch (...) {
      own.thrown = std::current_exception();
    }
    return own.thrown ? 1 : 0;
  };
  ingot_status status = [&] {
    nb::gil_scoped_release release;
    return ingot_model_run_providing(handle(), tensors, inputCount_, provide, &call);
  }();
  if (call.thrown) std::rethrow_exception(call.thrown);
  check(status);
  return call.results;
}

nb::list Model::run(Objects inputs, Objects outputs, std::optional<uintptr_t> streamHandle) const {
  size_t outputCount = specs_.size() - inputCount_;
  auto requireAtMost = [](size_t given, size_t most, const char* what) {
    if (given > most)
      raise(PyExc_TypeError, "got " + std::to_string(given) + what + std::to_string(most));
  };
  requireAtMost(inputs.size(), inputCount_, " inputs, expected ");
  requireAtMost(outputs.size(), outputCount, " outputs, expected ");
  if (streamHandle && !isForGpu_) raise(PyExc_ValueError, "a model for the CPU has no streams");
  Stream stream{isForGpu_ ? model_ : nullptr, std::bit_cast<void*>(streamHandle.value_or(0))};

  // Allocating for each tensor would take longer than a small kernel's work on it.
  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  // The tensors that the caller gives, with their positions.
  std::pmr::vector<std::pair<size_t, Argument>> given(&memory);
  given.reserve(inputCount_ + outputs.size());
  bool staysOnDevice = streamHandle.has_value();
  for (size_t i = 0; i < inputCount_ + outputs.size(); ++i) {
    PyObject* object = i >= inputCount_    ? outputs[i - inputCount_]
                       : i < inputs.size() ? inputs[i]
                                           : nullptr;
    if (!object) roleOf(i).refuse(PyExc_TypeError, "is missing");
    if (i >= inputCount_ && object == Py_None) continue;
    auto parts = std::tuple(nb::handle(object), roleOf(i), isForGpu_ ? &stream : nullptr, &memory);
    const Argument& argument =
        given.emplace_back(std::piecewise_construct, std::tuple(i), parts).second;
    if (!argument.isOnDevice()) continue;
    staysOnDevice = true;
    stream.deviceId = argument.deviceId();
  }
  std::pmr::vector<ingot_tensor> tensors(specs_.size(), &memory);
  for (auto& [i, argument] : given) {
    if (staysOnDevice && !argument.isOnDevice()) argument.upload(stream, roleOf(i));
    tensors[i] = argument.tensor();
  }

  std::pmr::vector<int64_t> extents(outputExtents_.begin(), outputExtents_.end(), &memory);
  std::pmr::vector<int64_t*> shapes(outputCount, &memory);
  for (size_t i = 0, axis = 0; i < outputCount; axis += specs_[inputCount_ + i++]->rank)
    shapes[i] = extents.data() + axis;
  if (hasDynamicOutputs_) {
    ingot_status known =
        ingot_model_output_shapes(handle(), tensors.data(), inputCount_, shapes.data());
    if (known != INGOT_OK && !staysOnDevice) return runProviding(inputs, outputs, tensors.data());
    check(known);
  }
  auto results = nb::steal<nb::list>(PyList_New(static_cast<Py_ssize_t>(outputCount)));
  if (!results.is_valid()) throw nb::python_error();
  for (size_t i = 0; i < outputCount; ++i) {
    const ingot_tensor_spec& spec = *specs_[inputCount_ + i];
    nb::object result;
    if (spec.updates >= 0) {
      result = nb::borrow(inputs[spec.updates]);
    } else if (i < outputs.size() && outputs[i] != Py_None) {
      result = nb::borrow(outputs[i]);
    } else {
      ingot_tensor& tensor = tensors[inputCount_ + i] = {nullptr, spec.dtype, spec.rank, shapes[i]};
      result = allocate(tensor, staysOnDevice ? &stream : nullptr);
    }
    PyList_SET_ITEM(results.ptr(), i, result.release().ptr());
  }

  const ingot_tensor* in = tensors.data();
  const ingot_tensor* out = in + inputCount_;
  checkUnlocked([&] {
    return staysOnDevice
               ? ingot_stream_run(handle(), stream.handle, in, inputCount_, out, outputCount)
               : ingot_model_run(handle(), in, inputCount_, out, outputCount);
  });
  return results;
}

}  // namespace ingot::python
