/*!
 * \file sizes.h
 * \brief From the shapes of a call's inputs to every size in its plan, which must be valid.
 */
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/plan.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

/*! \brief An extent that tells the value of a symbol: it is that times a positive constant. */
struct Multiple {
  int64_t symbol = 0;
  int64_t factor = 1;

  static std::optional<Multiple> of(const Plan& plan, SizeId extent);
};

/*! \brief Checks the count, types and ranks of the inputs, and reads each symbol off them. */
Status bindSymbols(const Plan& plan, std::span<const TensorView> inputs,
                   std::vector<int64_t>& symbols);

/*! \brief The value of every SizeId. Fails on overflow or on a requirement that is not met. */
Result<std::vector<int64_t>> evaluateSizes(const Plan& plan, std::span<const int64_t> symbols);
/*! \brief The same, in storage that is used again. A size that is yet to be measured counts as 0.
 */
Status evaluateSizes(const Plan& plan, std::span<const int64_t> symbols,
                     std::vector<int64_t>& sizes, int64_t spareRows = 0,
                     std::span<const int64_t> measured = {});

/*! \brief Whether the shape of some output depends on the elements of the inputs. */
bool measuresOutputs(const Plan& plan);

/*! \brief ` (with seq = 5 from input 'ids')`, for each symbol that some sizes depend on. */
std::string formatOrigins(const Plan& plan, std::span<const SizeId> ids,
                          std::span<const int64_t> symbols);

Shape shapeOf(const TensorSpec& spec, std::span<const int64_t> sizes);

inline bool fits(const TensorSpec& spec, const TensorView& given, std::span<const int64_t> sizes) {
  return given.dtype == spec.dtype &&
         std::ranges::equal(spec.shape, given.shape, {}, [&](SizeId id) { return sizes[id]; });
}

/*! \brief Checks a tensor against its spec. `role` is "input" or "output". */
Status checkTensor(std::string_view role, const TensorSpec& spec, const TensorView& given,
                   std::span<const int64_t> sizes);

}  // namespace ingot::runtime
