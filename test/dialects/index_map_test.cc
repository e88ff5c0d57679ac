/*!
 * \file index_map_test.cc
 * \brief Each view's index map against the coordinates that define the view.
 */
#include "dialects/index_map.h"

#include <gtest/gtest.h>

#include "mlir/Parser/Parser.h"
#include "test/dialects/evaluate.h"

namespace ingot::gk {
namespace {

using Coordinates = std::vector<int64_t>;
using test::evaluate;

class IndexMap : public testing::Test {
 protected:
  IndexMap() { context_.loadDialect<GKDialect, mlir::func::FuncDialect>(); }

  /*! \brief Parses `op`, which reads `%x`. */
  ViewOp view(const std::string& op, const Shape& from, const Shape& to) {
    std::string text;
    mlir::Type element = mlir::Float32Type::get(&context_);
    llvm::raw_string_ostream(text)
        << "func.func @view(%x: " << tensorType(from, element) << ") { %y = " << op << " : "
        << tensorType(from, element) << " -> " << tensorType(to, element) << " return }";
    graph_ = mlir::parseSourceString<mlir::ModuleOp>(text, &context_);
    if (!graph_) llvm::reportFatalUsageError("cannot parse " + llvm::Twine(text));
    return mlir::cast<ViewOp>(mlir::cast<mlir::func::FuncOp>(graph_->front()).front().front());
  }

  /*! \brief Checks each element of the result, where `source` gives its operand's coordinates. */
  void expectReads(ViewOp op, llvm::function_ref<Coordinates(const Coordinates&)> source) {
    Shape to = shapeOf(op->getResult(0));
    Expr map = op.sourceOffset(Expr::index(0, product(to)));
    for (int64_t offset = 0; offset < evaluate(product(to), point); ++offset) {
      Coordinates at(to.size());
      int64_t rest = offset;
      for (size_t axis = to.size(); axis-- > 0; rest /= evaluate(to[axis], point)) {
        at[axis] = rest % evaluate(to[axis], point);
      }
      int64_t expected = 0;
      for (auto [position, extent] : llvm::zip_equal(source(at), shapeOf(op->getOperand(0)))) {
        expected = expected * evaluate(extent, point) + position;
      }
      point.indices = {offset};
      ASSERT_EQ(evaluate(map, point), expected) << map << " at " << offset;
    }
  }

  Expr n = Expr::symbol("n");
  Expr m = Expr::symbol("m");
  test::Point point{{{"n", 5}, {"m", 3}}, {}};

 private:
  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> graph_;
};

TEST_F(IndexMap, EveryTransposition) {
  for (const Shape& from : {Shape{2, 3, 4, 6}, Shape{n, 1, 2, m}}) {
    Coordinates order = {0, 1, 2, 3};
    do {
      Shape to;
      for (int64_t axis : order) to.push_back(from[axis]);
      Shape permutation(order.begin(), order.end());
      expectReads(view("gk.transpose %x " + toString(permutation), from, to),
                  [&](const Coordinates& at) {
                    Coordinates source(at.size());
                    for (auto [axis, position] : llvm::zip(order, at)) source[axis] = position;
                    return source;
                  });
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST_F(IndexMap, Broadcast) {
  expectReads(view("gk.broadcast %x", {1, 3, 1, 2}, {n, 3, 4, 2}),
              [](const Coordinates& at) { return Coordinates{0, at[1], 0, at[3]}; });
}

TEST_F(IndexMap, BroadcastOfASizeThatMayBeOne) {
  for (int64_t size : {1, 5}) {
    point.sizes["m"] = size;
    expectReads(view("gk.broadcast %x", {2, m, 3}, {2, broadcastExtent(m, n), 3}),
                [&](const Coordinates& at) { return Coordinates{at[0], at[1] % size, at[2]}; });
  }
}

TEST_F(IndexMap, SliceInBothDirections) {
  expectReads(
      view("gk.slice %x from [n - 1, 1, 6] by [-1, 2, -3]", {n, 6, 7}, {n, 3, 3}),
      [](const Coordinates& at) { return Coordinates{4 - at[0], 1 + 2 * at[1], 6 - 3 * at[2]}; });
}

TEST_F(IndexMap, Window) {
  expectReads(
      view("gk.window %x axis 1 step 2 dilation 3", {m, 11, 2}, {m, 3, 3, 2}),
      [](const Coordinates& at) { return Coordinates{at[0], 2 * at[1] + 3 * at[2], at[3]}; });
}

TEST_F(IndexMap, LoopsOverTheAxesNeedNoDivision) {
  Expr row = Expr::index(0, m);
  Expr column = Expr::index(1, n);
  EXPECT_EQ(view("gk.transpose %x [1, 0]", {n, m}, {m, n}).sourceOffset(row * n + column),
            column * m + row);
  EXPECT_EQ(view("gk.broadcast %x", {1, n}, {m, n}).sourceOffset(row * n + column), column);
}

TEST_F(IndexMap, CoordinatesGiveTheirOffsetBack) {
  for (const Shape& shape : {Shape{2, 3, 4}, Shape{1, n, 1, m}, Shape{n, 4, m}}) {
    Expr offset = Expr::index(0, product(shape));
    EXPECT_EQ(linearize(delinearize(offset, shape), shape), offset) << toString(shape);
  }
}

}  // namespace
}  // namespace ingot::gk
