/*!
 * \file processors.cc
 * \brief Reads the affinity, and the CPU quotas of control groups of both versions.
 */
#include "runtime/processors.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <fstream>
#include <sstream>
#include <thread>

#include "runtime/ranks/job.h"

namespace ingot::runtime {
namespace {

bool listsCpu(const std::string& commaSeparated) {
  return ("," + commaSeparated + ",").find(",cpu,") != std::string::npos;
}

/*! \brief The kernel writes a blank or a backslash in a path as three octal digits. */
std::string unescaped(std::string path) {
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos; ++at)
    path.replace(at, 4, 1,
                 static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  return path;
}

/*! \brief The path in the line `ID:CONTROLLERS:PATH`. Version 2 lists no controllers. */
std::optional<std::string> groupOf(const std::string& process, bool isVersion2) {
  std::ifstream groups(process + "/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (isVersion2 ? controllers.empty() : listsCpu(controllers)) return path;
  }
  return std::nullopt;
}

/*! \brief A group without a quota says `max` or -1. */
int limitIn(const std::string& folder, bool isVersion2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (isVersion2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    if (quota > 0) std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

std::optional<int> findCpuLimit(const std::string& process) {
  int limit = INT_MAX;
  std::ifstream mounts(process + "/mountinfo");
  // A line is `ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS`.
  for (std::string line; std::getline(mounts, line);) {
    size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped, root, mountPoint, type, options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> root >> mountPoint;
    std::istringstream(line.substr(dash + 3)) >> type >> skipped >> options;
    bool isVersion2 = type == "cgroup2";
    if (!isVersion2 && !listsCpu(options)) continue;
    std::optional<std::string> group = groupOf(process, isVersion2);
    root = root == "/" ? "" : unescaped(root);
    if (!group || !(*group + "/").starts_with(root + "/")) continue;
    for (std::string below = group->substr(root.size());; below.resize(below.rfind('/'))) {
      limit = std::min(limit, limitIn(unescaped(mountPoint) + below, isVersion2));
      if (below.empty()) break;
    }
  }
  return limit == INT_MAX ? std::nullopt : std::optional(limit);
}

int availableProcessors() {
  // Not a guarded static, whose lock `fork` could leave held.
  static std::atomic<int> limit = 0;
  if (limit == 0) limit = findCpuLimit("/proc/self").value_or(INT_MAX);
  cpu_set_t allowed;
  int processors = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());
  // The ranks on one machine share it, and `mpirun` does not always bind each to its own part.
  int ranks = std::max(findJob().localRanks, 1);
  int machine = std::min(static_cast<int>(std::thread::hardware_concurrency()), limit.load());
  if (ranks > 1) processors = std::min(processors, machine / ranks);
  return std::clamp(processors, 1, limit.load());
}

}  // namespace ingot::runtime
