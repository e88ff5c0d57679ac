/*!
 * \file staging.h
 * \brief Row-major copies of the tensors that kernels cannot use where they lie.
 */
#pragma once

#include "runtime/executor.h"
#include "runtime/overlap.h"

namespace ingot::runtime {

/*! \brief It keeps its memory for the next call. */
class Staging {
 public:
  using Views = std::span<const TensorView>;

  Staging(const OverlapCheck& roles, const Allocator& allocator)
      : roles_(roles), allocator_(allocator) {}

  /*! \brief Whether any tensor is strided, or does not start at a multiple of its alignment. */
  bool isNeeded(Views inputs, Views outputs) const;

  /*! \brief Copies such inputs, and gives the inputs and then the outputs for the kernels. */
  Result<Views> enter(Views inputs, Views outputs, Executor& executor);
  /*! \brief Copies back what was written. */
  void leave(Views inputs, Views outputs, Executor& executor) const;

 private:
  const OverlapCheck& roles_;
  const Allocator& allocator_;
  std::vector<TensorView> views_;
  std::vector<Buffer> copies_;
};

}  // namespace ingot::runtime
