/*!
 * \file example.h
 * \brief A small graph with its inputs, to ask the interpreter about.
 */
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "compiler/reference/compare.h"
#include "compiler/reference/element.h"
#include "dialects/gk.h"

namespace ingot::test {

using Numbers = std::vector<double>;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/*! \brief A graph whose one result is that of its last op. */
class Example {
 public:
  /*!
   * \param arguments, body MLIR in which `<2xf32>` stands for `tensor<2xf32>` after a space.
   * \param inputs Each list repeats until it fills its tensor.
   */
  Example(const std::string& arguments, const std::string& body,
          const std::vector<Numbers>& inputs = {}, NamedSizes sizes = {});

  mlir::func::FuncOp graph() const { return mlir::cast<mlir::func::FuncOp>(*graph_); }
  std::vector<runtime::TensorView> inputs() const { return runtime::viewsOf(inputs_); }

  /*! \brief The elements of the result; the parts of a complex one alternate. */
  std::vector<reference::Element> elements() const;
  /*! \brief The message with which the interpreter fails, or nothing. */
  std::string failure() const;

  reference::Comparison compare(const Numbers& result) const;
  bool accepts(const Numbers& result) const { return !compare(result).mismatch; }
  /*! \brief Whether it accepts the result, and with tight bounds. */
  testing::AssertionResult gives(const Numbers& result) const;

 private:
  mlir::Value result() const;
  runtime::Tensor fill(mlir::Value like, const Numbers& numbers) const;

  mlir::OwningOpRef<mlir::Operation*> graph_;
  NamedSizes sizes_;
  std::vector<runtime::Tensor> inputs_;
};

}  // namespace ingot::test
