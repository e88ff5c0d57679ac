/*!
 * \file composite.h
 * \brief The declaration of a composite: the one source of its checks and of its documentation.
 */
#pragma once

#include <functional>
#include <vector>

#include "expanders/formula.h"

namespace ingot::expanders {

/*! \brief The element types that an input takes. */
enum class Elements : uint8_t { kFloats, kIntegers, kReals, kComplex, kNumbers, kAny };

bool contains(Elements elements, mlir::Type element);
/*! \brief Such as `floats or integers`. */
llvm::StringRef nameOf(Elements elements);

/*!
 * \brief An input, and what is demanded of it before the formula runs.
 *
 * The formula gets every input of `kFloats` in one working type, which is at least float32.
 */
struct Input {
  llvm::StringRef name;
  Elements elements = Elements::kFloats;
  llvm::StringRef typeOf;   //!< The input whose element type it must have, if any.
  llvm::StringRef shapeOf;  //!< The input whose shape it must have, if any.
  bool broadcasts = false;  //!< It must broadcast with the other inputs that say so.
  bool isScalar = false;    //!< It must hold one element, and reaches the formula with rank 0.
  bool updated = false;     //!< It is overwritten.
  bool keepsType = false;   //!< It is not brought to the working type.
  bool optional = false;    //!< Only for the last input: it may be left out.
  bool variadic = false;    //!< Only for the last input: it may be repeated.
};

/*! \brief Inputs of one element type that broadcast with each other. */
std::vector<Input> operands(std::initializer_list<llvm::StringRef> names,
                            Elements elements = Elements::kFloats);
/*! \brief An input of floats with the type and shape of another. */
inline Input like(llvm::StringRef name, llvm::StringRef model) {
  return {.name = name, .typeOf = model, .shapeOf = model};
}

/*! \brief An output. One with the name of an updated input is that input's new value. */
struct Output {
  llvm::StringRef name;
  llvm::StringRef typeOf;  //!< The input whose element type it is cast to, if any.
};

/*! \brief An attribute. The formula sees it checked, under its own name, or else its default. */
struct Option {
  enum class Kind : uint8_t { kFlag, kInteger, kIntegers, kReal, kText };
  using Value = std::variant<std::monostate, bool, int64_t, Axes, double, llvm::StringRef>;

  llvm::StringRef name;
  Kind kind;
  Value fallback;
  /*! \brief The texts allowed, in any case. A number picks one, as MindSpore's enums do. */
  std::vector<llvm::StringRef> choices;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  llvm::StringRef alias;
  /*! \brief Whether it must be given. Never so if it has a default. */
  bool mandatory = false;
  /*! \brief Whether MindSpore's expander declines a request without it, default or not. */
  bool requiredByExpander = false;
  /*! \brief Its position among the operands, where JSON may give it as a constant there. */
  std::optional<unsigned> operand;

  static Option flag(llvm::StringRef name) { return {name, Kind::kFlag}; }
  static Option integer(llvm::StringRef name) { return {name, Kind::kInteger}; }
  static Option integers(llvm::StringRef name) { return {name, Kind::kIntegers}; }
  static Option real(llvm::StringRef name, double lowest,
                     double highest = std::numeric_limits<double>::infinity()) {
    return {.name = name, .kind = Kind::kReal, .lowest = lowest, .highest = highest};
  }
  static Option text(llvm::StringRef name, std::vector<llvm::StringRef> choices = {}) {
    return {.name = name, .kind = Kind::kText, .choices = std::move(choices)};
  }

  Option byDefault(Value value) const { return with(&Option::fallback, std::move(value)); }
  Option needed() const { return with(&Option::mandatory, true); }
  Option starred() const { return with(&Option::requiredByExpander, true); }
  Option orNamed(llvm::StringRef other) const { return with(&Option::alias, other); }
  Option orOperand(unsigned position) const { return with(&Option::operand, position); }

 private:
  template <typename Field, typename T>
  Option with(Field Option::* field, T value) const {
    Option changed = *this;
    changed.*field = std::move(value);
    return changed;
  }
};

/*! \brief The `format` attribute of an op with a channel axis. */
Option channelFormat();

/*! \brief The tensor formats for which MindSpore's expand request is answered. */
enum class Formats : uint8_t {
  kAny,
  kSame,      //!< Any, but equal on all inputs.
  kDefault,   //!< Only `DefaultFormat`.
  kChannels,  //!< `DefaultFormat`, `NCHW` or `NHWC`. The last two override the `format` attribute.
};

struct Composite {
  llvm::StringRef name;
  std::vector<llvm::StringRef> aliases;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Option> options;
  Formats formats = Formats::kAny;
  /*! \brief What it computes, in one line. */
  llvm::StringRef summary;
  /*! \brief Gives the outputs that are not updated inputs, and then the new value of each such. */
  std::function<Results(const Call&)> formula;
  /*! \brief If not empty, the flag without which nothing is updated. */
  llvm::StringRef updatedIf;
  /*! \brief The title of its family, which the registry fills in. */
  llvm::StringRef family;

  size_t minInputs() const { return inputs.size() - (inputs.back().optional ? 1 : 0); }
  size_t maxInputs() const { return inputs.back().variadic ? kAnyNumber : inputs.size(); }
  /*! \brief The positions of the inputs that a call with these attributes overwrites. */
  llvm::SmallVector<unsigned, 3> updatedInputs(const Options& given) const;
  /*! \brief Whether `formats` admits inputs of these formats. An empty one is `DefaultFormat`. */
  bool acceptsFormats(llvm::ArrayRef<llvm::StringRef> given) const;

  static constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();
};

/*! \brief Fails unless an op that takes from `least` to `most` operands can take `count`. */
bool requireOperandCount(Scope& scope, size_t count, size_t least, size_t most);

}  // namespace ingot::expanders
