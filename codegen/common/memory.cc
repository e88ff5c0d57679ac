/*!
 * \file memory.cc
 * \brief Loads and stores of scalars and vectors.
 */
#include "codegen/common/memory.h"

#include "dialects/kernel/grid.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace ingot::codegen {
namespace {

using namespace mlir;

unsigned alignmentOf(Type element) {
  return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() / 8 : 8;
}

/*! \brief The number of first lanes, where that is known and plain accesses beat masked ones. */
std::optional<int64_t> plainCount(Ir& b, const Mask& mask) {
  if (mask.bits || b.target().hasMasks) return std::nullopt;
  return constantOf(mask.count);
}

int64_t pieceLength(Type element, int64_t lanes, int64_t alignment) {
  if (element.isInteger(1)) return 1;
  return std::min({lanes, alignment, gk::kAccessBytes / alignmentOf(element)});
}

/*! \brief Neither MLIR nor LLVM has a portable shuffle whose pattern is known only at run time. */
Value shuffleBy(Ir& b, Value words, Value offsets) {
  auto call = [&](StringRef name, Value table, Value pattern) {
    return LLVM::CallIntrinsicOp::create(b, table.getType(), b.getStringAttr(name),
                                         ValueRange{table, pattern})
        .getResult(0);
  };
  if (!b.target().isAArch64) {
    return call(lanesOf(words) == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd",
                words, offsets);
  }
  // NEON picks bytes: for word i, those from 4i to 4i + 3.
  Type bytes = withLanes(b.getI8Type(), 16);
  Value pattern = b.add(b.mul(offsets, 0x04040404), 0x03020100);
  Value picked = call("llvm.aarch64.neon.tbl1", LLVM::BitcastOp::create(b, bytes, words),
                      LLVM::BitcastOp::create(b, bytes, pattern));
  return LLVM::BitcastOp::create(b, words.getType(), picked);
}

}  // namespace

Value Mask::toBits(Ir& b, int64_t lanes) const {
  if (!count) return bits;
  Value limit = b.splat(b.resize(count, b.getI32Type()), lanes);
  return b.both(b.less(b.iota(b.getI32Type(), lanes), limit), bits);
}

Pointer Pointer::at(Ir& b, Value offset) const {
  if (lanesOf(offset) == 0 && constantOf(offset) == 0) return *this;
  Type unit = element.isInteger(1) ? b.getI8Type() : element;
  Type type = withLanes(address.getType(), lanesOf(offset));
  return {LLVM::GEPOp::create(b, type, unit, address, offset), element};
}

Value Pointer::load(Ir& b, int64_t lanes, const Mask& mask) const {
  if (element.isInteger(1)) {
    return b.compare(Ir::Predicate::ne, Pointer{address, b.getI8Type()}.load(b, lanes, mask), 0);
  }
  Type type = withLanes(element, lanes);
  if (mask.all()) return LLVM::LoadOp::create(b, type, address, alignmentOf(element));
  if (std::optional<int64_t> count = plainCount(b, mask)) {
    Value some = load(b, *count);
    return b.shuffle(some, b.zero(some.getType()), lanes,
                     [&](int64_t i) { return std::min(i, *count); });
  }
  return LLVM::MaskedLoadOp::create(b, type, address, mask.toBits(b, lanes), b.zero(type),
                                    b.getI32IntegerAttr(static_cast<int>(alignmentOf(element))),
                                    UnitAttr());
}

