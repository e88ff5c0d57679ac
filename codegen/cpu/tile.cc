/*!
 * \file tile.cc
 * \brief Transposes a tile of memory, in square blocks that are turned in registers.
 */
#include "codegen/cpu/tile.h"

#include "dialects/types.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;

// x86 and NEON interleave within each 16 bytes of a vector in one quick instruction.
constexpr int64_t kGroupBytes = 16;

SmallVector<Value> turn(Ir& b, SmallVector<Value> rows, int64_t group) {
  int64_t side = std::ssize(rows);
  // Interleaving the two halves of `group` rows log2(group) times turns each group by group square.
  for (int64_t round = 1; round < group; round *= 2) {
    SmallVector<Value> next;
    for (int64_t row = 0; row < side; ++row) {
      int64_t source = row / group * group + row % group / 2;
      next.push_back(b.shuffle(rows[source], rows[source + group / 2], side, [&](int64_t i) {
        return i % 2 * side + i / group * group + row % 2 * (group / 2) + i % group / 2;
      }));
    }
    rows = std::move(next);
  }
  if (side == group) return rows;
  SmallVector<Value> turned;
  for (int64_t row = 0; row < side; ++row) {
    turned.push_back(b.shuffle(rows[row % group], rows[group + row % group], side, [&](int64_t i) {
      return i / group * side + row / group * group + i % group;
    }));
  }
  return turned;
}

}  // namespace

int64_t blockSide(Type element) {
  return std::min<int64_t>(2 * kGroupBytes / gk::bytesOf(element), 16);
}

void transposeTile(Ir& b, StripSource from, Value rows, Value columns, const Matrix& to) {
  int64_t side = blockSide(to.start.element);
  int64_t group = kGroupBytes / gk::bytesOf(to.start.element);
  Value ragged = b.bitAnd(columns, side - 1);
  Value whole = b.sub(columns, ragged);
  Value lastStrip = b.bitAnd(b.sub(rows, 1), -side);
  // The last strip goes first, so that what it writes past the end of a row is overwritten.
  b.loop(b.index(0), rows, side, [&](Value done) {
    Value row = b.sub(lastStrip, done);
    Value height = b.min(b.sub(rows, row), side);
    Matrix strip = from(row, height);
    SmallVector<Pointer> sources;
    for (int64_t i = 0; i < side; ++i)
      sources.push_back(strip.at(b, b.min(b.sub(height, 1), i), b.index(0)));
    auto block = [&](Value column, Value count) {
      SmallVector<Value> loaded;
      for (Pointer source : sources) loaded.push_back(source.at(b, column).load(b, side, {count}));
      SmallVector<Value> turned = turn(b, loaded, group);
      int64_t wanted = count ? constantOf(count).value_or(side) : side;
      for (int64_t i = 0; i < wanted; ++i) to.at(b, b.add(column, i), row).store(b, turned[i]);
    };
    b.loop(b.index(0), whole, side, [&](Value column) { block(column, {}); });
    b.when(b.less(b.index(0), ragged), [&] { block(whole, ragged); });
  });
}

void transposeTile(Ir& b, const Matrix& from, Value rows, Value columns, const Matrix& to) {
  auto strip = [&](Value first, Value) {
    return Matrix{from.at(b, first, b.index(0)), from.stride};
  };
  transposeTile(b, strip, rows, columns, to);
}

}  // namespace ingot::codegen::cpu
