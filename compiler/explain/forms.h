/*!
 * \file forms.h
 * \brief A report as text, as JSON and as a page. No name can break out of any of them.
 */
#pragma once

#include "compiler/explain/report.h"

namespace ingot::explanation {

/*! \brief For a terminal: long lists are cut short, and what does not print is escaped. */
std::string toText(const Report& report);

/*! \brief The whole report, in ASCII. Bytes that are not UTF-8 become U+FFFD. */
std::string toJson(const Report& report, unsigned indent = 2);

/*! \brief One page that needs no other file. */
std::string toHtml(const Report& report);

}  // namespace ingot::explanation
