/*!
 * \file matmul.cc
 * \brief Matrix products in tiles: as plain float64 products where all is finite, else term by
 * term.
 */
#include "compiler/reference/accumulators.h"
#include "compiler/reference/reductions.h"

namespace ingot::reference {
namespace {

using llvm::divideCeilSigned;

constexpr int64_t kTile = 128;
constexpr int64_t kDepth = 32;
/*! \brief The sums that stay in registers: eight AVX2 vectors. */
constexpr int64_t kBlockRows = 4;
constexpr int64_t kBlockColumns = 8;
static_assert(kTile <= kBatch && kDepth <= kBatch);

/*! \brief A matrix of up to `kTile` columns, and of up to `kTile` or `kDepth` rows. */
using Plane = std::vector<double>;

/*! \brief Adds transposed `a` times `b` to `c`. The extents are rounded up to whole blocks. */
[[gnu::target_clones("avx2", "default")]] void addProduct(const double* a, const double* b,
                                                          double* c, int64_t rows, int64_t depth,
                                                          int64_t columns) {
  for (int64_t row = 0; row < rows; row += kBlockRows) {
    for (int64_t column = 0; column < columns; column += kBlockColumns) {
      double sums[kBlockRows][kBlockColumns] = {};
      for (int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < kBlockRows; ++i) {
#pragma GCC unroll 8
          for (int64_t j = 0; j < kBlockColumns; ++j) {
            sums[i][j] += a[k * kTile + row + i] * b[k * kTile + column + j];
          }
        }
      }
      for (int64_t i = 0; i < kBlockRows; ++i) {
        for (int64_t j = 0; j < kBlockColumns; ++j) c[(row + i) * kTile + column + j] += sums[i][j];
      }
    }
  }
}

/*! \brief Up to `kDepth` terms of the rows of a tile, or of its columns. */
class Panel {
 public:
  explicit Panel(const Program& operand) : operand_(operand) {}

  /*! \brief Element (k, i) comes from offset `first + k * termStride + i * lineStride`. */
  void load(int64_t first, int64_t depth, int64_t termStride, int64_t lines, int64_t lineStride) {
    bool alongTerms = termStride == 1;
    auto [outer, outerStride, outerStep] = alongTerms ? std::tuple(lines, lineStride, int64_t{1})
                                                      : std::tuple(depth, termStride, kTile);
    auto [inner, innerStride, innerStep] = alongTerms ? std::tuple(depth, termStride, kTile)
                                                      : std::tuple(lines, lineStride, int64_t{1});
    for (int64_t o = 0; o < outer; ++o) {
      for (int64_t i = 0; i < inner; ++i) {
        operand_.offsets()[i] = first + o * outerStride + i * innerStride;
      }
      const Element* values = operand_.run(inner);
      for (int64_t i = 0; i < inner; ++i) elements_[o * outerStep + i * innerStep] = values[i];
    }
    depth_ = depth;
    lines_ = lines;
  }

  Element at(int64_t k, int64_t line) const { return elements_[k * kTile + line]; }

  /*! \brief Fills the planes. Returns false if a product could leave the working type's range. */
  bool split() {
    bool ordinary = true;
    exact = true;
    whole = true;
    for (int64_t k = 0; k < depth_; ++k) {
      for (int64_t i = k * kTile; i < k * kTile + lines_; ++i) {
        Element x = elements_[i];
        values[i] = x.real;
        errors[i] = x.error;
        reaches[i] = std::abs(x.real) + x.error;
        ordinary &= reaches[i] < 0x1p50;
        exact &= x.isExact();
        whole &= isWhole(x.real);
      }
    }
    return ordinary;
  }

  Plane values = Plane(kDepth * kTile);
  Plane errors = Plane(kDepth * kTile);
  Plane reaches = Plane(kDepth * kTile);  //!< The largest magnitude that each may have.
  bool exact = true;
  bool whole = true;

 private:
  Evaluator operand_;
  std::vector<Element> elements_ = std::vector<Element>(kDepth * kTile);
  int64_t depth_ = 0;
  int64_t lines_ = 0;
};

class TileMultiplier {
 public:
  TileMultiplier(const Node& node, std::span<const Program> operands)
      : node_(node), shape_(std::get<MatMul>(node.op)), lhs_(operands[0]), rhs_(operands[1]) {}

