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

bool isLargePanel(const gk::RegisterTile& tile, const gk::Expr& depth, const gk::Target& target) {
  return depth.asConstant().value_or(INT32_MAX) * tile.vectors * target.vectorBytes >
         target.firstCacheBytes / 2;
}

struct TileMultiplier::Arguments {
  RowTable left;  //!< From the tile's first row on.
  Value count;
  Panel right;
  Matrix sums;
  Value adds;

  std::array<Value*, 12> values() {
    return {&left.entries.address,
            &right.matrix.start.address,
            &sums.start.address,
            &count,
            &right.ahead,
            &right.aheadStep,
            &right.aheadGap,
            &adds,
            &left.runs,
            &left.runLength,
            &right.matrix.stride,
            &sums.stride};
  }
};

TileMultiplier::TileMultiplier(Ir& b, const gk::RegisterTile& tile, Type type, const gk::Expr& rows,
                               bool bytewise)
    : b_(b), tile_(tile), type_(type), bytewise_(bytewise) {
  if (std::optional<int64_t> count = rows.asConstant()) {
    if (*count >= tile.rows) heights_.push_back(tile.rows);
    if (*count % tile.rows != 0) heights_.push_back(*count % tile.rows);
    return;
  }
  heights_ = {tile.rows};
  for (int64_t height : {4, 1}) {
    if (height < tile.rows) heights_.push_back(height);
  }
}

Value TileMultiplier::multiplyAdd(Value x, Value y, Value sum) const {
  if (gk::isFloat(type_)) return mlir::math::FmaOp::create(b_, x, y, sum);
  if (!bytewise_) return b_.add(b_.mul(x, y), sum);
  auto call = [&](const Twine& name, ValueRange arguments) {
    return LLVM::CallIntrinsicOp::create(b_, sum.getType(), b_.getStringAttr("llvm.x86." + name),
                                         arguments)
        .getResult(0);
  };
  auto inParts = [&](Value words, unsigned bits) -> Value {
    return LLVM::BitcastOp::create(b_, withLanes(b_.getIntegerType(bits), tile_.lanes * 32 / bits),
                                   words);
  };
  if (b_.target().has("avx512vnni") || (tile_.lanes == 8 && b_.target().has("avxvnni")))
    return call("avx512.vpdpbusd." + Twine(tile_.lanes * 32), {sum, inParts(x, 8), inParts(y, 8)});
  // The instruction for pairs of bytes saturates, so each byte is widened to 16 bits first.
  StringRef pairs = tile_.lanes == 16 ? "avx512.pmaddw.d.512" : "avx2.pmadd.wd";
  x = inParts(x, 16);
  y = inParts(y, 16);
  Value eight = b_.integer(x.getType(), 8);
  Value even = call(pairs, {b_.bitAnd(x, 0xff),
                            b_.make<arith::ShRSIOp>(b_.make<arith::ShLIOp>(y, eight), eight)});
  Value odd = call(pairs, {b_.make<arith::ShRUIOp>(x, eight), b_.make<arith::ShRSIOp>(y, eight)});
  return b_.add(b_.add(even, odd), sum);
}

