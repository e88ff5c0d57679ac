/*!
 * \file ir.h
 * \brief A builder for the arithmetic and control flow of kernels, which folds as it goes.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace ingot::codegen {

using Values = llvm::SmallVector<mlir::Value, 4>;

/*! \brief The number of lanes of a vector, and 0 for a scalar. */
int64_t lanesOf(mlir::Value value);
/*! \brief A vector of `lanes` elements, or the element itself for 0. */
mlir::Type withLanes(mlir::Type element, int64_t lanes);
std::optional<int64_t> constantOf(mlir::Value value);

/*! \brief Integer operations are signed, and indices are `i64` unless it is told otherwise. */
class Ir : public mlir::ImplicitLocOpBuilder {
 public:
  using Value = mlir::Value;
  using Type = mlir::Type;
  using Predicate = mlir::arith::CmpIPredicate;

  /*! \brief A value, or an integer constant of the other operand's type. */
  struct Operand {
    Operand(Value value) : value(value) {}       // NOLINT(google-explicit-constructor)
    Operand(int64_t number) : number(number) {}  // NOLINT(google-explicit-constructor)
    Value value;
    int64_t number = 0;
  };

  Ir(mlir::MLIRContext* context, const gk::Target& target)
      : ImplicitLocOpBuilder(mlir::UnknownLoc::get(context), context), target_(target) {}

  const gk::Target& target() const { return target_; }

  template <typename Op, typename... Arguments>
  Value make(Arguments&&... arguments) {
    return createOrFold<Op>(std::forward<Arguments>(arguments)...);
  }

  Type indexType() const { return indexType_; }
  void setIndexType(Type type) { indexType_ = type; }
  Value index(int64_t number) { return integer(indexType_, number); }
  /*! \brief A constant of a scalar or vector type. Integers keep their low bits. */
  Value integer(Type type, int64_t number);
  Value real(Type type, double number);
  Value zero(Type type) { return make<mlir::arith::ConstantOp>(getZeroAttr(type)); }
  /*! \brief The vector 0, 1, 2 and so on. */
  Value iota(Type element, int64_t lanes);

  Value add(Value a, Operand b) { return make<mlir::arith::AddIOp>(a, like(a, b)); }
  Value sub(Value a, Operand b) { return make<mlir::arith::SubIOp>(a, like(a, b)); }
  Value mul(Value a, Operand b) { return make<mlir::arith::MulIOp>(a, like(a, b)); }
  Value min(Value a, Operand b) { return make<mlir::arith::MinSIOp>(a, like(a, b)); }
  Value max(Value a, Operand b) { return make<mlir::arith::MaxSIOp>(a, like(a, b)); }
  Value bitAnd(Value a, Operand b) { return make<mlir::arith::AndIOp>(a, like(a, b)); }
  Value bitOr(Value a, Operand b) { return make<mlir::arith::OrIOp>(a, like(a, b)); }
  /*! \brief Division of a non-negative number. A divisor of 0 counts as 1. */
  Value div(Value a, Operand b) { return make<mlir::arith::DivUIOp>(a, max(like(a, b), 1)); }
  Value rem(Value a, Operand b) { return make<mlir::arith::RemUIOp>(a, max(like(a, b), 1)); }
  Value compare(Predicate predicate, Value a, Operand b) {
    return make<mlir::arith::CmpIOp>(predicate, a, like(a, b));
  }
  Value less(Value a, Operand b) { return compare(Predicate::slt, a, b); }
  Value equal(Value a, Operand b) { return compare(Predicate::eq, a, b); }
  Value compare(mlir::arith::CmpFPredicate predicate, Value a, Value b) {
    return make<mlir::arith::CmpFOp>(predicate, a, b);
  }
  Value select(Value condition, Value a, Value b) {
    return make<mlir::arith::SelectOp>(condition, a, b);
  }
  /*! \brief Both conditions, where a null one always holds. */
  Value both(Value a, Value b) { return a && b ? bitAnd(a, b) : a ? a : b; }
  /*! \brief Truncates or extends integers to `element`. */
  Value resize(Value value, Type element, bool isSigned = true);
  Value bitcast(Value value, Type element);

  /*! \brief `value` in each of `lanes` lanes, unless it is a vector already or `lanes` is 0. */
  Value splat(Value value, int64_t lanes);
  /*! \brief Lane i is lane `pick(i)` of `a` followed by `b`. */
  Value shuffle(Value a, Value b, int64_t lanes, llvm::function_ref<int64_t(int64_t)> pick);
  Value lane(Value vector, int64_t position);
  Value fromLanes(llvm::ArrayRef<Value> lanes);
  /*! \brief Whether a condition holds in any lane. */
  Value any(Value condition);

  Values loop(Value begin, Value end, int64_t step, mlir::ValueRange initial,
              llvm::function_ref<Values(Value, mlir::ValueRange)> body);
  void loop(Value begin, Value end, int64_t step, llvm::function_ref<void(Value)> body);
  Values choose(Value condition, mlir::TypeRange types, llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise);
  /*! \brief A null condition always holds. */
  void when(Value condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);

 private:
  Value like(Value model, Operand operand) {
    return operand.value ? operand.value : integer(model.getType(), operand.number);
  }

  const gk::Target& target_;
  Type indexType_ = getI64Type();
};

}  // namespace ingot::codegen
