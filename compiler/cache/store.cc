/*!
 * \file store.cc
 * \brief A folder of compiled plans that any number of processes share, without a lock.
 *
 * An entry is its key and then an artifact, whose checksum finds damage. It gets its name by a
 * rename, so a reader sees all of it or none.
 *
 * Note [The ledger]: to list a large folder would take longer than to compile. So each writer
 * appends to one file a byte for every block that it adds, which the system does atomically, and
 * the folder is listed only when the length of that file says that it is full.
 */
#include "compiler/cache/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "runtime/artifact.h"
#include "runtime/file.h"

namespace ingot::cache {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kBlockBytes = 4096;
constexpr llvm::StringLiteral kSuffix = ".entry";
constexpr const char* kLedger = "ingot-ledger";
/*! \brief A temporary file this old was left by a writer that was killed. */
constexpr std::chrono::minutes kAbandonedAfter{10};

uint64_t blocksOf(uint64_t bytes) { return llvm::divideCeil(bytes, kBlockBytes); }

bool isEntry(llvm::StringRef name) {
  return name.consume_back(kSuffix) && name.size() == 2 * sizeof(Key) &&
         llvm::all_of(name, llvm::isHexDigit);
}

/*! \brief Gives the blocks that are now on the ledger, or nothing if it cannot be written. */
std::optional<uint64_t> record(const fs::path& ledger, uint64_t blocks) {
  int file = open(ledger.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return std::nullopt;
  std::string marks(blocks, '.');
  bool written = write(file, marks.data(), marks.size()) == std::ssize(marks);
  off_t total = lseek(file, 0, SEEK_CUR);
  close(file);
  return written ? std::optional<uint64_t>(total) : std::nullopt;
}

}  // namespace

fs::path Store::pathOf(const Key& key) const {
  return folder_ / (llvm::toHex(key, /*LowerCase=*/true) + kSuffix.str());
}

std::optional<runtime::Plan> Store::find(const Key& key) const {
  fs::path path = pathOf(key);
  runtime::Result<runtime::InputFile> file = runtime::InputFile::open(path);
  Key stated;
  if (!file.ok() || !file->read(stated.data(), sizeof(stated)).ok() || stated != key) return {};
  std::vector<uint8_t> artifact(file->remaining());
  if (!file->read(artifact.data(), std::ssize(artifact)).ok()) return {};
  runtime::Result<runtime::Plan> plan = runtime::parsePlan(artifact);
  if (!plan.ok()) return {};
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return std::move(*plan);
}

void Store::add(const Key& key, const runtime::Plan& plan) const {
  std::vector<uint8_t> entry = runtime::serializePlan(plan);
  entry.insert(entry.begin(), key.begin(), key.end());
  uint64_t blocks = blocksOf(entry.size());
  uint64_t most = maxBytes_ / kBlockBytes;
  // Entries are machine code, so a new folder is for its owner alone.
  if (blocks > most ||
      llvm::sys::fs::create_directories(folder_.string(), true, llvm::sys::fs::owner_all)) {
    return;
  }
  std::error_code ignored;
  bool isCounted = fs::exists(folder_ / kLedger, ignored);
  std::optional<uint64_t> total = record(folder_ / kLedger, blocks);
  if (!total) return;
  std::ignore = runtime::writeFile(pathOf(key), llvm::toStringRef(entry));
  if (isCounted && *total <= most) return;
  // What other writers record during the listing is then counted twice, rather than not at all.
  fs::resize_file(folder_ / kLedger, 0, ignored);
  record(folder_ / kLedger, trim());
}

/*! \brief Leaves an eighth of the room free, and gives the blocks that remain. */
uint64_t Store::trim() const {
  struct Entry {
    fs::file_time_type used;
    uint64_t blocks;
    fs::path path;
  };
  std::vector<Entry> entries;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != end(file);
       file.increment(error)) {
    std::error_code gone;
    std::string name = file->path().filename();
    Entry entry{file->last_write_time(gone), blocksOf(file->file_size(gone)), file->path()};
    if (gone) continue;
    if (isEntry(name)) {
      total += entry.blocks;
      entries.push_back(std::move(entry));
    } else if (runtime::StagedFile::isTemporary(name) &&
               entry.used + kAbandonedAfter < fs::file_time_type::clock::now()) {
      fs::remove(entry.path, gone);
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t most = maxBytes_ / kBlockBytes;
  for (; entries.size() > 1 && total > most - most / 8; entries.pop_back()) {
    fs::remove(entries.back().path, error);
    total -= entries.back().blocks;
  }
  return total;
}

}  // namespace ingot::cache