  void run(int64_t batch, int64_t row, int64_t column) {
    batch_ = batch;
    row_ = row;
    column_ = column;
    rows_ = std::min(kTile, shape_.rows - row);
    columns_ = std::min(kTile, shape_.columns - column);
    if (isFloat(node_.type) && multiplyPlanes()) return;
    withSum(node_.type, /*serial=*/false, [&]<typename Sum>(const Sum& sum) {
      if constexpr (std::is_same_v<Sum, FloatSum>) {
        multiplyTerms(FloatRules(workingType(node_.type)), sum);
      } else {
        multiplyTerms(IntegerRules(node_.type), sum);
      }
    });
  }

 private:
  int64_t loadPanels(int64_t k) {
    int64_t depth = std::min(kDepth, shape_.depth - k);
    lhs_.load((batch_ * shape_.rows + row_) * shape_.depth + k, depth, 1, rows_, shape_.depth);
    rhs_.load((batch_ * shape_.depth + k) * shape_.columns + column_, depth, shape_.columns,
              columns_, 1);
    return depth;
  }

  template <typename Compute>
  void storeTile(Compute compute) {
    for (int64_t i = 0; i < rows_; ++i) {
      Element* row = node_.elements() + (batch_ * shape_.rows + row_ + i) * shape_.columns;
      for (int64_t j = 0; j < columns_; ++j) row[column_ + j] = compute(i * kTile + j);
    }
  }

  template <typename Rules, typename Sum>
  void multiplyTerms(const Rules& rules, const Sum& sum) {
    std::vector<typename Sum::State> states(rows_ * kTile, sum.start());
    for (int64_t first = 0; first < shape_.depth; first += kDepth) {
      int64_t depth = loadPanels(first);
      for (int64_t i = 0; i < rows_; ++i) {
        for (int64_t k = 0; k < depth; ++k) {
          for (int64_t j = 0; j < columns_; ++j) {
            sum.add(states[i * kTile + j], rules.multiply(lhs_.at(k, i), rhs_.at(k, j)));
          }
        }
      }
    }
    storeTile([&](int64_t at) { return sum.finish(states[at]); });
  }

  bool multiplyPlanes() {
    for (Plane* plane : {&totals_, &magnitudes_, &errors_}) {
      plane->assign(llvm::alignTo(rows_, kBlockRows) * kTile, 0);
    }
    bool whole = true;
    for (int64_t first = 0; first < shape_.depth; first += kDepth) {
      int64_t depth = loadPanels(first);
      if (!lhs_.split() || !rhs_.split()) return false;
      whole &= lhs_.whole && rhs_.whole;
      auto add = [&](const Plane& a, const Plane& b, Plane& c) {
        addProduct(a.data(), b.data(), c.data(), rows_, depth, columns_);
      };
      add(lhs_.values, rhs_.values, totals_);
      add(lhs_.reaches, rhs_.reaches, magnitudes_);
      if (!lhs_.exact) add(lhs_.errors, rhs_.reaches, errors_);
      if (!rhs_.exact) add(lhs_.reaches, rhs_.errors, errors_);
    }
    FloatFormat working = floatFormat(workingType(node_.type));
    // Each product may be rounded, and so are the sums here.
    int64_t ownSteps = std::min(shape_.depth, kDepth) + shape_.depth / kDepth;
    double relative = working.epsilon / 2 + ownSteps * 0x1p-53;
    double underflow = shape_.depth * working.smallest();
    FloatSum sum(node_.type, /*serial=*/false);
    storeTile([&](int64_t at) {
      double magnitude = magnitudes_[at];
      bool exact = whole && errors_[at] == 0 && magnitude * working.epsilon <= 1;
      return sum.finish({.total = totals_[at],
                         .magnitude = magnitude,
                         .error = exact ? 0 : errors_[at] + magnitude * relative + underflow,
                         .terms = shape_.depth,
                         .whole = exact});
    });
    return true;
  }

  const Node& node_;
  const MatMul& shape_;
  Panel lhs_;
  Panel rhs_;
  Plane totals_;
  Plane magnitudes_;
  Plane errors_;
  int64_t batch_ = 0;
  int64_t row_ = 0;
  int64_t column_ = 0;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
};

}  // namespace

void storeMatMul(const Node& node, std::span<const Program> operands, runtime::Executor& executor) {
  const auto& shape = std::get<MatMul>(node.op);
  int64_t across = divideCeilSigned(shape.columns, kTile);
  int64_t down = divideCeilSigned(shape.rows, kTile);
  int64_t batches = node.count / shape.rows / shape.columns;
  executor.parallelFor(batches * down * across, [&](int64_t begin, int64_t end) {
    TileMultiplier multiplier(node, operands);
    for (int64_t task = begin; task < end; ++task) {
      multiplier.run(task / across / down, task / across % down * kTile, task % across * kTile);
    }
  });
}

}  // namespace ingot::reference
