/*!
 * \file folder.cc
 * \brief Names tensors' files, and writes a set of them as one step.
 */
#include "compiler/tensors/folder.h"

#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "compiler/tensors/npy.h"

namespace ingot {
namespace {

namespace fs = std::filesystem;
using runtime::Status;

bool isAbsent(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
}

/*! \brief The folder and those of its parents that do not exist yet, innermost first. */
std::vector<fs::path> absentFolders(fs::path folder) {
  std::vector<fs::path> absent;
  for (; !folder.empty() && isAbsent(folder); folder = folder.parent_path()) {
    absent.push_back(folder);
  }
  return absent;
}

/*! \brief Whatever can go wrong with a name or the disk does so before the first rename. */
Status writeFiles(const std::string& folder, std::span<const NamedTensor> tensors) {
  std::vector<runtime::StagedFile> files;
  for (const auto& [name, tensor] : tensors) {
    runtime::Result<runtime::StagedFile> file = stageNpy(tensorPath(folder, name), tensor);
    if (!file.ok()) return file.status();
    files.push_back(std::move(*file));
  }
  for (size_t i = 0; i < files.size(); ++i) {
    Status committed = files[i].commit();
    if (committed.ok()) continue;
    std::error_code ignored;
    for (const NamedTensor& written : tensors.first(i)) {
      fs::remove(tensorPath(folder, written.name), ignored);
    }
    return committed;
  }
  return {};
}

}  // namespace

std::string tensorFileName(std::string_view name) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  std::string encoded;
  for (char character : name) {
    auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 || byte == 0x7f || byte == '/' || byte == '%') {
      encoded += {'%', kHexDigits[byte >> 4], kHexDigits[byte & 15]};
    } else {
      encoded += character;
    }
  }
  return encoded + ".npy";
}

std::string tensorPath(const std::string& folder, std::string_view name) {
  return fs::path(folder) / tensorFileName(name);
}

Status writeTensorFolder(const std::string& folder, std::span<const NamedTensor> tensors) {
  std::vector<fs::path> created = absentFolders(folder);
  std::error_code error;
  fs::create_directories(folder, error);
  Status status = error ? runtime::failure(folder, ": cannot create the folder: ", error.message())
                        : writeFiles(folder, tensors);
  if (!status.ok()) {
    for (const fs::path& path : created) rmdir(path.c_str());
  }
  return status;
}

}  // namespace ingot
