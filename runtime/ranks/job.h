/*!
 * \file job.h
 * \brief What `mpirun` tells the processes that it starts. It needs no MPI.
 */
#pragma once

#include <cstdlib>

namespace ingot::runtime {

struct Job {
  bool isLaunched = false;
  int rank = 0;
  int localRank = 0;  //!< Among the ranks on this machine.
  int localRanks = 1;
};

inline Job findJob() {
  auto number = [](const char* name, int otherwise) {
    const char* text = std::getenv(name);
    return text ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
  };
  return {number("OMPI_COMM_WORLD_SIZE", 0) > 0, number("OMPI_COMM_WORLD_RANK", 0),
          number("OMPI_COMM_WORLD_LOCAL_RANK", 0), number("OMPI_COMM_WORLD_LOCAL_SIZE", 1)};
}

}  // namespace ingot::runtime
