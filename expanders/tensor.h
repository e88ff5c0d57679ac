/*!
 * \file tensor.h
 * \brief The values that formulas are written over, and the scope that builds their ops.
 *
 * Note [Poison]: the first mistake in a scope is reported at its location. From then on nothing is
 * built or reported, and every function gives a poisoned tensor: false, of rank 0 and float32. A
 * formula therefore needs no check between its steps, only before it indexes a shape.
 */
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "dialects/gk.h"
#include "llvm/Support/FormatVariadic.h"

namespace ingot::expanders {

using gk::Expr;
using gk::Shape;
using Axes = llvm::SmallVector<int64_t, 4>;
/*! \brief A constant that has no element type yet. Integers stay exact. */
using Number = std::variant<int64_t, uint64_t, double>;

class Scope;

/*! \brief A tensor of the graph that is being built. See Note [Poison]. */
class Tensor {
 public:
  Tensor(Scope& scope, mlir::Value value) : scope_(&scope), value_(value) {}

  explicit operator bool() const;
  Scope& scope() const { return *scope_; }
  mlir::Value value() const { return value_; }
  mlir::Type element() const;
  Shape shape() const { return value_ ? gk::shapeOf(value_) : Shape(); }
  int64_t rank() const;
  /*! \brief The extent of an axis, counted from the end if negative; 1 if there is no such axis. */
  Expr extent(int64_t axis) const;
  /*! \brief Its type for a message, such as `float32[4, n]`. */
  std::string str() const;

  /*! \brief Checks an axis, and counts it from the front. `added` axes are about to be inserted. */
  int64_t axis(int64_t axis, int64_t added = 0) const;
  /*! \brief Checks distinct axes, and sorts them. None stands for all. */
  Axes axes(llvm::ArrayRef<int64_t> axes) const;

 private:
  Scope* scope_;
  mlir::Value value_;
};

/*! \brief Where the ops of a formula go, and where its mistakes are reported. */
class Scope {
 public:
  Scope(mlir::OpBuilder& builder, mlir::Location location)
      : builder_(builder), location_(location) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  mlir::OpBuilder& builder() const { return builder_; }
  mlir::Location location() const { return location_; }
  bool failed() const { return failed_; }
  Tensor poison() { return {*this, nullptr}; }

  /*! \brief Reports a mistake, formatted as by `llvm::formatv`, unless it is not the first. */
  template <typename... Args>
  Tensor fail(const char* format, const Args&... args) {
    return report(llvm::formatv(format, args...).str());
  }

  /*! \brief Fails unless `condition` holds, and tells whether the scope is still sound. */
  template <typename... Args>
  bool require(bool condition, const char* format, const Args&... args) {
    if (!condition) fail(format, args...);
    return !failed_;
  }

  /*! \brief Demands `size <= limit`: at once if the sizes are static, and in each call if not. */
  void requireAtMost(const Expr& size, const Expr& limit, const std::string& complaint);

  /*! \brief Builds and verifies a primitive with that result. */
  template <typename Op, typename... Args>
  Tensor create(llvm::ArrayRef<Expr> shape, mlir::Type element, const Args&... args) {
    if (!requireValid(shape)) return poison();
    return verified(Op::create(builder_, location_, gk::tensorType(shape, element), args...));
  }

  /*! \brief Fails on a negative extent, or a shape past the limits. */
  bool requireValid(llvm::ArrayRef<Expr> shape);

  /*! \brief A tensor filled with a number, which must be in range if `element` is an integer. */
  Tensor fill(Number number, mlir::Type element, llvm::ArrayRef<Expr> shape = {});
  /*! \brief The value of a size expression, of rank 0. An integer `element` must hold it. */
  Tensor size(const Expr& size, mlir::Type element);
  Tensor size(const Expr& size) { return this->size(size, builder_.getI64Type()); }
  /*! \brief The int64 positions along one axis of a shape. */
  Tensor iota(llvm::ArrayRef<Expr> shape, int64_t axis);

 private:
  Tensor report(const std::string& message);
  Tensor verified(mlir::Operation* op);

  mlir::OpBuilder& builder_;
  mlir::Location location_;
  bool failed_ = false;
};

/*! \brief The results of an op: mostly one. */
struct Results : llvm::SmallVector<Tensor, 2> {
  using SmallVector::SmallVector;
  Results(const Tensor& only) : SmallVector({only}) {}  // NOLINT(google-explicit-constructor)
};

bool requireRank(const Tensor& x, int64_t rank, llvm::StringRef role);
bool requireFloat(const Tensor& x, llvm::StringRef role);
bool requireInteger(const Tensor& x, llvm::StringRef role);
bool requireSameElement(const Tensor& a, const Tensor& b);

Number highestOf(mlir::Type element);
/*! \brief The lowest value of a real type, which for floats is an infinity. */
Number lowestOf(mlir::Type element);

}  // namespace ingot::expanders
