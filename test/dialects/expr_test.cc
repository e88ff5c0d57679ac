/*!
 * \file expr_test.cc
 * \brief Expressions keep their values when simplified, and reach the forms that loops rely on.
 */
#include "dialects/expr.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "test/dialects/evaluate.h"

namespace ingot::gk {
namespace {

using test::evaluate;
using test::Point;

/*! \brief An expression, and its meaning as plain arithmetic that no simplifier has seen. */
struct Formula {
  Expr expr;
  std::function<int64_t(const Point&)> value;
};

/*! \brief Makes formulas over the sizes n and m, and the indices i0 < 6, i1 < n and i2 < 2 * m. */
class Formulas {
 public:
  explicit Formulas(unsigned seed) : random_(seed) {}

  Point point() {
    int64_t n = between(1, 5);
    int64_t m = between(1, 4);
    return {{{"n", n}, {"m", m}, {"z", between(0, 2)}},
            {between(0, 5), between(0, n - 1), between(0, 2 * m - 1)}};
  }

  Formula any(int depth) {
    if (depth == 0) return leaf();
    Formula a = any(depth - 1);
    switch (between(0, 8)) {
      case 0:
      case 1:
        return join(a, any(depth - 1), operator+, std::plus());
      case 2:
        return join(a, any(depth - 1), operator-, std::minus());
      case 3:
      case 4:
        return join(join(a, positive(), operator*, std::multiplies()), leaf(), operator+,
                    std::plus());
      case 5:
        return join(a, positive(), floorDiv, test::floorQuotient);
      case 6:
        return join(a, positive(), mod, test::floorRemainder);
      case 7:
        return join(a, leaf(), min, [](int64_t x, int64_t y) { return std::min(x, y); });
      default:
        return join(a, leaf(), max, [](int64_t x, int64_t y) { return std::max(x, y); });
    }
  }

  Formula positive() {
    Expr n = Expr::symbol("n");
    Expr m = Expr::symbol("m");
    return pick({2, 3, 4, 6, 12, n, m, 2 * m, n * m, n + 1, 2 * n - 1, Expr::symbol("z") + 1});
  }

 private:
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % static_cast<uint64_t>(high - low + 1));
  }

  Formula pick(const std::vector<Expr>& choices) {
    Expr expr = choices[between(0, std::ssize(choices) - 1)];
    return {expr, [=](const Point& point) { return evaluate(expr, point); }};
  }

  Formula leaf() {
    Expr n = Expr::symbol("n");
    return pick({between(-7, 7), n, Expr::symbol("z"), Expr::index(0, 6), Expr::index(1, n),
                 Expr::index(2, 2 * Expr::symbol("m"))});
  }

  static Formula join(const Formula& a, const Formula& b, Expr (*build)(const Expr&, const Expr&),
                      const std::function<int64_t(int64_t, int64_t)>& compute) {
    return {build(a.expr, b.expr),
            [=](const Point& point) { return compute(a.value(point), b.value(point)); }};
  }

  std::mt19937 random_;
};

constexpr unsigned kSeeds = 4000;
constexpr int kPoints = 12;

TEST(ExprProperty, SimplifyingKeepsTheValue) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Formulas formulas(seed);
    Formula formula = formulas.any(1 + static_cast<int>(seed % 4));
    for (int i = 0; i < kPoints; ++i) {
      Point point = formulas.point();
      ASSERT_EQ(evaluate(formula.expr, point), formula.value(point))
          << "seed " << seed << ": " << formula.expr.str();
    }
  }
}

TEST(ExprProperty, WhatIsProvedHolds) {
  unsigned proofs = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Formulas formulas(seed);
    Formula formula = formulas.any(1 + static_cast<int>(seed % 3));
    Formula extent = formulas.positive();
    if (!isNonNegative(formula.expr)) continue;
    ++proofs;
    bool within = isWithin(formula.expr, extent.expr);
    for (int i = 0; i < kPoints; ++i) {
      Point point = formulas.point();
      ASSERT_GE(formula.value(point), 0) << formula.expr.str();
      ASSERT_TRUE(!within || formula.value(point) < extent.value(point)) << formula.expr.str();
    }
  }
  EXPECT_GT(proofs, kSeeds / 4);
}

