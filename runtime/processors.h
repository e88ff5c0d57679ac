/*!
 * \file processors.h
 * \brief How many threads this process can keep busy.
 */
#pragma once

#include <optional>
#include <string>

namespace ingot::runtime {

/*! \brief The processors that the calling thread may run on, or fewer under a CPU limit or
 * `mpirun`. */
int availableProcessors();

/*!
 * \brief The tightest CPU quota of a process's control groups, in processors, rounded up.
 * \param process Its folder under `/proc`.
 */
std::optional<int> findCpuLimit(const std::string& process);

}  // namespace ingot::runtime