Values TileMultiplier::sumRun(ArrayRef<Pointer> rows, Value length, const Panel& right,
                              ValueRange sums) const {
  constexpr int64_t kStepsAhead = 16;
  int64_t vectorBytes = tile_.lanes * gk::bytesOf(right.element);
  // The panel and the prefetch have addresses of their own, so that one index serves all rows.
  auto steps = [&](Value begin, Value end, int64_t unroll, ValueRange initial) {
    return b_.loop(begin, end, unroll, initial, [&](Value k, ValueRange carried) {
      Values next(carried);
      Pointer factors = right.matrix.at(b_, k, b_.index(0));
      Pointer ahead{right.ahead, b_.getI8Type()};
      if (right.ahead) ahead = ahead.at(b_, b_.mul(k, right.aheadStep));
      for (int64_t step = 0; step < unroll; ++step) {
        Values ys;
        for (int64_t j = 0; j < tile_.vectors; ++j) {
          auto at = [&](int64_t line) {
            return factors.at(b_, b_.add(b_.mul(right.matrix.stride, line), j * tile_.lanes));
          };
          ys.push_back(decode(b_, at(step).load(b_, tile_.lanes), right.element));
          if (right.isLarge && (step * tile_.vectors + j) * vectorBytes % kCacheLine == 0)
            at(step + kStepsAhead).prefetchNear(b_);
        }
        if (right.ahead) {
          ahead.prefetch(b_);
          if (right.aheadGap) ahead.at(b_, right.aheadGap).prefetch(b_);
          ahead = ahead.at(b_, right.aheadStep);
        }
        Value* sum = next.begin();
        for (const Pointer& row : rows) {
          Value x = b_.splat(row.at(b_, k).at(b_, b_.index(step)).load(b_, 0), tile_.lanes);
          for (Value y : ys) {
            *sum = multiplyAdd(x, y, *sum);
            ++sum;
          }
        }
      }
      return next;
    });
  };
  int64_t unroll = std::ssize(rows) == tile_.rows ? 2 : 1;
  Value whole = b_.bitAnd(length, -unroll);
  Values most = steps(b_.index(0), whole, unroll, sums);
  return unroll == 1 ? most : steps(whole, length, 1, most);
}

Values TileMultiplier::sumRows(int64_t height, const RowTable& left, const Panel& right) const {
  Values zeros(height * tile_.vectors, b_.zero(withLanes(type_, tile_.lanes)));
  return b_.loop(b_.index(0), left.runs, 1, zeros, [&](Value run, ValueRange sums) {
    Pointer entries = left.entries.at(b_, b_.mul(run, left.pitch));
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

void TileMultiplier::emitBody(const Arguments& arguments) const {
  const auto& [left, count, right, sums, adds] = arguments;
  auto emitHeight = [&](int64_t height) {
    Values products = sumRows(height, left, right);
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

void TileMultiplier::multiply(const RowTable& left, Value row, Value count, const Panel& right,
                              const Matrix& sums, Value adds) const {
  Arguments arguments{left, count, right, sums, adds};
  arguments.left.entries = left.entries.at(b_, row);
  // Constants are compiled in. The name says all that the code depends on, so kernels can share it.
  std::string name =
      llvm::formatv("multiply_{0}_{1}_{2}x{3:$[x]}_{4}_{5:d}{6:d}", type_, right.element,
                    tile_.vectors, llvm::make_range(heights_.begin(), heights_.end()),
                    constantOf(left.runs) == 1 ? 0 : left.pitch, right.isLarge, bytewise_);
  Values passed;
  for (Value* value : arguments.values()) {
    std::optional<int64_t> number = *value ? constantOf(*value) : std::nullopt;
    name += number ? "_" + std::to_string(*number) : *value ? "_v" : "_";
    if (*value && !number) passed.push_back(*value);
  }
  auto module = b_.getInsertionBlock()->getParentOp()->getParentOfType<ModuleOp>();
  auto function = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!function) {
    OpBuilder::InsertionGuard guard(b_);
    b_.setInsertionPointToEnd(module.getBody());
    auto type = LLVM::LLVMFunctionType::get(b_.getType<LLVM::LLVMVoidType>(),
                                            llvm::to_vector(ValueRange(passed).getTypes()));
    function = LLVM::LLVMFuncOp::create(b_, name, type, LLVM::Linkage::Internal);
    b_.setInsertionPointToEnd(function.addEntryBlock(b_));
    unsigned next = 0;
    for (Value* value : arguments.values()) {
      if (!*value) continue;
      *value = constantOf(*value) ? b_.clone(*value->getDefiningOp())->getResult(0)
                                  : Value(function.getArgument(next++));
    }
    emitBody(arguments);
    LLVM::ReturnOp::create(b_, ValueRange());
  }
  LLVM::CallOp::create(b_, function, passed);
}

}  // namespace ingot::codegen::cpu
