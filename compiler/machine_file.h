/*!
 * \file machine_file.h
 * \brief A machine description as JSON: the numbers of a `gk::Target`, by name.
 */
#pragma once

#include <string>

#include "dialects/kernel/target.h"
#include "ingot/options.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace ingot {

/*! \brief Gives the defaults for a device, from the `cpu` or `gpu` that a file names, if any. */
using Defaults = llvm::function_ref<llvm::Expected<gk::Target>(Device, const std::string& name)>;

/*! \brief The defaults, changed by each key of the file. Errors start with the path. */
llvm::Expected<gk::Target> readMachineFile(const std::string& path, Defaults defaults);

/*! \brief Every number that a file can set, not rounded. */
std::vector<double> numbersOf(const gk::Target& target);

/*! \brief The text of a file. Without `namesCpu`, code is for whichever processor compiles it. */
std::string printMachineFile(const gk::Target& target, bool namesCpu);

}  // namespace ingot