Value Pointer::loadStrided(Ir& b, int64_t lanes, int64_t stride, const Mask& mask) const {
  if (stride == 1 || lanes == 1) return load(b, lanes, mask);
  int64_t gap = std::abs(stride);
  auto flip = [&](int64_t lane) { return stride > 0 ? lane : lanes - 1 - lane; };
  Mask spread;
  if (Value bits = mask.toBits(b, lanes)) {
    spread.bits = b.shuffle(bits, b.zero(bits.getType()), lanes * gap,
                            [&](int64_t i) { return i % gap == 0 ? flip(i / gap) : lanes; });
  }
  Pointer lowest = at(b, b.index(stride > 0 ? 0 : stride * (lanes - 1)));
  if (!spread.bits && gap > 1) {
    // Two halves that overlap end at the last element, and so need no mask.
    int64_t half = lanes * gap / 2;
    int64_t second = (lanes - 1) * gap + 1 - half;
    Value low = lowest.load(b, half);
    return b.shuffle(low, lowest.at(b, b.index(second)).load(b, half), lanes, [&](int64_t i) {
      int64_t position = flip(i) * gap;
      return position < half ? position : half + position - second;
    });
  }
  Value span = lowest.load(b, lanes * gap, spread);
  return b.shuffle(span, span, lanes, [&](int64_t i) { return flip(i) * gap; });
}

Value Pointer::gather(Ir& b, const Mask& mask) const {
  int64_t lanes = lanesOf(address);
  Type type = withLanes(element, lanes);
  Value bits = mask.all() ? b.integer(withLanes(b.getI1Type(), lanes), 1) : mask.toBits(b, lanes);
  return LLVM::masked_gather::create(b, type, address, bits, b.zero(type), alignmentOf(element));
}

Value Pointer::permute(Ir& b, Value offsets, Value count) const {
  int64_t lanes = lanesOf(offsets);
  Value window = b.bitcast(load(b, lanes, {.bits = Mask{count}.toBits(b, lanes)}), b.getI32Type());
  return b.bitcast(shuffleBy(b, window, offsets), element);
}

void Pointer::store(Ir& b, Value value, const Mask& mask) const {
  if (element.isInteger(1)) {
    return Pointer{address, b.getI8Type()}.store(b, b.resize(value, b.getI8Type(), false), mask);
  }
  if (mask.all()) {
    LLVM::StoreOp::create(b, value, address, alignmentOf(element));
  } else if (std::optional<int64_t> count = plainCount(b, mask)) {
    store(b, b.shuffle(value, value, *count, [](int64_t i) { return i; }));
  } else {
    LLVM::MaskedStoreOp::create(b, value, address, mask.toBits(b, lanesOf(value)),
                                alignmentOf(element));
  }
}

Value Pointer::loadAligned(Ir& b, int64_t lanes, int64_t alignment) const {
  if (lanes == 0) return load(b, 0);
  int64_t piece = pieceLength(element, lanes, alignment);
  Values elements;
  for (int64_t first = 0; first < lanes; first += piece) {
    Pointer start = at(b, b.index(first));
    if (piece == 1) {
      elements.push_back(start.load(b, 0));
      continue;
    }
    Value some = LLVM::LoadOp::create(b, withLanes(element, piece), start.address,
                                      piece * alignmentOf(element));
    for (int64_t i = 0; i < piece; ++i) elements.push_back(b.lane(some, i));
  }
  return b.fromLanes(elements);
}

void Pointer::storeAligned(Ir& b, Value value, int64_t alignment) const {
  if (lanesOf(value) == 0) return store(b, value);
  int64_t piece = pieceLength(element, lanesOf(value), alignment);
  for (int64_t first = 0; first < lanesOf(value); first += piece) {
    Pointer start = at(b, b.index(first));
    if (piece == 1) {
      start.store(b, b.lane(value, first));
      continue;
    }
    Value some = b.shuffle(value, value, piece, [&](int64_t i) { return first + i; });
    LLVM::StoreOp::create(b, some, start.address, piece * alignmentOf(element));
  }
}

void Pointer::stream(Ir& b, Value value) const {
  unsigned alignment = std::min<unsigned>(lanesOf(value) * alignmentOf(element), kCacheLine);
  LLVM::StoreOp::create(b, value, address, alignment, /*isVolatile=*/false, /*isNonTemporal=*/true);
}

void Pointer::prefetch(Ir& b) const {
  LLVM::Prefetch::create(b, address, /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

void Pointer::prefetchNear(Ir& b) const {
  LLVM::Prefetch::create(b, address, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

}  // namespace ingot::codegen
