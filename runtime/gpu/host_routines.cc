/*!
 * \file host_routines.cc
 * \brief What the vendor libraries compute, on the host, for the simulator.
 */
#include <algorithm>
#include <cmath>

#include "runtime/gpu/library_call.h"
#include "runtime/gpu/special_units.h"

namespace ingot::runtime::gpu {
namespace {

double read(const std::byte* data, DType type, int64_t i) {
  switch (type) {
    case DType::kFloat16:
      return static_cast<double>(reinterpret_cast<const _Float16*>(data)[i]);
    case DType::kBFloat16:
      return std::bit_cast<float>(uint32_t{reinterpret_cast<const uint16_t*>(data)[i]} << 16);
    case DType::kFloat32:
      return reinterpret_cast<const float*>(data)[i];
    default:
      return reinterpret_cast<const double*>(data)[i];
  }
}

void write(std::byte* data, DType type, int64_t i, double value) {
  auto single = static_cast<float>(value);
  switch (type) {
    case DType::kFloat16:
      reinterpret_cast<_Float16*>(data)[i] = static_cast<_Float16>(single);
      break;
    case DType::kBFloat16:
      reinterpret_cast<uint16_t*>(data)[i] = toBFloat16(single);
      break;
    case DType::kFloat32:
      reinterpret_cast<float*>(data)[i] = single;
      break;
    default:
      reinterpret_cast<double*>(data)[i] = value;
  }
}

/*! \brief A dense matrix of what `element(row, column)` gives. */
std::vector<double> tabulate(int64_t rows, int64_t columns, const auto& element) {
  std::vector<double> matrix(rows * columns);
  for (int64_t i = 0; i < rows * columns; ++i) matrix[i] = element(i / columns, i % columns);
  return matrix;
}

/*! \brief Gives `take(row, column, sum)` each element of the product of two dense matrices. */
void multiply(const std::vector<double>& lhs, const std::vector<double>& rhs, int64_t m, int64_t n,
              int64_t k, const auto& take) {
  std::vector<double> sums(n);
  for (int64_t row = 0; row < m; ++row) {
    std::ranges::fill(sums, 0);
    for (int64_t i = 0; i < k; ++i) {
      double factor = lhs[row * k + i];
      for (int64_t column = 0; column < n; ++column) sums[column] += factor * rhs[i * n + column];
    }
    for (int64_t column = 0; column < n; ++column) take(row, column, sums[column]);
  }
}

}  // namespace

void runOnHost(const MatMulCall& call) {
  const MatMulSizes& s = call.sizes;
  for (int64_t batch = 0; batch < s.batch; ++batch) {
    auto factor = [&](const std::byte* data, const MatMulSizes::Factor& f, int64_t rows,
                      int64_t columns) {
      return tabulate(rows, columns, [&](int64_t i, int64_t j) {
        int64_t within = f.transposed ? j * f.leading + i : i * f.leading + j;
        return read(data, call.factorType, f.start + batch * f.batchStride + within);
      });
    };
    multiply(factor(call.first, s.lhs, s.m, s.k), factor(call.second, s.rhs, s.k, s.n), s.m, s.n,
             s.k, [&](int64_t row, int64_t column, double sum) {
               int64_t at = (batch * s.m + row) * s.n + column;
               if (call.term)
                 sum +=
                     read(call.term, call.resultType, s.term == MatMulSizes::kBias ? column : at);
               write(call.result, call.resultType, at, sum);
             });
  }
}

void runOnHost(const ConvolutionCall& call) {
  const ConvolutionSizes& s = call.sizes;
  int64_t channels = s.channels / s.groups;
  int64_t filters = s.filters / s.groups;
  int64_t taps = s.height.filter * s.width.filter;
  int64_t pixels = s.height.result * s.width.result;
  auto place = [&](int64_t outer, int64_t channel, int64_t all, int64_t pixel, int64_t area) {
    return s.channelsLast ? (outer * area + pixel) * all + channel
                          : (outer * all + channel) * area + pixel;
  };
  for (int64_t group = 0; group < s.groups; ++group) {
    std::vector<double> weights = tabulate(filters, channels * taps, [&](int64_t f, int64_t term) {
      return read(call.second, call.factorType,
                  place(group * filters + f, term / taps, channels, term % taps, taps));
    });
    for (int64_t n = 0; n < s.images; ++n) {
      std::vector<double> patches =
          tabulate(channels * taps, pixels, [&](int64_t term, int64_t pixel) {
            auto along = [](const ConvolutionSizes::Axis& axis, int64_t position, int64_t tap) {
              return position * axis.stride + tap * axis.dilation - axis.padding;
            };
            int64_t y = along(s.height, pixel / s.width.result, term % taps / s.width.filter);
            int64_t x = along(s.width, pixel % s.width.result, term % s.width.filter);
            if (y < 0 || y >= s.height.image || x < 0 || x >= s.width.image) return 0.0;
            return read(call.first, call.factorType,
                        place(n, group * channels + term / taps, s.channels, y * s.width.image + x,
                              s.height.image * s.width.image));
          });
      multiply(weights, patches, filters, pixels, channels * taps,
               [&](int64_t f, int64_t pixel, double sum) {
                 if (call.term) sum += read(call.term, call.resultType, group * filters + f);
                 write(call.result, call.resultType,
                       place(n, group * filters + f, s.filters, pixel, pixels), sum);
               });
    }
  }
}

void runOnHost(const AttentionCall& call) {
  const AttentionSizes& s = call.sizes;
  double scale = std::bit_cast<float>(static_cast<uint32_t>(s.scaleBits));
  for (int64_t matrix = 0; matrix < s.batch * s.heads; ++matrix) {
    int64_t n = matrix / s.heads;
    int64_t head = matrix % s.heads;
    int64_t keyHead = head / (s.heads / s.keyHeads);
    auto reader = [&](const std::byte* data, const AttentionSizes::Layout& at, int64_t own) {
      return [=, &call](int64_t row, int64_t column) {
        return read(data, call.type, n * at.batch + own * at.head + row * at.row + column);
      };
    };
    auto key = reader(call.keys, s.key, keyHead);
    std::vector<double> shares(s.queries * s.keys);
    multiply(tabulate(s.queries, s.depth, reader(call.queries, s.query, head)),
             tabulate(s.depth, s.keys, [&](int64_t i, int64_t j) { return key(j, i); }), s.queries,
             s.keys, s.depth, [&](int64_t row, int64_t column, double sum) {
               double& score = shares[row * s.keys + column] = sum * scale;
               if (!call.bias) return;
               int64_t own = n % s.biasBatch * s.biasHeads + head % s.biasHeads;
               score += read(call.bias, call.type, (own * s.queries + row) * s.keys + column);
             });
    for (int64_t first = 0; first < std::ssize(shares); first += s.keys) {
      std::span row = std::span(shares).subspan(first, s.keys);
      double largest = std::ranges::max(row);
      double total = 0;
      for (double& share : row) total += share = std::exp(share - largest);
      for (double& share : row) share /= total;
    }
    multiply(shares, tabulate(s.keys, s.width, reader(call.values, s.value, keyHead)), s.queries,
             s.width, s.keys, [&](int64_t row, int64_t column, double sum) {
               write(call.result, call.type,
                     n * s.result.batch + head * s.result.head + row * s.result.row + column, sum);
             });
  }
}

}  // namespace ingot::runtime::gpu
