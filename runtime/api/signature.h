/*!
 * \file signature.h
 * \brief The inputs and outputs of a plan, as the C API shows them.
 */
#pragma once

#include "ingot/runtime.h"
#include "runtime/plan.h"

namespace ingot::runtime::api {

/*! \brief It borrows the plan's names. */
class Signature {
 public:
  explicit Signature(const Plan& plan);
  Signature(const Signature&) = delete;
  Signature& operator=(const Signature&) = delete;

  std::vector<ingot_tensor_spec> inputs;
  std::vector<ingot_tensor_spec> outputs;

 private:
  std::vector<std::string> formulas_;  //!< By SizeId; empty where no extent needs it.
  std::vector<int64_t> extents_;
  std::vector<const char*> sizes_;
};

}  // namespace ingot::runtime::api
