/*!
 * \file expr_parser.cc
 * \brief The textual form of a list of size expressions.
 */
#include "dialects/expr_parser.h"

namespace ingot::gk {
namespace {

using namespace mlir;
using Kind = AtomData::Kind;

constexpr int kMaxNesting = 64;

ParseResult parseSum(AsmParser& parser, Expr& sum, int depth);

ParseResult parseFactor(AsmParser& parser, Expr& factor, int depth) {
  SMLoc place = parser.getCurrentLocation();
  if (depth > kMaxNesting) return parser.emitError(place, "size expression is nested too deeply");
  int64_t number = 0;
  if (OptionalParseResult parsed = parser.parseOptionalInteger(number); parsed.has_value()) {
    factor = number;
    return *parsed;
  }
  if (succeeded(parser.parseOptionalLParen())) {
    return failure(parseSum(parser, factor, depth + 1) || parser.parseRParen());
  }
  std::string name;
  if (parser.parseKeywordOrString(&name)) return failure();
  if (failed(parser.parseOptionalLParen())) {
    factor = Expr::symbol(name);
    return success();
  }
  Expr a;
  Expr b;
  if (parseSum(parser, a, depth + 1) || parser.parseComma() || parseSum(parser, b, depth + 1) ||
      parser.parseRParen()) {
    return failure();
  }
  for (Kind kind : {Kind::kFloorDiv, Kind::kMod, Kind::kMin, Kind::kMax, Kind::kBroadcast}) {
    if (nameOf(kind) != name) continue;
    factor = apply(kind, a, b);
    return success();
  }
  return parser.emitError(place, "unknown size function '") << name << "'";
}

ParseResult parseSum(AsmParser& parser, Expr& sum, int depth) {
  sum = 0;
  bool negative = succeeded(parser.parseOptionalMinus());
  do {
    Expr term = negative ? -1 : 1;
    do {
      Expr factor;
      if (parseFactor(parser, factor, depth)) return failure();
      term = term * factor;
    } while (succeeded(parser.parseOptionalStar()));
    sum = sum + term;
    negative = succeeded(parser.parseOptionalMinus());
  } while (negative || succeeded(parser.parseOptionalPlus()));
  return success();
}

}  // namespace

ParseResult parseSizes(AsmParser& parser, SizesAttr& sizes) {
  Shape values;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     [&] { return parseSum(parser, values.emplace_back(), 0); })) {
    return failure();
  }
  sizes = SizesAttr::get(parser.getContext(), values);
  return success();
}

void printSizes(AsmPrinter& printer, Operation*, SizesAttr sizes) {
  printer << toString(sizes.getValues());
}

}  // namespace ingot::gk
