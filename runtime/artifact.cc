/*!
 * \file artifact.cc
 * \brief The header, the checksum and the sections of a `.ingot` file.
 */
#include "runtime/artifact.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "runtime/buffer.h"
#include "runtime/encoding.h"
#include "runtime/file.h"
#include "runtime/validate.h"

namespace ingot::runtime {
namespace {

using Bytes = std::span<const uint8_t>;
using Tag = std::array<char, 4>;

constexpr std::array<uint8_t, 8> kMagic = {0x89, 'I', 'N', 'G', 'O', 'T', '\r', '\n'};
constexpr Tag kPlanTag = {'P', 'L', 'A', 'N'};
constexpr Tag kCodeTag = {'C', 'O', 'D', 'E'};

struct Header {
  std::array<uint8_t, 8> magic = kMagic;
  uint32_t version = kArtifactVersion;
  uint32_t checksum = 0;
  uint64_t fileBytes = 0;
  uint64_t sections = 0;
};

struct Section {
  Tag tag = {};
  uint32_t reserved = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

static_assert(sizeof(Header) == 32 && sizeof(Section) == 24);

uint32_t checksumOf(Bytes file) {
  Bytes covered = file.subspan(offsetof(Header, fileBytes));
  return crc32_z(0, covered.data(), covered.size());
}

/*! \brief Judges a file by its size and its first `sizeof(Header)` bytes, if it has so many. */
Result<Header> parseHeader(Bytes start, uint64_t fileBytes) {
  if (start.empty()) return failure("the file is empty");
  if (std::memcmp(start.data(), kMagic.data(), std::min(start.size(), kMagic.size())) != 0) {
    return failure("not an Ingot artifact: the magic number is wrong");
  }
  if (start.size() < sizeof(Header)) return failure("the file is cut off inside its header");
  Header header;
  std::memcpy(&header, start.data(), sizeof(Header));
  if (header.version > kArtifactVersion) {
    return failure("format version ", header.version, " is newer than this runtime, which reads ",
                   "version ", kArtifactVersion, "; update Ingot or compile the graph again");
  }
  if (header.version == 0) return failure("the file is damaged: there is no format version 0");
  if (fileBytes != header.fileBytes) {
    return failure("the file is ", fileBytes < header.fileBytes ? "cut off" : "damaged",
                   ": it has ", fileBytes, " bytes, but its header says ", header.fileBytes);
  }
  return header;
}

Result<Bytes> findSection(Bytes file, const Header& header, Tag tag) {
  std::string_view name(tag.data(), tag.size());
  if (header.sections > (file.size() - sizeof(Header)) / sizeof(Section)) {
    return failure("invalid artifact: the section table lies outside the file");
  }
  for (uint64_t i = 0; i < header.sections; ++i) {
    Section section;
    std::memcpy(&section, &file[sizeof(Header) + i * sizeof(Section)], sizeof(Section));
    if (section.tag != tag) continue;
    if (section.offset > file.size() || section.bytes > file.size() - section.offset) {
      return failure("invalid artifact: section ", name, " lies outside the file");
    }
    return file.subspan(section.offset, section.bytes);
  }
  return failure("invalid artifact: there is no section ", name);
}

}  // namespace

std::vector<uint8_t> serializePlan(const Plan& plan) {
  std::array<Section, 2> table;
  std::vector<uint8_t> file(sizeof(Header) + sizeof(table));
  table[0] = {.tag = kPlanTag, .offset = file.size()};
  encode(plan, file);
  table[0].bytes = file.size() - table[0].offset;
  table[1] = {.tag = kCodeTag, .offset = file.size(), .bytes = plan.code.size()};
  file.insert(file.end(), plan.code.begin(), plan.code.end());

  Header header{.fileBytes = file.size(), .sections = table.size()};
  std::memcpy(file.data(), &header, sizeof(Header));
  std::memcpy(&file[sizeof(Header)], table.data(), sizeof(table));
  uint32_t checksum = checksumOf(file);
  std::memcpy(&file[offsetof(Header, checksum)], &checksum, sizeof(checksum));
  return file;
}

Result<Plan> parsePlan(Bytes bytes) {
  Result<Header> header = parseHeader(bytes, bytes.size());
  if (!header.ok()) return header.status();
  if (checksumOf(bytes) != header->checksum) {
    return failure("the file is damaged: its checksum does not match");
  }
  Result<Bytes> records = findSection(bytes, *header, kPlanTag);
  if (!records.ok()) return records.status();
  Result<Bytes> code = findSection(bytes, *header, kCodeTag);
  if (!code.ok()) return code.status();

  Plan plan;
  if (!decode(*records, plan) || !records->empty()) {
    return failure("invalid artifact: section PLAN does not hold exactly one plan");
  }
  plan.code.assign(code->begin(), code->end());
  if (Status valid = validatePlan(plan); !valid.ok()) return valid;
  return plan;
}

Status savePlan(const Plan& plan, const std::string& path) {
  std::vector<uint8_t> bytes = serializePlan(plan);
  return writeFile(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Result<Plan> loadPlan(const std::string& path) {
  Result<InputFile> file = InputFile::open(path);
  if (!file.ok()) return file.status();
  int64_t fileBytes = file->remaining();

  // The header comes first, so that a large file of another kind is refused without reading it.
  std::vector<uint8_t> start(std::min<int64_t>(fileBytes, sizeof(Header)));
  if (Status read = file->read(start.data(), std::ssize(start)); !read.ok()) return read;
  if (Result<Header> header = parseHeader(start, fileBytes); !header.ok()) {
    return failure(path, ": ", header.message());
  }

  Result<Buffer> buffer = Buffer::allocate(fileBytes);
  if (!buffer.ok()) return failure(path, ": ", buffer.status());
  auto* bytes = reinterpret_cast<uint8_t*>(buffer->data());
  uint8_t* rest = std::ranges::copy(start, bytes).out;
  if (Status read = file->read(rest, file->remaining()); !read.ok()) return read;
  Result<Plan> plan = parsePlan(Bytes(bytes, fileBytes));
  if (!plan.ok()) return failure(path, ": ", plan.message());
  return plan;
}

}  // namespace ingot::runtime
