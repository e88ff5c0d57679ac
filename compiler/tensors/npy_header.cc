/*!
 * \file npy_header.cc
 * \brief Parses and prints the small part of Python's syntax that `.npy` headers use.
 */
#include "compiler/tensors/npy_header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>

namespace ingot {
namespace {

using runtime::DType;
using runtime::failure;
using runtime::Status;

/*! \brief NumPy's code for each DType, in order. */
constexpr std::array<std::string_view, runtime::kDTypes.size()> kTypeCodes = {
    "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "V2", "f4", "f8", "c8", "c16"};

Status malformed(const auto&... parts) { return failure("malformed .npy header: ", parts...); }

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  runtime::Result<NpyHeader> parse() {
    if (!accept("{")) return malformed("expected '{'");
    std::set<std::string_view> keys;
    while (!accept("}")) {
      std::optional<std::string_view> key = parseString();
      if (!key || !accept(":")) return malformed("expected a quoted key and ':'");
      if (Status status = parseValue(*key); !status.ok()) return status;
      keys.insert(*key);
      if (!accept(",") && !rest_.starts_with('}')) return malformed("expected ',' or '}'");
    }
    skipSpace();
    if (!rest_.empty()) return malformed("text follows the closing '}'");
    for (const char* key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key)) return malformed("'", key, "' is missing");
    }
    return header_;
  }

 private:
  void skipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string_view> parseString() {
    for (std::string_view quote : {"'", "\""}) {
      if (!accept(quote)) continue;
      std::string_view text = rest_.substr(0, rest_.find(quote));
      rest_.remove_prefix(text.size());
      bool printable = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
      return printable && accept(quote) ? std::optional(text) : std::nullopt;
    }
    return std::nullopt;
  }

  Status parseValue(std::string_view key) {
    if (key == "descr") return parseType();
    if (key == "shape") return parseShape();
    if (key != "fortran_order") return malformed("unknown key '", key, "'");
    header_.fortranOrder = accept("True");
    if (header_.fortranOrder || accept("False")) return {};
    return malformed("'fortran_order' is neither True nor False");
  }

  Status parseType() {
    if (accept("[")) return failure("structured element types are not supported");
    std::optional<std::string_view> descr = parseString();
    if (!descr) return malformed("'descr' is not a string");
    header_.bigEndian = descr->starts_with('>');
    std::string_view code = descr->substr(descr->find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* found = std::ranges::find(kTypeCodes, code);
    if (found == kTypeCodes.end()) return failure("element type '", *descr, "' is not supported");
    header_.dtype = static_cast<DType>(found - kTypeCodes.begin());
    return {};
  }

  Status parseShape() {
    if (!accept("(")) return malformed("'shape' is not a tuple");
    header_.shape.clear();
    while (!accept(")")) {
      int64_t extent = 0;
      auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc()) return malformed("an extent is not a 64-bit integer");
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 marked long integers.
      header_.shape.push_back(extent);
      if (!accept(",") && !rest_.starts_with(')')) return malformed("expected ',' or ')'");
    }
    return {};
  }

  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace

runtime::Result<NpyHeader> parseNpyHeader(std::string_view text) {
  return HeaderParser(text).parse();
}

std::string formatNpyHeader(const runtime::TensorView& tensor) {
  std::string text = "{'descr': '";
  text += runtime::bytesOf(tensor.dtype) == 1 ? '|' : '<';
  text += kTypeCodes[static_cast<size_t>(tensor.dtype)];
  text += "', 'fortran_order': False, 'shape': (";
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    text += (axis == 0 ? "" : ", ") + std::to_string(tensor.shape[axis]);
  }
  return text + (tensor.shape.size() == 1 ? ",), }" : "), }");
}

}  // namespace ingot
