/*!
 * \file file.cc
 * \brief Exact reads, and writes that go through a temporary file and a rename.
 */
#include "runtime/file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

namespace ingot::runtime {
namespace {

Status systemFailure(const std::string& path, const char* action, int code = errno) {
  return failure(Cause::kFile, path, ": cannot ", action, ": ",
                 std::generic_category().message(code));
}

// The name does not contain the destination's, which may already be as long as a name can be.
std::string temporaryBeside(const std::string& destination) {
  static std::atomic<uint64_t> count = 0;
  std::string name = ".ingot-" + std::to_string(getpid()) + "-" + std::to_string(count++) + ".tmp";
  return std::filesystem::path(destination).replace_filename(name);
}

}  // namespace

void CloseFile::operator()(std::FILE* file) const { std::fclose(file); }

Result<InputFile> InputFile::open(const std::string& path) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) return systemFailure(path, "open");
  if (S_ISDIR(info.st_mode)) return systemFailure(path, "open", EISDIR);
  if (!S_ISREG(info.st_mode)) return failure(Cause::kFile, path, ": not a regular file");
  InputFile input;
  input.path_ = path;
  input.remaining_ = info.st_size;
  input.file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!input.file_) return systemFailure(path, "open");
  return input;
}

Status InputFile::read(void* into, int64_t bytes) {
  if (bytes > 0 && std::fread(into, bytes, 1, file_.get()) != 1) {
    if (std::ferror(file_.get())) return systemFailure(path_, "read");
    return failure(path_, ": the file is cut off");
  }
  remaining_ -= bytes;
  return {};
}

Result<std::shared_ptr<const uint8_t>> InputFile::map() const {
  auto bytes = static_cast<size_t>(remaining_);
  if (bytes == 0) return std::shared_ptr<const uint8_t>();
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, fileno(file_.get()), 0);
  if (start == MAP_FAILED) return systemFailure(path_, "map");
  return std::shared_ptr<const uint8_t>(static_cast<const uint8_t*>(start),
                                        [=](const uint8_t*) { munmap(start, bytes); });
}

Result<StagedFile> StagedFile::create(const std::string& path) {
  struct stat info{};
  bool exists = stat(path.c_str(), &info) == 0;
  if (!exists && errno != ENOENT) return systemFailure(path, "write");

  StagedFile staged;
  staged.path_ = path;
  if (exists && !S_ISREG(info.st_mode)) {
    staged.file_.reset(std::fopen(path.c_str(), "wbe"));
    if (!staged.file_) return systemFailure(path, "write");
    return staged;
  }

  std::error_code error;
  staged.destination_ = exists ? std::filesystem::canonical(path, error).string() : path;
  if (error) return systemFailure(path, "write", error.value());
  while (!staged.file_) {
    std::string temporary = temporaryBeside(staged.destination_);
    staged.file_.reset(std::fopen(temporary.c_str(), "wbxe"));
    if (staged.file_) {
      staged.temporary_ = std::move(temporary);
    } else if (errno != EEXIST) {
      return systemFailure(path, "write");
    }
  }
  return staged;
}

bool StagedFile::isTemporary(std::string_view name) {
  return name.starts_with(".ingot-") && name.ends_with(".tmp");
}

StagedFile::StagedFile(StagedFile&& other) noexcept
    : path_(std::move(other.path_)),
      destination_(std::move(other.destination_)),
      temporary_(std::exchange(other.temporary_, {})),
      file_(std::move(other.file_)) {}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

Status StagedFile::write(const void* data, int64_t bytes) {
  if (bytes > 0 && std::fwrite(data, bytes, 1, file_.get()) != 1) {
    return systemFailure(path_, "write");
  }
  return {};
}

Status StagedFile::close() {
  if (file_ && std::fclose(file_.release()) != 0) return systemFailure(path_, "write");
  return {};
}

Status StagedFile::commit() {
  if (Status closed = close(); !closed.ok()) return closed;
  if (!temporary_.empty() && std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    return systemFailure(path_, "write");
  }
  temporary_.clear();
  return {};
}

Status writeFile(const std::string& path, std::string_view bytes) {
  Result<StagedFile> file = StagedFile::create(path);
  if (!file.ok()) return file.status();
  Status written = file->write(bytes.data(), std::ssize(bytes));
  return written.ok() ? file->commit() : written;
}

}  // namespace ingot::runtime
