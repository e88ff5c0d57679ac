/*!
 * \file file_test.cc
 * \brief A staged file replaces its destination whole or not at all.
 */
#include "runtime/file.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <thread>

#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using namespace runtime;

Status stageAndCommit(const std::string& path) {
  Result<StagedFile> file = StagedFile::create(path);
  if (!file.ok()) return file.status();
  Status written = file->write("new", 3);
  return written.ok() ? file->commit() : written;
}

TEST(StagedFile, VanishesUnlessCommitted) {
  ScratchFolder folder;
  std::string path = folder.write("a", "old");
  {
    Result<StagedFile> file = StagedFile::create(path);
    ASSERT_TRUE(file.ok() && file->write("new", 3).ok() && file->close().ok());
  }
  EXPECT_EQ(folder.list(), std::set<std::string>{"a"});
  EXPECT_EQ(folder.read("a"), "old");
  EXPECT_EQ(stageAndCommit(path).message(), "");
  EXPECT_EQ(folder.read("a"), "new");
}

TEST(StagedFile, KeepsALink) {
  ScratchFolder folder;
  std::filesystem::create_symlink(folder.write("a", "old"), folder.path("link"));
  EXPECT_EQ(stageAndCommit(folder.path("link")).message(), "");
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("link")));
  EXPECT_EQ(folder.read("a"), "new");
}

TEST(StagedFile, WritesIntoAPipe) {
  ScratchFolder folder;
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  std::jthread reader([&] { EXPECT_EQ(folder.read("pipe"), "new"); });
  EXPECT_EQ(stageAndCommit(folder.path("pipe")).message(), "");
  EXPECT_TRUE(std::filesystem::is_fifo(folder.path("pipe")));
}

}  // namespace
}  // namespace ingot::test
