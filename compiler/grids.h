/*!
 * \file grids.h
 * \brief Gives each launch for a GPU its grids, or the library routine that runs it.
 */
#pragma once

#include <map>

#include "compiler/code_library.h"
#include "compiler/size_program.h"

namespace ingot {

class GridPlanner {
 public:
  GridPlanner(const gk::Target& target, mlir::ModuleOp module) : target_(target), module_(module) {}

  /*! \brief Adds a grid for each phase of the members, whose code is given. Equal ones share an
   * entry. */
  void addGrids(runtime::Launch& launch, llvm::ArrayRef<const Code*> members);

 private:
  const gk::Target& target_;
  mlir::ModuleOp module_;
  std::map<std::vector<std::tuple<std::string, int64_t, int64_t>>, std::string> entries_;
};

/*! \brief Makes a launch the call that a kernel with a `routine` describes. */
void describeLibraryCall(gk::KernelOp kernel, runtime::Launch& launch, SizeProgram& sizes);

}  // namespace ingot
