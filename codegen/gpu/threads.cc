/*!
 * \file threads.cc
 * \brief What the threads of a block know of each other, in the `gpu` dialect.
 */
#include "codegen/gpu/threads.h"

#include "dialects/kernel/grid.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace ingot::codegen::gpu {

using namespace mlir;
using mlir::gpu::Dimension;

Value threadIndex(Ir& b) {
  Value id = mlir::gpu::ThreadIdOp::create(b, Dimension::x, b.getIndexAttr(gk::kBlockThreads));
  return arith::IndexCastUIOp::create(b, b.indexType(), id);
}

Value blockIndex(Ir& b) {
  return arith::IndexCastUIOp::create(b, b.indexType(),
                                      mlir::gpu::BlockIdOp::create(b, Dimension::x));
}

void barrier(Ir& b) { mlir::gpu::BarrierOp::create(b); }

Value exchange(Ir& b, Value value, int64_t mask) {
  if (int64_t lanes = lanesOf(value)) {
    return b.fromLanes(llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t lane) { return exchange(b, b.lane(value, lane), mask); }));
  }
  Type type = value.getType();
  Type integer = b.getIntegerType(type.getIntOrFloatBitWidth());
  auto word = [&](Value bits) {
    auto shuffle = mlir::gpu::ShuffleOp::create(b, b.resize(bits, b.getI32Type(), false), mask,
                                                gk::kWarpThreads, mlir::gpu::ShuffleMode::XOR);
    return b.resize(shuffle.getShuffleResult(), integer, false);
  };
  Value bits = b.bitcast(value, integer);
  Value result = word(bits);
  if (integer.isInteger(64)) {
    Value half = b.integer(integer, 32);
    result = b.bitOr(result, b.make<arith::ShLIOp>(word(b.make<arith::ShRUIOp>(bits, half)), half));
  }
  return b.bitcast(result, type);
}

// The gpu dialect has no such op.
Value ballot(Ir& b, Value condition) {
  Value everyone = b.integer(b.getI32Type(), -1);
  return LLVM::CallIntrinsicOp::create(b, b.getI32Type(),
                                       b.getStringAttr("llvm.nvvm.vote.ballot.sync"),
                                       ValueRange{everyone, condition})
      .getResult(0);
}

}  // namespace ingot::codegen::gpu
