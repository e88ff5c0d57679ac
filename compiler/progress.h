/*!
 * \file progress.h
 * \brief Tells a listener how far the long steps of a compile have come.
 */
#pragma once

#include <cstddef>
#include <string_view>

namespace ingot {

/*! \brief It is called by one thread at a time. */
using ProgressListener = void (*)(std::string_view step, size_t done, size_t total);

/*! \brief There is one listener for the process, and at first none. */
void listenToProgress(ProgressListener listener);
void reportProgress(std::string_view step, size_t done, size_t total);

}  // namespace ingot
