/*!
 * \file host_function.h
 * \brief Compiles one math function for the host, so that a test can call it.
 */
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "mlir/IR/Builders.h"

namespace llvm::orc {
class LLJIT;
}

namespace ingot::test {

/// Emits a function of two operands; a unary one ignores the second.
using Emitter = std::function<mlir::Value(mlir::ImplicitLocOpBuilder&, mlir::Value, mlir::Value)>;

/// The lane count that stands for plain scalars, as opposed to vectors of one lane.
inline constexpr int kScalar = 0;

/// Machine code for an emitter on float or double. It may refer to no outside symbol.
template <typename T>
class HostFunction {
 public:
  HostFunction(const Emitter& emit, int lanes);
  ~HostFunction();

  /// Applies the function to each pair. The last vector's spare lanes hold zeros.
  std::vector<T> operator()(std::vector<T> x, std::vector<T> y) const;

 private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  void (*entry_)(const T* x, const T* y, T* result);
  size_t step_;
};

}  // namespace ingot::test
