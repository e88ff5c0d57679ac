/*!
 * \file attributes.cc
 * \brief The public form of an op's attributes, to and from MLIR's.
 */
#include "compiler/api/attributes.h"

#include "llvm/ADT/StringExtras.h"

namespace ingot::detail {

using expanders::Axes;
using expanders::Option;
using Integers = std::vector<int64_t>;

expanders::Options optionsOf(expanders::Scope& scope, const expanders::Composite& composite,
                             const Attributes& attributes) {
  mlir::Builder& builder = scope.builder();
  auto convert = llvm::makeVisitor(
      [&](bool value) -> mlir::Attribute { return builder.getBoolAttr(value); },
      [&](int64_t value) -> mlir::Attribute { return builder.getI64IntegerAttr(value); },
      [&](double value) -> mlir::Attribute { return builder.getF64FloatAttr(value); },
      [&](const std::string& value) -> mlir::Attribute { return builder.getStringAttr(value); },
      [&](const Integers& value) -> mlir::Attribute { return builder.getI64ArrayAttr(value); });
  mlir::NamedAttrList list;
  for (const auto& [name, value] : attributes) {
    auto isNamed = [&](const Option& option) {
      return option.name == name || option.alias == name;
    };
    if (name.empty() || llvm::none_of(composite.options, isNamed)) {
      auto names = llvm::map_range(composite.options, std::mem_fn(&Option::name));
      scope.fail("has no attribute '{0}'; it takes {1}", name,
                 names.empty() ? "none" : llvm::join(names, ", "));
      break;
    }
    list.append(name, std::visit(convert, value));
  }
  return {scope, list.getDictionary(builder.getContext())};
}

Option declareOption(const std::string& name, const Attribute& fallback) {
  constexpr double kLowest = -std::numeric_limits<double>::infinity();
  return std::visit(
      llvm::makeVisitor(
          [&](bool value) { return Option::flag(name).byDefault(value); },
          [&](int64_t value) { return Option::integer(name).byDefault(value); },
          [&](double value) { return Option::real(name, kLowest).byDefault(value); },
          [&](const std::string& value) { return Option::text(name).byDefault(value); },
          [&](const Integers& value) {
            return Option::integers(name).byDefault(Axes(value.begin(), value.end()));
          }),
      fallback);
}

Attributes readAttributes(const expanders::Options& options, const Attributes& declared) {
  Attributes attributes = declared;
  for (auto& [name, attribute] : attributes) {
    std::visit(llvm::makeVisitor([&](bool& value) { value = options.flag(name); },
                                 [&](int64_t& value) { value = options.integer(name); },
                                 [&](double& value) { value = options.real(name); },
                                 [&](std::string& value) { value = options.text(name); },
                                 [&](Integers& value) {
                                   Axes given = options.integers(name);
                                   value.assign(given.begin(), given.end());
                                 }),
               attribute);
  }
  return attributes;
}

}  // namespace ingot::detail
