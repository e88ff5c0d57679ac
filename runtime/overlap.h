/*!
 * \file overlap.h
 * \brief Refuses a call that would write one tensor over another.
 */
#pragma once

#include <span>
#include <vector>

#include "runtime/plan.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

/*! \brief It remembers the last call that passed, which most calls repeat. */
class OverlapCheck {
 public:
  explicit OverlapCheck(const Plan& plan);

  /*! \brief Whether the call writes tensor i of its inputs and then its outputs. */
  bool isWritten(size_t tensor) const { return isWritten_[tensor] != 0; }

  /*! \brief The tensors must have the plan's shapes. */
  Status check(std::span<const TensorView> inputs, std::span<const TensorView> outputs);

 private:
  struct Stretch {
    uintptr_t begin = 0;
    uintptr_t end = 0;
    bool operator==(const Stretch&) const = default;
  };

  Status checkStretches();
  Status checkStrided(std::span<const TensorView> inputs,
                      std::span<const TensorView> outputs) const;
  Status refuse(size_t written, size_t other) const;
  std::string describe(size_t tensor) const;

  const Plan& plan_;
  std::vector<uint8_t> isWritten_;
  std::vector<Stretch> stretches_;  //!< Of each tensor; empty for a strided one.
  std::vector<uint32_t> order_;
  bool hasPassed_ = false;
};

}  // namespace ingot::runtime
