/*!
 * \file memory_plan_test.cc
 * \brief Tensors between kernels reuse memory, but never while it is still needed.
 */
#include "compiler/memory_plan.h"

#include <gtest/gtest.h>

#include <random>

namespace ingot {
namespace {

using namespace mlir;
using runtime::BufferRef;
using Space = BufferRef::Space;

/*! \brief A graph of one input, whose kernels have no bodies: the planner does not look inside. */
class MemoryPlan : public testing::Test {
 protected:
  MemoryPlan() {
    context_.loadDialect<gk::GKDialect, func::FuncDialect>();
    graph = func::FuncOp::create(loc(), "graph", builder_.getFunctionType({bytes(64)}, {}));
    builder_.setInsertionPointToEnd(graph->addEntryBlock());
    plan.inputs.resize(1);
  }

  Value input() { return graph->getArgument(0); }

  Value kernel(ValueRange operands, int64_t size = 64) {
    return gk::KernelOp::create(builder_, loc(), TypeRange{bytes(size)}, operands).getResult(0);
  }

  void finish(ValueRange results) {
    func::ReturnOp::create(builder_, loc(), results);
    graph->setType(builder_.getFunctionType(graph->getArgumentTypes(), results.getTypes()));
  }

  /*! \brief The buffers of each kernel. */
  std::vector<std::vector<BufferRef>> place(int64_t sharedBytes = 0) {
    SizeProgram sizes(plan);
    MemoryPlanner planner(*graph, plan, sizes);
    std::vector<std::vector<BufferRef>> buffers;
    for (gk::KernelOp op : graph->getOps<gk::KernelOp>()) {
      buffers.push_back(planner.place(op, sharedBytes));
      auto next = dyn_cast<gk::KernelOp>(op->getNextNode());
      if (!next || !next.getJoined()) planner.finishLaunch();
    }
    return buffers;
  }

  int64_t capacity(uint32_t slot) {
    int64_t most = 0;
    for (runtime::SizeId id : plan.workspace[slot].bytes) {
      most = std::max(most, plan.sizeProgram[id].a);
    }
    return most;
  }

 private:
  Location loc() { return builder_.getUnknownLoc(); }
  Type bytes(int64_t size) { return gk::tensorType({size}, builder_.getI8Type()); }

  MLIRContext context_{MLIRContext::Threading::DISABLED};
  OpBuilder builder_{&context_};

 protected:
  OwningOpRef<func::FuncOp> graph;
  runtime::Plan plan;
};

TEST_F(MemoryPlan, AChainAlternatesBetweenTwoSlots) {
  Value x = input();
  for (int i = 0; i < 10; ++i) x = kernel(x);
  finish(x);
  auto buffers = place();
  EXPECT_EQ(plan.workspace.size(), 2U);
  EXPECT_EQ(buffers.front().front().space, Space::kInput);
  EXPECT_EQ(buffers.back().back().space, Space::kOutput);
}

TEST_F(MemoryPlan, AnUpdateIsStoredOverItsInput) {
  finish(kernel(input()));
  graph->setResultAttr(0, "gk.updates", Builder(*graph).getI64IntegerAttr(0));
  EXPECT_EQ(place().front().back().space, Space::kInput);
  EXPECT_TRUE(plan.workspace.empty());
}

TEST_F(MemoryPlan, TakesTheSmallestSlotThatFits) {
  Value joined = kernel({kernel(input(), 4096), kernel(input(), 128), kernel(input(), 16)});
  finish(kernel(kernel(joined, 100)));
  EXPECT_EQ(capacity(place()[4].back().index), 128);
}

TEST_F(MemoryPlan, AMemberNeverTakesWhatAnotherStillReads) {
  Value first = kernel(kernel(input()));
  Value second = kernel(input());
  second.getDefiningOp<gk::KernelOp>().setJoined(true);
  finish(kernel({first, second}));
  auto buffers = place();
  EXPECT_NE(buffers[2].back().index, buffers[1].front().index);
  EXPECT_EQ(plan.workspace.size(), 3U);
}

TEST_F(MemoryPlan, LiveTensorsNeverShare) {
  constexpr int64_t kSharedBytes = 300;
  std::mt19937 random(0);
  SmallVector<Value> values = {input()};
  auto recent = [&] { return values.rbegin()[random() % std::min<size_t>(values.size(), 8)]; };
  for (int i = 0; i < 300; ++i) {
    values.push_back(kernel({recent(), recent()}, static_cast<int64_t>(1 + random() % 1000)));
  }
  finish(values.back());

  // Plays the launches through: each operand must still be in its slot when the kernel ends.
  std::map<uint32_t, Value> contents;
  for (auto [op, buffers] : llvm::zip_equal(graph->getOps<gk::KernelOp>(), place(kSharedBytes))) {
    ASSERT_EQ(buffers.size(), 4U);
    if (buffers[2].space == Space::kWorkspace) contents[buffers[2].index] = op.getResult(0);
    contents[buffers[3].index] = Value();
    EXPECT_GE(capacity(buffers[3].index), kSharedBytes);
    SmallVector<Value> used = {op.getOperand(0), op.getOperand(1), op.getResult(0)};
    for (auto [value, buffer] : llvm::zip(used, buffers)) {
      if (buffer.space != Space::kWorkspace) continue;
      ASSERT_TRUE(contents[buffer.index] == value);
      EXPECT_GE(capacity(buffer.index), gk::byteCount(value).constantPart());
    }
  }
  EXPECT_LE(plan.workspace.size(), 10U);
}

}  // namespace
}  // namespace ingot
