/*!
 * \file register_tile.cc
 * \brief The innermost loops of every matrix product on a CPU.
 */
#include "codegen/cpu/register_tile.h"

#include "codegen/common/elements.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace ingot::codegen::cpu {

using namespace mlir;
static int64_t tune(const char* name, int64_t fallback) {
  return getenv(name) ? atoi(getenv(name)) : fallback;
}

TileMultiplier::TileMultiplier(Ir& b, const gk::RegisterTile& tile, Type type, const gk::Expr& rows)
    : b_(b), tile_(tile), type_(type) {
  if (std::optional<int64_t> count = rows.asConstant()) {
    if (*count >= tile.rows) heights_.push_back(tile.rows);
    if (*count % tile.rows != 0) heights_.push_back(*count % tile.rows);
    return;
  }
  heights_ = {tile.rows};
  for (int64_t height : {4, 2, 1}) {
    if (height < tile.rows) heights_.push_back(height);
  }
}

Values TileMultiplier::sumRun(ArrayRef<Pointer> rows, Value length, const Panel& right,
                              ValueRange sums) const {
  bool isReal = gk::isFloat(type_);
  // The panel and the prefetch have addresses of their own, so that one index serves all rows.
  auto steps = [&](Value begin, Value end, int64_t unroll, ValueRange initial) {
    return b_.loop(begin, end, unroll, initial, [&](Value k, ValueRange carried) {
      Values next(carried);
      Pointer factors = right.matrix.at(b_, k, b_.index(0));
      Pointer ahead{right.ahead, b_.getI8Type()};
      if (right.ahead) ahead = ahead.at(b_, b_.mul(k, right.aheadStep));
      for (int64_t step = 0; step < unroll; ++step) {
        Pointer line = factors.at(b_, b_.mul(right.matrix.stride, step));
        Values ys;
        for (int64_t j = 0; j < tile_.vectors; ++j)
          ys.push_back(decode(b_, line.at(b_, b_.index(j * tile_.lanes)).load(b_, tile_.lanes),
                              right.element));
        if (right.ahead && tune("PF", 2)) {
          ahead.prefetch(b_);
          if (tune("PF", 2) > 1) ahead.at(b_, right.aheadGap).prefetch(b_);
          ahead = ahead.at(b_, right.aheadStep);
        }
        Value* sum = next.begin();
        int64_t j = 0;
        for (const Pointer& row : rows) {
          Value x = b_.splat(row.at(b_, k).at(b_, b_.index(step)).load(b_, 0), tile_.lanes);
          if (tune("L1", 0) && j < tile_.vectors)
            LLVM::Prefetch::create(
                b_,
                line.at(b_, b_.add(b_.mul(right.matrix.stride, tune("L1", 0)), tile_.lanes * j++))
                    .address,
                0, 3, 1);
          for (Value y : ys) {
            *sum = isReal ? mlir::math::FmaOp::create(b_, x, y, *sum) : b_.add(b_.mul(x, y), *sum);
            ++sum;
          }
        }
      }
      return next;
    });
  };
  int64_t unroll = std::ssize(rows) == tile_.rows ? tune("UN", 2) : 1;
  Value whole = b_.bitAnd(length, -unroll);
  Values most = steps(b_.index(0), whole, unroll, sums);
  return unroll == 1 ? most : steps(whole, length, 1, most);
}

Values TileMultiplier::sumRows(int64_t height, const RowTable& left, Value row,
                               const Panel& right) const {
  Values zeros(height * tile_.vectors, b_.zero(withLanes(type_, tile_.lanes)));
  return b_.loop(b_.index(0), left.runs, 1, zeros, [&](Value run, ValueRange sums) {
    Pointer entries = left.entries.at(b_, b_.add(b_.mul(run, left.pitch), row));
    SmallVector<Pointer> rows;
    for (int64_t i = 0; i < height; ++i)
      rows.push_back({entries.at(b_, b_.index(i)).load(b_, 0), type_});
    Value first = b_.mul(run, left.runLength);
    Panel rest = right;
    rest.matrix.start = right.matrix.at(b_, first, b_.index(0));
    if (right.ahead)
      rest.ahead =
          Pointer{right.ahead, b_.getI8Type()}.at(b_, b_.mul(first, right.aheadStep)).address;
    return sumRun(rows, left.runLength, rest, sums);
  });
}

void TileMultiplier::multiply(const RowTable& left, Value row, Value count, const Panel& right,
                              const Matrix& sums, Value adds) const {
  auto emitHeight = [&](int64_t height) {
    Values products = sumRows(height, left, row, right);
    auto store = [&](bool adding) {
      for (int64_t n = 0; n < std::ssize(products); ++n) {
        Pointer slot =
            sums.at(b_, b_.index(n / tile_.vectors), b_.index(n % tile_.vectors * tile_.lanes));
        Value sum = products[n];
        if (adding) {
          Value before = slot.load(b_, tile_.lanes);
          sum = gk::isFloat(type_) ? b_.make<arith::AddFOp>(before, sum) : b_.add(before, sum);
        }
        slot.store(b_, sum);
      }
    };
    if (!adds) return store(false);
    b_.when(adds, [&] { store(true); }, [&] { store(false); });
  };
  std::function<void(ArrayRef<int64_t>)> choose = [&](ArrayRef<int64_t> heights) {
    if (heights.size() == 1) return emitHeight(heights[0]);
    b_.when(
        b_.less(b_.index(heights[1]), count), [&] { emitHeight(heights[0]); },
        [&] { choose(heights.drop_front()); });
  };
  choose(heights_);
}

}  // namespace ingot::codegen::cpu
