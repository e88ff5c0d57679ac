/*!
 * \file launch.h
 * \brief Runs one launch.
 */
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/executor.h"
#include "runtime/status.h"
#include "runtime/steering.h"

namespace ingot::runtime {

/*! \brief Runs the phases of launch `index` in order, on the sizes and buffers of a bound frame. */
Status runLaunches(Frame& frame, Stretch launches, const uint8_t* code, Executor& executor);

/*! \brief If the launches start a call, checks its sizes against those of any other ranks. */
Status compareSizes(const Frame& frame, Stretch launches);

/*! \brief The launch as messages name it, with its source ops. */
std::string describe(const Launch& launch);

/*! \brief What the value of a launch's error word means. */
Status statusOf(const Launch& launch, int32_t error);

}  // namespace ingot::runtime