TEST(ExprProperty, RecombiningKeepsTheValue) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Formulas formulas(seed);
    Expr x = formulas.any(2).expr;
    Expr divisor = formulas.positive().expr;
    // With another stride than the divisor, the two parts only look as if they fit together.
    Expr stride = seed % 2 == 0 ? divisor : formulas.positive().expr;
    Expr parts = (floorDiv(x, divisor) * stride + mod(x, divisor)) * formulas.positive().expr +
                 formulas.any(1).expr;
    Expr whole = recombine(parts);
    for (int i = 0; i < kPoints; ++i) {
      Point point = formulas.point();
      ASSERT_EQ(evaluate(whole, point), evaluate(parts, point)) << parts.str();
    }
  }
}

class ExprForm : public testing::Test {
 protected:
  Expr n = Expr::symbol("n");
  Expr m = Expr::symbol("m");
  Expr row = Expr::index(0, m);
  Expr column = Expr::index(1, n);
};

TEST_F(ExprForm, IsCanonical) {
  EXPECT_EQ((n + 1) * (m - 1), m * n + m - n - 1);
  EXPECT_EQ(hash_value(n * m + 2), hash_value(2 + m * n));
  EXPECT_EQ((n - n).asConstant(), 0);
  EXPECT_EQ(min(n, m), min(m, n));
  EXPECT_EQ(Expr::index(0, 1), 0);
  EXPECT_EQ((2 * n * m - n - 3).str(), "2 * m * n - n - 3");
}

TEST_F(ExprForm, TakesAnOffsetApart) {
  EXPECT_EQ(floorDiv(row * n + column, n), row);
  EXPECT_EQ(mod(row * n + column, n), column);
  Expr padded = Expr::index(1, n + 2);
  EXPECT_EQ(floorDiv(row * (n + 2) + padded, n + 2), row);
  EXPECT_EQ(floorDiv(row * 4 + Expr::index(1, 4), 12), floorDiv(row, 3));
}

TEST_F(ExprForm, MergesNestedDivisions) {
  EXPECT_EQ(floorDiv(floorDiv(row, 2), 3), floorDiv(row, 6));
  EXPECT_EQ(mod(mod(row, 6), 3), mod(row, 3));
  EXPECT_EQ(recombine(floorDiv(row, n) * n + mod(row, n)), row);
}

TEST_F(ExprForm, RoundsDown) {
  EXPECT_EQ(floorDiv(-7, 2), -4);
  EXPECT_EQ(mod(-7, 2), 1);
  EXPECT_EQ(ceilDiv(7, 2), 4);
  EXPECT_EQ(floorDiv(n, 0), 0);
}

TEST_F(ExprForm, DividesPolynomials) {
  EXPECT_EQ(exactDiv(n * n - 1, n + 1), n - 1);
  EXPECT_FALSE(exactDiv(n * m + 1, n));
  EXPECT_FALSE(exactDiv(n, 0));
}

TEST_F(ExprForm, AllowsForSizesOfZero) {
  EXPECT_FALSE(isNonNegative(n - 1));
  EXPECT_EQ(min(n, 1).assuming(0), 0);
  EXPECT_EQ(max(n, 0), n);
  EXPECT_EQ(broadcastExtent(n, m).assuming(0), 0);
}

TEST_F(ExprForm, DropsOnlyNeedlessClamps) {
  EXPECT_EQ(clamp(n - 1 - column, n), n - 1 - column);
  EXPECT_NE(clamp(column + 1, n), column + 1);
  EXPECT_NE(clamp(column - 1, n), column - 1);
}

TEST_F(ExprForm, BroadcastsEachExtentOnce) {
  EXPECT_EQ(broadcastExtent(1, n), n);
  EXPECT_EQ(broadcastExtent(n, 4), 4);
  EXPECT_EQ(broadcastExtent(broadcastExtent(n, m), n), broadcastExtent(m, n));
}

}  // namespace
}  // namespace ingot::gk
