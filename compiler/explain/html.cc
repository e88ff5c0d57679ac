/*!
 * \file html.cc
 * \brief A report as a page: the files of page/, with the report's JSON inside.
 */
#include "compiler/explain/forms.h"
#include "llvm/ADT/Twine.h"

namespace ingot::explanation {
namespace {

constexpr llvm::StringLiteral kPage =
#include "page.inc"
    ;

}  // namespace

std::string toHtml(const Report& report) {
  auto [before, after] = kPage.split("@REPORT@");
  return (before + toJson(report, /*indent=*/0) + after).str();
}

}  // namespace ingot::explanation
