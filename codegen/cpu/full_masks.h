/*!
 * \file full_masks.h
 * \brief Keeps masked loads and stores quick on a processor that has none.
 */
#pragma once

#include "llvm/IR/Function.h"

namespace ingot::codegen::cpu {

/*!
 * \brief Makes each masked load or store a plain one whenever all its lanes take part, as they do
 * inside a padded or concatenated tensor. LLVM alone tests and moves the lanes one by one.
 */
void bypassFullMasks(llvm::Function& function);

}  // namespace ingot::codegen::cpu
