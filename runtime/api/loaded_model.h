/*!
 * \file loaded_model.h
 * \brief What an `ingot_model` holds.
 */
#pragma once

#include <cstring>

#include "runtime/api/signature.h"
#include "runtime/model.h"

namespace ingot::runtime::api {

class HostExecutor final : public Executor {
 public:
  explicit HostExecutor(const ingot_options& options)
      : run_(options.parallel_for), context_(options.parallel_context) {}

  void parallelFor(int64_t tasks, TaskBody body) override;

 private:
  decltype(ingot_options::parallel_for) run_;
  void* context_;
};

/*! \brief C lets an enum hold any number, but C++ may not read it as one. */
inline uint32_t numberOf(const ingot_dtype& dtype) {
  uint32_t number = 0;
  std::memcpy(&number, &dtype, sizeof(dtype));
  return number;
}

}  // namespace ingot::runtime::api

struct ingot_model {
  ingot_model(ingot::runtime::Model loaded, const ingot_options& options);

  ingot::runtime::Model model;
  ingot::runtime::api::Signature signature;
  ingot::runtime::api::HostExecutor hostExecutor;
  ingot::runtime::Executor& executor;
};
