/*!
 * \file requests.h
 * \brief Answers MindSpore's three graph-kernel requests. See docs/mindspore.md.
 *
 * Each function reads the request from a file and gives the text of the reply. Errors start with
 * the path of the file that is at fault.
 */
#pragma once

#include <string>

#include "ingot/options.h"
#include "llvm/Support/Error.h"

namespace ingot::requests {

struct Expansion {
  std::string reply;   //!< Empty if the op is declined.
  std::string reason;  //!< Why it is.
};

llvm::Expected<Expansion> expand(const std::string& path);

/*! \brief `flagsPath` may be empty. `options` decide the machine if they name one. */
llvm::Expected<std::string> split(const std::string& path, const std::string& flagsPath,
                                  const CompileOptions& options);

llvm::Expected<std::string> estimate(const std::string& path, const CompileOptions& options);

}  // namespace ingot::requests
