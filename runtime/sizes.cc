/*!
 * \file sizes.cc
 * \brief Binds symbols, runs the size program, and compares tensors with their specs.
 */
#include "runtime/sizes.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace ingot::runtime {
namespace {

constexpr int64_t kUnbound = -1;

/*! \brief A spec's shape before its sizes are known: `[batch, 4, ?]`. */
std::string formatSpec(const Plan& plan, const TensorSpec& spec) {
  std::string text = "[";
  for (SizeId id : spec.shape) {
    if (text.size() > 1) text += ", ";
    const SizeOp& op = plan.sizeProgram[id];
    if (op.kind == SizeOp::Kind::kConstant) {
      text += std::to_string(op.a);
    } else if (std::optional<Multiple> multiple = Multiple::of(plan, id)) {
      if (multiple->factor != 1) text += std::to_string(multiple->factor) + " * ";
      text += plan.symbols[multiple->symbol];
    } else {
      text += "?";
    }
  }
  return text + "]";
}

const TensorSpec& firstInputWith(const Plan& plan, int64_t symbol) {
  return *std::ranges::find_if(plan.inputs, [&](const TensorSpec& input) {
    return std::ranges::any_of(input.shape, [&](SizeId id) {
      std::optional<Multiple> multiple = Multiple::of(plan, id);
      return multiple && multiple->symbol == symbol;
    });
  });
}

Status checkType(std::string_view role, const TensorSpec& spec, const TensorView& given) {
  if (given.dtype == spec.dtype) return {};
  return failure(role, " '", spec.name, "' has type ", nameOf(given.dtype), ", expected ",
                 nameOf(spec.dtype));
}

Status bindInput(const Plan& plan, const TensorSpec& spec, const TensorView& given,
                 std::vector<int64_t>& symbols) {
  if (Status status = checkType("input", spec, given); !status.ok()) return status;
  if (Result<int64_t> bytes = countBytes(given.dtype, given.shape); !bytes.ok()) {
    return failure("input '", spec.name, "': ", bytes.message());
  }
  auto wrongShape = [&] {
    return failure("input '", spec.name, "' has shape ", formatShape(given.shape), ", expected ",
                   formatSpec(plan, spec));
  };
  if (given.shape.size() != spec.shape.size()) return wrongShape();
  for (size_t axis = 0; axis < spec.shape.size(); ++axis) {
    const SizeOp& op = plan.sizeProgram[spec.shape[axis]];
    int64_t extent = given.shape[axis];
    if (op.kind == SizeOp::Kind::kConstant && extent != op.a) return wrongShape();
    std::optional<Multiple> multiple = Multiple::of(plan, spec.shape[axis]);
    if (!multiple) continue;
    auto [symbol, factor] = *multiple;
    if (factor != 1) {
      if (extent % factor != 0) return wrongShape();
      extent /= factor;
    }
    int64_t& value = symbols[symbol];
    if (value != kUnbound && value != extent) {
      return failure("size '", plan.symbols[symbol], "' is ", value, " in input '",
                     firstInputWith(plan, symbol).name, "' but ", extent, " in input '", spec.name,
                     "'");
    }
    value = extent;
  }
  return {};
}

std::optional<int64_t> add(int64_t a, int64_t b) {
  int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::nullopt : std::optional(sum);
}

std::optional<int64_t> multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

std::optional<int64_t> floorDivide(int64_t a, int64_t b) {
  if (b == 0 || b == -1) return multiply(a, b);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

int64_t floorRemainder(int64_t a, int64_t b) {
  if (b == 0 || b == -1) return 0;
  int64_t remainder = a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/*! \brief The value of one instruction, or nothing on overflow. */
std::optional<int64_t> evaluate(const SizeOp& op, std::span<const int64_t> symbols,
                                std::span<const int64_t> sizes, int64_t spareRows,
                                std::span<const int64_t> measured) {
  switch (op.kind) {
    case SizeOp::Kind::kConstant:
      return op.a;
    case SizeOp::Kind::kSymbol:
      return symbols[op.a];
    case SizeOp::Kind::kSpare:
      return spareRows;
    case SizeOp::Kind::kMeasured:
      return op.a < std::ssize(measured) ? measured[op.a] : 0;
    case SizeOp::Kind::kAdd:
      return add(sizes[op.a], sizes[op.b]);
    case SizeOp::Kind::kMul:
      return multiply(sizes[op.a], sizes[op.b]);
    case SizeOp::Kind::kFloorDiv:
      return floorDivide(sizes[op.a], sizes[op.b]);
    case SizeOp::Kind::kMod:
      return floorRemainder(sizes[op.a], sizes[op.b]);
    case SizeOp::Kind::kMin:
      return std::min(sizes[op.a], sizes[op.b]);
    case SizeOp::Kind::kMax:
      return std::max(sizes[op.a], sizes[op.b]);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Multiple> Multiple::of(const Plan& plan, SizeId extent) {
  const SizeOp& op = plan.sizeProgram[extent];
  if (op.kind == SizeOp::Kind::kSymbol) return Multiple{op.a};
  if (op.kind != SizeOp::Kind::kMul) return std::nullopt;
  const SizeOp& factor = plan.sizeProgram[op.a];
  const SizeOp& symbol = plan.sizeProgram[op.b];
  if (factor.kind != SizeOp::Kind::kConstant || factor.a <= 0 ||
      symbol.kind != SizeOp::Kind::kSymbol) {
    return std::nullopt;
  }
  return Multiple{symbol.a, factor.a};
}

Status bindSymbols(const Plan& plan, std::span<const TensorView> inputs,
                   std::vector<int64_t>& symbols) {
  if (inputs.size() != plan.inputs.size()) {
    return failure("got ", inputs.size(), " inputs, expected ", plan.inputs.size());
  }
  symbols.assign(plan.symbols.size(), kUnbound);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (Status bound = bindInput(plan, plan.inputs[i], inputs[i], symbols); !bound.ok()) {
      return bound;
    }
  }
  return {};
}

Result<std::vector<int64_t>> evaluateSizes(const Plan& plan, std::span<const int64_t> symbols) {
  std::vector<int64_t> sizes;
  if (Status status = evaluateSizes(plan, symbols, sizes); !status.ok()) return status;
  return sizes;
}

Status evaluateSizes(const Plan& plan, std::span<const int64_t> symbols,
                     std::vector<int64_t>& sizes, int64_t spareRows,
                     std::span<const int64_t> measured) {
  if (symbols.size() != plan.symbols.size()) {
    return failure("got ", symbols.size(), " named sizes, expected ", plan.symbols.size());
  }
  sizes.clear();
  sizes.reserve(plan.sizeProgram.size());
  for (const SizeOp& op : plan.sizeProgram) {
    std::optional<int64_t> value = evaluate(op, symbols, sizes, spareRows, measured);
    auto id = static_cast<SizeId>(sizes.size());
    if (!value) return failure("a size overflows 64 bits", formatOrigins(plan, {&id, 1}, symbols));
    sizes.push_back(*value);
  }
  for (const Requirement& requirement : plan.requirements) {
    if (requirement.measured != measured.size()) continue;
    int64_t left = sizes[requirement.left];
    int64_t right = sizes[requirement.right];
    bool equality = requirement.kind == Requirement::Kind::kEqual;
    if (equality ? left == right : left <= right) continue;
    return failure(requirement.message, ": ", left, equality ? " differs from " : " exceeds ",
                   right,
                   formatOrigins(plan, std::array{requirement.left, requirement.right}, symbols));
  }
  return {};
}

bool measuresOutputs(const Plan& plan) {
  if (plan.measured.empty()) return false;
  std::vector<bool> isMeasured;
  for (const SizeOp& op : plan.sizeProgram) {
    bool isBinary = op.kind >= SizeOp::Kind::kAdd && op.kind <= SizeOp::Kind::kMax;
    isMeasured.push_back(isBinary ? isMeasured[op.a] || isMeasured[op.b]
                                  : op.kind == SizeOp::Kind::kMeasured);
  }
  return std::ranges::any_of(plan.outputs, [&](const TensorSpec& output) {
    return std::ranges::any_of(output.shape, [&](SizeId id) -> bool { return isMeasured[id]; });
  });
}

std::string formatOrigins(const Plan& plan, std::span<const SizeId> ids,
                          std::span<const int64_t> symbols) {
  std::vector<bool> isUsed(plan.sizeProgram.size());
  std::vector<bool> isNamed(symbols.size());
  for (SizeId id : ids) isUsed[id] = true;
  for (size_t id = isUsed.size(); id-- > 0;) {
    const SizeOp& op = plan.sizeProgram[id];
    if (!isUsed[id] || op.kind == SizeOp::Kind::kConstant || op.kind >= SizeOp::Kind::kSpare)
      continue;
    if (op.kind == SizeOp::Kind::kSymbol) {
      isNamed[op.a] = true;
    } else {
      isUsed[op.a] = isUsed[op.b] = true;
    }
  }
  std::string text;
  for (int64_t i = 0; i < std::ssize(symbols); ++i) {
    if (!isNamed[i]) continue;
    text += (text.empty() ? " (with " : ", ") + plan.symbols[i] + " = " +
            std::to_string(symbols[i]) + " from input '" + firstInputWith(plan, i).name + "'";
  }
  return text.empty() ? text : text + ")";
}

Shape shapeOf(const TensorSpec& spec, std::span<const int64_t> sizes) {
  Shape shape;
  shape.reserve(spec.shape.size());
  for (SizeId id : spec.shape) shape.push_back(sizes[id]);
  return shape;
}

Status checkTensor(std::string_view role, const TensorSpec& spec, const TensorView& given,
                   std::span<const int64_t> sizes) {
  if (Status status = checkType(role, spec, given); !status.ok()) return status;
  if (!fits(spec, given, sizes)) {
    return failure(role, " '", spec.name, "' has shape ", formatShape(given.shape), ", expected ",
                   formatShape(shapeOf(spec, sizes)));
  }
  return {};
}

}  // namespace ingot::runtime
