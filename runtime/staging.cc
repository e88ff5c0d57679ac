/*!
 * \file staging.cc
 * \brief Row-major copies of the tensors that kernels cannot use where they lie.
 */
#include "runtime/staging.h"

#include <algorithm>

#include "runtime/strided_copy.h"

namespace ingot::runtime {
namespace {

bool needsCopy(const TensorView& tensor) {
  int64_t alignment = bytesOf(tensor.dtype) / (tensor.dtype >= DType::kComplex64 ? 2 : 1);
  return !tensor.isDense() || (reinterpret_cast<uintptr_t>(tensor.data) & (alignment - 1)) != 0;
}

}  // namespace

bool Staging::isNeeded(Views inputs, Views outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (roles_.isWritten(inputs.size() + i) && needsCopy(outputs[i])) return true;
  }
  return std::ranges::any_of(inputs, needsCopy);
}

Result<Staging::Views> Staging::enter(Views inputs, Views outputs, Executor& executor) {
  views_.assign(inputs.begin(), inputs.end());
  views_.insert(views_.end(), outputs.begin(), outputs.end());
  copies_.resize(views_.size());
  for (size_t i = 0; i < views_.size(); ++i) {
    TensorView& view = views_[i];
    bool isInput = i < inputs.size();
    if ((!isInput && !roles_.isWritten(i)) || !needsCopy(view)) continue;
    if (Status grown = copies_[i].reserve(view.bytes(), allocator_); !grown.ok())
      return failure("the copy of a strided tensor: ", grown);
    if (isInput) pack(view, copies_[i].data(), executor);
    view = {view.dtype, view.shape, copies_[i].data()};
  }
  return Views(views_);
}

void Staging::leave(Views inputs, Views outputs, Executor& executor) const {
  for (size_t i = 0; i < views_.size(); ++i) {
    const TensorView& given = i < inputs.size() ? inputs[i] : outputs[i - inputs.size()];
    if (roles_.isWritten(i) && views_[i].data != given.data)
      unpack(copies_[i].data(), given, executor);
  }
}

}  // namespace ingot::runtime
