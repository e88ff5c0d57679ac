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

#include "runtime/abi.h"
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
constexpr Tag kWeightTag = {'W', 'G', 'H', 'T'};
constexpr size_t kPageBytes = 4096;

struct Header {
  std::array<uint8_t, 8> magic = kMagic;
  uint32_t version = kArtifactVersion;
  uint32_t checksum = 0;
  uint64_t fileBytes = 0;
  uint64_t sections = 0;
};

struct Section {
  Tag tag = {};
  uint32_t checksum = 0;  //!< Of the weights, which the header's leaves out; 0 for any other.
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

static_assert(sizeof(Header) == 32 && sizeof(Section) == 24);

uint32_t checksumOf(Bytes bytes) { return crc32_z(0, bytes.data(), bytes.size()); }

uint32_t checksumOfHead(Bytes head) {
  return checksumOf(head.subspan(offsetof(Header, fileBytes)));
}

/*! \brief Judges a file by its size and its first bytes. */
Result<Header> parseHeader(Bytes start) {
  uint64_t fileBytes = start.size();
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

Result<Section> findSection(Bytes file, const Header& header, Tag tag) {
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
    return section;
  }
  return failure("invalid artifact: there is no section ", name);
}

/*! \brief The file up to its weights, which start on a page. */
std::vector<uint8_t> headOf(const Plan& plan) {
  Bytes weights = plan.weightData.bytes;
  std::vector<Section> table(weights.empty() ? 2 : 3);
  std::vector<uint8_t> head(sizeof(Header) + table.size() * sizeof(Section));
  table[0] = {.tag = kPlanTag, .offset = head.size()};
  encode(plan, head);
  table[0].bytes = head.size() - table[0].offset;
  table[1] = {.tag = kCodeTag, .offset = head.size(), .bytes = plan.code.size()};
  head.insert(head.end(), plan.code.begin(), plan.code.end());
  if (!weights.empty()) {
    head.resize((head.size() + kPageBytes - 1) / kPageBytes * kPageBytes);
    table[2] = {kWeightTag, checksumOf(weights), head.size(), weights.size()};
  }

  Header header{.fileBytes = head.size() + weights.size(), .sections = table.size()};
  std::memcpy(head.data(), &header, sizeof(Header));
  std::memcpy(&head[sizeof(Header)], table.data(), table.size() * sizeof(Section));
  uint32_t checksum = checksumOfHead(head);
  std::memcpy(&head[offsetof(Header, checksum)], &checksum, sizeof(checksum));
  return head;
}

Result<uint8_t*> allocateBytes(SharedBytes& shared, size_t bytes, size_t headroom) {
  Result<Buffer> buffer = Buffer::allocate(static_cast<int64_t>(headroom + bytes));
  if (!buffer.ok()) return failure("weights: ", buffer.status());
  uint8_t* start = reinterpret_cast<uint8_t*>(buffer->data()) + headroom;
  shared = {std::make_shared<Buffer>(std::move(*buffer)), {start, bytes}, headroom};
  return start;
}

Status takeWeights(Bytes weights, std::shared_ptr<const void> owner, Plan& plan) {
  if (owner && reinterpret_cast<uintptr_t>(weights.data()) % abi::kAlignment == 0) {
    plan.weightData = {std::move(owner), weights};
    return {};
  }
  Result<uint8_t*> copy = allocateBytes(plan.weightData, weights.size(), 0);
  if (copy.ok()) std::ranges::copy(weights, *copy);
  return copy.status();
}

}  // namespace

std::vector<uint8_t> serializePlan(const Plan& plan) {
  std::vector<uint8_t> file = headOf(plan);
  file.insert(file.end(), plan.weightData.bytes.begin(), plan.weightData.bytes.end());
  return file;
}

Result<uint8_t*> allocateWeights(Plan& plan) {
  plan.weightData = {};
  size_t headroom = (headOf(plan).size() / kPageBytes + 2) * kPageBytes;
  uint64_t bytes = 0;
  for (const Weight& weight : plan.weights) bytes = std::max(bytes, weight.offset + weight.bytes);
  return allocateBytes(plan.weightData, bytes, headroom);
}

SharedBytes serializeInPlace(const Plan& plan) {
  const auto& [owner, weights, headroom] = plan.weightData;
  auto file = std::make_shared<std::vector<uint8_t>>(headOf(plan));
  if (file->size() > headroom) {
    file->insert(file->end(), weights.begin(), weights.end());
    return {file, *file};
  }
  uint8_t* start = const_cast<uint8_t*>(weights.data()) - file->size();
  std::ranges::copy(*file, start);
  return {owner, {start, file->size() + weights.size()}};
}

Result<Plan> parsePlan(Bytes bytes, VerifyWeights verify, std::shared_ptr<const void> owner) {
  Result<Header> header = parseHeader(bytes);
  if (!header.ok()) return header.status();
  Result<Section> last = findSection(bytes, *header, kWeightTag);
  bool hasWeights =
      last.ok() && last->offset >= sizeof(Header) && last->offset + last->bytes == bytes.size();
  Bytes head = hasWeights ? bytes.first(last->offset) : bytes;
  Bytes weights = bytes.subspan(head.size());
  if (checksumOfHead(head) != header->checksum) {
    return failure("the file is damaged: its checksum does not match");
  }
  if (hasWeights && verify == VerifyWeights::kYes && checksumOf(weights) != last->checksum) {
    return failure("the file is damaged: the checksum of its weights does not match");
  }
  Result<Section> records = findSection(head, *header, kPlanTag);
  if (!records.ok()) return records.status();
  Result<Section> code = findSection(head, *header, kCodeTag);
  if (!code.ok()) return code.status();

  Plan plan;
  if (Bytes rest = head.subspan(records->offset, records->bytes);
      !decode(rest, plan) || !rest.empty()) {
    return failure("invalid artifact: section PLAN does not hold exactly one plan");
  }
  plan.code.assign(head.data() + code->offset, head.data() + code->offset + code->bytes);
  if (Status valid = validatePlan(plan); !valid.ok()) return valid;
  if (!hasWeights) return plan;
  if (Status taken = takeWeights(weights, std::move(owner), plan); !taken.ok()) return taken;
  return plan;
}

Status savePlan(const Plan& plan, const std::string& path) {
  Result<StagedFile> file = StagedFile::create(path);
  if (!file.ok()) return file.status();
  std::vector<uint8_t> head = headOf(plan);
  for (Bytes part : {Bytes(head), plan.weightData.bytes}) {
    if (Status written = file->write(part.data(), std::ssize(part)); !written.ok()) return written;
  }
  return file->commit();
}

Result<Plan> loadPlan(const std::string& path, VerifyWeights verify) {
  Result<InputFile> file = InputFile::open(path);
  if (!file.ok()) return file.status();
  Result<std::shared_ptr<const uint8_t>> mapped = file->map();
  if (!mapped.ok()) return mapped.status();
  Result<Plan> plan = parsePlan(Bytes(mapped->get(), file->remaining()), verify, *mapped);
  if (!plan.ok()) return failure(path, ": ", plan.status());
  return plan;
}

}  // namespace ingot::runtime
