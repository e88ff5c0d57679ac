/*!
 * \file image.h
 * \brief Links an object file into code that runs wherever it is mapped.
 */
#pragma once

#include <vector>

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace ingot::codegen::cpu {

struct Image {
  std::vector<uint8_t> bytes;           //!< Code and constants.
  llvm::StringMap<uint64_t> functions;  //!< The offset of each.
  uint64_t alignment = 1;               //!< It runs at any multiple of this, which divides a page.
};

/*! \brief Fails if the object needs any outside symbol, writable data or absolute address. */
llvm::Expected<Image> linkImage(llvm::StringRef object);

}  // namespace ingot::codegen::cpu
