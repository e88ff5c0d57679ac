/*!
 * \file caches.h
 * \brief Appends rows to a key-value cache, in place if the caller's buffer has room for them.
 */
#pragma once

#include <optional>

#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

/*! \brief The sizes of a `Routine::kAppend`, whose buffers are a cache, new rows and the result. */
struct AppendSizes {
  int64_t axis;
  int64_t blocks;  //!< The product of the extents before the axis.
  // The bytes of each block:
  int64_t past;
  int64_t fresh;
  int64_t result;
};

/*! \brief Whether a launch has the buffers and sizes that the rest of this file relies on. */
bool isValidAppend(const Plan& plan, const Launch& launch);

void appendRows(const Launch& launch, std::span<const int64_t> sizes,
                std::span<void* const> buffers, Executor& executor);

/*! \brief Recognises a call whose caches and their results are the first rows of larger buffers. */
class GrowingCaches {
 public:
  using Views = std::span<const TensorView>;

  explicit GrowingCaches(const Plan& plan);

  /*! \brief The unused rows of each buffer, if every cache is like that and they all agree. */
  std::optional<int64_t> findSpareRows(Views inputs, Views outputs) const;

  /*! \brief The inputs, with each cache moved out of the way of the check for overlaps. */
  Views withoutCaches(Views inputs);
  /*! \brief The inputs and then the outputs, with the caches' strides left to the kernels. */
  Views asDense(Views inputs, Views outputs);

 private:
  struct Cache {
    uint32_t input;
    uint32_t output;
    size_t axis;
  };

  const Plan& plan_;
  std::vector<Cache> caches_;
  std::vector<TensorView> views_;
};

}  // namespace ingot::runtime
