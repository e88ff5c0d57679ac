/*!
 * \file folder_test.cc
 * \brief A folder gets all of its tensors or none.
 */
#include "compiler/tensors/folder.h"

#include <gtest/gtest.h>

#include "compiler/tensors/npy.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using namespace std::string_literals;
using Names = std::set<std::string>;

class TensorFolder : public testing::Test {
 protected:
  std::string write(const std::string& name, const Names& tensorNames) {
    std::vector<NamedTensor> tensors;
    for (const std::string& tensorName : tensorNames) {
      tensors.push_back({tensorName, {runtime::DType::kFloat32, {}, &value}});
    }
    return writeTensorFolder(folder.path(name), tensors).message();
  }

  ScratchFolder folder;
  float value = 2.5;
};

TEST(TensorFileName, EncodesOnlyWhatItMust) {
  EXPECT_EQ(tensorFileName("input_0"), "input_0.npy");
  EXPECT_EQ(tensorFileName("é x:0\\.."), "é x:0\\...npy");
  EXPECT_EQ(tensorFileName("../a%\n\0\x7f"s), "..%2Fa%25%0A%00%7F.npy");
}

TEST_F(TensorFolder, IsCreatedWithItsParents) {
  EXPECT_EQ(write("a/b/", {"x", "y/z"}), "");
  EXPECT_EQ(folder.list(), (Names{"a", "a/b", "a/b/x.npy", "a/b/y%2Fz.npy"}));
  EXPECT_EQ(readNpy(tensorPath(folder.path("a/b"), "y/z"))->as<float>()[0], value);
}

TEST_F(TensorFolder, FailureRemovesTheFoldersItCreated) {
  EXPECT_TRUE(write("a/b", {"x", std::string(300, 'y')}).ends_with("File name too long"));
  EXPECT_EQ(folder.list(), Names{});
}

TEST_F(TensorFolder, FailureKeepsEarlierFiles) {
  folder.write("x.npy", "old");
  std::filesystem::create_directory(folder.path("y.npy"));
  EXPECT_EQ(write("", {"w", "x", "y"}), folder.path("y.npy: cannot write: Is a directory"));
  EXPECT_EQ(folder.list(), (Names{"x.npy", "y.npy"}));
  EXPECT_EQ(folder.read("x.npy"), "old");
}

TEST_F(TensorFolder, CannotReplaceAFile) {
  std::string path = folder.write("a", "old");
  EXPECT_TRUE(write("a", {"x"}).starts_with(path + ": cannot create the folder"));
  EXPECT_EQ(folder.read("a"), "old");
}

}  // namespace
}  // namespace ingot::test
