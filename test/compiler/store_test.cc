/*!
 * \file store_test.cc
 * \brief The cache's folder: its cap, and what other processes can do to it.
 */
#include "compiler/cache/store.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "llvm/ADT/StringExtras.h"
#include "test/runtime/plans.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::cache {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class Cache : public testing::Test {
 protected:
  static constexpr uint64_t kEntryBytes = 16 << 10;

  static runtime::Plan planOf(uint8_t id) {
    runtime::Plan plan = test::squaredSumPlan();
    plan.code.resize(kEntryBytes - 2000, id);
    return plan;
  }
  static std::string nameOf(uint8_t id) { return llvm::toHex(Key{id}, true) + ".entry"; }

  void add(uint8_t id) { store.add({id}, planOf(id)); }
  bool has(uint8_t id) {
    std::optional<runtime::Plan> found = store.find({id});
    if (found && found->code != planOf(id).code) std::abort();  // It may be in a child.
    return found.has_value();
  }
  void age(const std::string& name, std::chrono::minutes by) {
    fs::last_write_time(folder.path(name), fs::file_time_type::clock::now() - by);
  }
  uint64_t entryBytes() {
    uint64_t total = 0;
    for (const std::string& name : folder.list())
      total += name.ends_with(".entry") ? fs::file_size(folder.path(name)) : 0;
    return total;
  }

  test::ScratchFolder folder;
  Store store{folder.path(""), 8 * kEntryBytes};
};

TEST_F(Cache, DropsWhatWasUsedLongestAgoAndNothingOfOthers) {
  for (const char* name : {"notes.entry", "model.ingot", ".ingot-1-0.tmp", ".ingot-2-0.tmp"}) {
    folder.write(name, "x");
    age(name, name == std::string(".ingot-2-0.tmp") ? 1min : 999min);
  }
  for (uint8_t id = 0; id < 8; ++id) {
    add(id);
    age(nameOf(id), std::chrono::minutes(100 - id));
  }
  EXPECT_TRUE(has(0));
  add(8);
  for (uint8_t id = 0; id <= 8; ++id) EXPECT_EQ(has(id), id != 1 && id != 2) << +id;
  for (const char* name : {"notes.entry", "model.ingot", ".ingot-2-0.tmp"})
    EXPECT_EQ(folder.read(name), "x");
  EXPECT_FALSE(folder.list().contains(".ingot-1-0.tmp"));

  for (uint8_t id = 9; id < 60; ++id) {
    if (id % 7 == 0) fs::remove(folder.path("ingot-ledger"));
    add(id);
    ASSERT_LE(entryBytes(), 8 * kEntryBytes);
  }
  Store(folder.path("small"), kEntryBytes / 2).add({0}, planOf(0));
  EXPECT_FALSE(folder.list().contains("small"));
}

TEST_F(Cache, ADamagedEntryIsAbsentUntilItIsAddedAgain) {
  add(1);
  add(2);
  std::string whole = folder.read(nameOf(1));
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& bytes : {std::string(), whole.substr(0, 20), whole.substr(0, 999),
                                   flipped, whole + "x", folder.read(nameOf(2))}) {
    folder.write(nameOf(1), bytes);
    EXPECT_FALSE(has(1));
    add(1);
    EXPECT_TRUE(has(1));
  }
}

TEST_F(Cache, WritersThatAreKilledLeaveOnlyWholeEntries) {
  for (int round = 0; round < 20; ++round) {
    std::array<pid_t, 3> children;
    for (pid_t& child : children) {
      child = fork();
      if (child != 0) continue;
      for (uint8_t id = getpid();; ++id) {
        add(id % 12);
        has(id * 5 % 12);
      }
    }
    std::this_thread::sleep_for(5ms + round * 300us);
    for (pid_t child : children) {
      int status = 0;
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      ASSERT_EQ(WTERMSIG(status), SIGKILL);
    }
    for (uint8_t id = 0; id < 12; ++id) ASSERT_EQ(has(id), folder.list().contains(nameOf(id)));
  }
  for (uint8_t id = 20; id < 30; ++id) add(id);
  EXPECT_TRUE(has(29));
  EXPECT_LE(entryBytes(), 8 * kEntryBytes);
}

TEST_F(Cache, AReadOnlyFolderServesWhatItHas) {
  add(1);
  for (const std::string& name : folder.list()) fs::permissions(folder.path(name), fs::perms(0444));
  fs::permissions(folder.path(""), fs::perms(0555));
  pid_t child = fork();
  if (child == 0) {
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 && setuid(kNobody) != 0) _exit(2);  // Root could write anyway.
    add(2);
    _exit(has(1) && !has(2) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  fs::permissions(folder.path(""), fs::perms::owner_all);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace ingot::cache
