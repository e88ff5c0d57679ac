/*!
 * \file progress_line.h
 * \brief Shows on a terminal how far a long compile has come.
 */
#pragma once

namespace ingot::tools {

/*! \brief While it lives, keeps one line of standard error up to date, and then clears it. */
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();
};

}  // namespace ingot::tools
