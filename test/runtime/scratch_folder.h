/*!
 * \file scratch_folder.h
 * \brief A temporary folder for a test's files.
 */
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

namespace ingot::test {

class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(root_.data()), nullptr); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path(const std::string& name) const { return root_ + "/" + name; }

  /*! \brief Returns the file's path. */
  std::string write(const std::string& name, std::string_view contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  std::string read(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  /*! \brief Everything inside, at any depth, by relative path. */
  std::set<std::string> list() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root_)) {
      names.insert(entry.path().lexically_relative(root_));
    }
    return names;
  }

 private:
  std::string root_ = testing::TempDir() + "ingot résumé XXXXXX";
};

}  // namespace ingot::test
