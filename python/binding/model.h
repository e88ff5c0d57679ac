/*!
 * \file model.h
 * \brief `ingot.Model`: a loaded artifact, and its calls.
 */
#pragma once

#include <optional>
#include <span>

#include "python/binding/argument.h"
#include "python/binding/output_pool.h"

namespace ingot::python {

class Model {
 public:
  using Objects = std::span<PyObject* const>;

  explicit Model(ingot_model* loaded);

  const ingot_model* handle() const { return model_.get(); }

  /*! \brief Takes inputs by position, by name or both. `named` is a dict or null. */
  nanobind::list call(Objects positional, PyObject* named) const;
  /*! \brief `outputs` is empty, or has for each output an array or None. */
  nanobind::list run(Objects inputs, Objects outputs, std::optional<uintptr_t> stream) const;

 private:
  Argument::Role roleOf(size_t tensor) const;
  /*! \brief A call that allocates the outputs that are not given as it finds their shapes. */
  nanobind::list runProviding(Objects inputs, Objects outputs, const ingot_tensor* tensors) const;
  nanobind::object allocate(ingot_tensor& tensor, const Stream* stream) const;

  std::shared_ptr<ingot_model> model_;
  std::shared_ptr<OutputPool> pool_ = std::make_shared<OutputPool>();
  size_t inputCount_;
  std::vector<const ingot_tensor_spec*> specs_;  //!< The inputs, and then the outputs.
  std::vector<bool> isUpdated_;
  nanobind::dict positions_;            //!< Of the inputs, by name.
  std::vector<int64_t> outputExtents_;  //!< Of all outputs in turn; negative where dynamic.
  bool hasDynamicOutputs_;
  bool isForGpu_;
};

}  // namespace ingot::python
