/*!
 * \file file.h
 * \brief Files that are read exactly and written whole. Every message starts with the path.
 */
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/status.h"

namespace ingot::runtime {

struct CloseFile {
  void operator()(std::FILE* file) const;
};

/*! \brief A regular file, read from front to back. */
class InputFile {
 public:
  static Result<InputFile> open(const std::string& path);

  int64_t remaining() const { return remaining_; }

  /*! \brief Reads exactly `bytes`, or fails. */
  Status read(void* into, int64_t bytes);

  /*! \brief Maps a file of which nothing has been read. Null if it is empty. */
  Result<std::shared_ptr<const uint8_t>> map() const;

 private:
  InputFile() = default;

  std::string path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  int64_t remaining_ = 0;
};

/*!
 * \brief A file that is written under a temporary name, and vanishes unless it is committed.
 *
 * A device or a pipe cannot be replaced, so it is written directly.
 */
class StagedFile {
 public:
  static Result<StagedFile> create(const std::string& path);
  /*! \brief Whether a file has a temporary name, as one does whose writer was killed. */
  static bool isTemporary(std::string_view name);

  StagedFile(StagedFile&& other) noexcept;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  Status write(const void* data, int64_t bytes);

  /*! \brief Ends the writing, and reports what could not be flushed. */
  Status close();

  /*! \brief Closes the file if it is open, and gives it its name. */
  Status commit();

 private:
  StagedFile() = default;

  std::string path_;
  std::string destination_;  //!< `path_`, with links followed.
  std::string temporary_;    //!< Empty when there is nothing to rename or remove.
  std::unique_ptr<std::FILE, CloseFile> file_;
};

/*! \brief Replaces a file with these bytes, or leaves it as it was. */
Status writeFile(const std::string& path, std::string_view bytes);

}  // namespace ingot::runtime
