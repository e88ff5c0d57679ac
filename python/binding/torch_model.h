/*!
 * \file torch_model.h
 * \brief `ingot._runtime.TorchModel`, which runs on PyTorch's tensors and threads.
 */
#pragma once

#include <nanobind/nanobind.h>

namespace ingot::python {

void bindTorchModel(nanobind::module_& module);

}  // namespace ingot::python
