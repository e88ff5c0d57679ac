/*!
 * \file sparse_product.cc
 * \brief Checks a CSR matrix, and shares its rows among threads by their entries.
 */
#include <atomic>

#include "runtime/routines/routines.h"
#include "runtime/routines/vectors.h"

namespace ingot::runtime {
namespace {

template <typename Real, typename Index>
Status multiply(RoutineTensors tensors, Executor& executor) {
  SparseProduct<Real, Index> product{static_cast<const Real*>(tensors[0].data),
                                     static_cast<const Index*>(tensors[1].data),
                                     static_cast<const Index*>(tensors[2].data),
                                     static_cast<const Real*>(tensors[3].data),
                                     static_cast<Real*>(tensors[4].data),
                                     tensors[3].shape[0],
                                     tensors[3].shape[1]};
  const Index* offsets = product.offsets;
  int64_t entries = tensors[0].shape[0];
  int64_t rows = tensors[4].shape[0];
  Index falls = 0;
  for (int64_t row = 0; row < rows; ++row) falls |= offsets[row + 1] < offsets[row] ? 1 : 0;
  if (falls != 0 || offsets[0] != 0 || offsets[rows] != entries)
    return failure(Cause::kBadData, "indptr must rise from 0 to the number of entries");

  constexpr int64_t kParts = 96;
  auto startOf = [&](int64_t part) {
    auto isBefore = [&](const Index& offset) {
      return offset + (&offset - offsets) < (entries + rows) * part / kParts;
    };
    return std::partition_point(offsets, offsets + rows, isBefore) - offsets;
  };
  std::atomic<bool> isSound = true;
  shareOut(executor, kParts, (entries / 2 + 2 * rows) * (1 + product.width / 4),
           [&](int64_t begin, int64_t end) {
             if (!multiplyRows(product, startOf(begin), startOf(end))) isSound = false;
           });
  return isSound ? Status() : failure(Cause::kBadData, "indices must lie within the columns");
}

}  // namespace

Status multiplySparse(RoutineTensors tensors, Executor& executor) {
  bool isNarrow = tensors[1].dtype == DType::kInt32;
  if (tensors[0].dtype == DType::kFloat32)
    return (isNarrow ? multiply<float, int32_t> : multiply<float, int64_t>)(tensors, executor);
  return (isNarrow ? multiply<double, int32_t> : multiply<double, int64_t>)(tensors, executor);
}

}  // namespace ingot::runtime
