/*!
 * \file processors_test.cc
 * \brief CPU limits, read from made-up trees of control groups.
 */
#include "runtime/processors.h"

#include <gtest/gtest.h>

#include "test/runtime/scratch_folder.h"

namespace ingot::runtime {
namespace {

class CpuLimit : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(folder_.path(name)).parent_path());
    folder_.write(name, text + "\n");
  }

  /*! \brief The kernel writes a space in a path as `\040`. */
  void mount(const std::string& root, const std::string& place, const std::string& kind) {
    std::string escaped;
    for (char c : folder_.path(place)) escaped += c == ' ' ? "\\040" : std::string(1, c);
    mounts_ += "35 24 0:30 " + root + " " + escaped + " rw,nosuid shared:9 - " + kind + "\n";
    write("proc/mountinfo", mounts_);
  }

  std::optional<int> limit() { return findCpuLimit(folder_.path("proc")); }

 private:
  test::ScratchFolder folder_;
  std::string mounts_ = "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

TEST_F(CpuLimit, IsTheTightestOfAGroupAndItsParents) {
  EXPECT_EQ(limit(), std::nullopt);
  mount("/", "v2", "cgroup2 cgroup2 rw");
  write("proc/cgroup", "0::/pods/pod:1/app");
  write("v2/pods/pod:1/app/cpu.max", "max 100000");
  EXPECT_EQ(limit(), std::nullopt);
  write("v2/pods/pod:1/app/cpu.max", "800000 100000");
  write("v2/pods/other/cpu.max", "100000 100000");
  EXPECT_EQ(limit(), 8);
  write("v2/pods/cpu.max", "250000 100000");
  EXPECT_EQ(limit(), 3);
}

TEST_F(CpuLimit, IsFoundInAContainersOwnNamespace) {
  mount("/", "v2", "cgroup2 cgroup2 rw");
  write("proc/cgroup", "0::/");
  write("v2/cpu.max", "20000 100000");
  EXPECT_EQ(limit(), 1);
}

TEST_F(CpuLimit, IsFoundInAPartOfAVersion1Tree) {
  mount("/docker/abc", "sets", "cgroup cgroup rw,cpuset");
  mount("/docker/abc", "v1", "cgroup cgroup rw,cpu,cpuacct");
  write("proc/cgroup", "5:cpuset:/elsewhere\n4:cpu,cpuacct:/docker/abc\n0::/");
  write("v1/cpu.cfs_period_us", "50000");
  write("v1/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(limit(), std::nullopt);
  write("v1/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(limit(), 4);
}

}  // namespace
}  // namespace ingot::runtime
