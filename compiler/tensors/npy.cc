/*!
 * \file npy.cc
 * \brief The framing of a `.npy` file, and the conversion of its elements to Ingot's layout.
 */
#include "compiler/tensors/npy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <vector>

#include "compiler/tensors/npy_header.h"

namespace ingot {
namespace {

using runtime::DType;
using runtime::failure;
using runtime::InputFile;
using runtime::Result;
using runtime::Status;
using runtime::Tensor;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kDataAlignment = 64;
constexpr uint32_t kMaxHeaderBytes = 1 << 20;

Result<NpyHeader> readHeader(InputFile& file, const std::string& path) {
  if (file.remaining() == 0) return failure(path, ": the file is empty");
  std::string magic(std::min(file.remaining(), std::ssize(kMagic)), '\0');
  if (Status read = file.read(magic.data(), std::ssize(magic)); !read.ok()) return read;
  if (!kMagic.starts_with(magic)) {
    return failure(path, ": not a .npy file: the magic string is wrong");
  }

  std::array<uint8_t, 2> version = {};
  if (Status read = file.read(version.data(), version.size()); !read.ok()) return read;
  auto [major, minor] = version;
  if (major < 1 || major > 3 || minor != 0) {
    return failure(path, ": .npy version ", major, ".", minor, " is not supported");
  }
  uint32_t length = 0;
  if (Status read = file.read(&length, major == 1 ? 2 : 4); !read.ok()) return read;
  if (length > kMaxHeaderBytes) {
    return failure(path, ": malformed .npy header: it claims ", length, " bytes");
  }

  std::string text(length, '\0');
  if (Status read = file.read(text.data(), length); !read.ok()) return read;
  Result<NpyHeader> header = parseNpyHeader(text);
  if (!header.ok()) return failure(path, ": ", header.message());
  return header;
}

void swapByteOrder(const Tensor& tensor) {
  bool isComplex = tensor.dtype() == DType::kComplex64 || tensor.dtype() == DType::kComplex128;
  int64_t width = runtime::bytesOf(tensor.dtype()) / (isComplex ? 2 : 1);
  for (int64_t at = 0; at < tensor.bytes(); at += width) {
    std::reverse(tensor.data() + at, tensor.data() + at + width);
  }
}

Result<Tensor> toRowMajor(const Tensor& columnMajor) {
  const runtime::Shape& shape = columnMajor.shape();
  Result<Tensor> rowMajor = Tensor::allocate(columnMajor.dtype(), shape);
  if (!rowMajor.ok()) return rowMajor;
  int64_t width = runtime::bytesOf(columnMajor.dtype());
  std::vector<int64_t> strides(shape.size(), width);
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  }

  std::vector<int64_t> index(shape.size());
  int64_t from = 0;
  for (int64_t to = 0; to < columnMajor.bytes(); to += width) {
    std::memcpy(rowMajor->data() + to, columnMajor.data() + from, width);
    for (size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return rowMajor;
}

/*! \brief Everything that comes before the elements, in version 1.0 of the format. */
std::string formatPreamble(const runtime::TensorView& tensor) {
  std::string header = formatNpyHeader(tensor);
  size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  header.append(-unpadded % kDataAlignment, ' ');
  header += '\n';
  std::string versionAndLength = {1, 0, static_cast<char>(header.size() & 0xff),
                                  static_cast<char>(header.size() >> 8)};
  return std::string(kMagic) + versionAndLength + header;
}

}  // namespace

Result<Tensor> readNpy(const std::string& path) {
  Result<InputFile> file = InputFile::open(path);
  if (!file.ok()) return file.status();
  Result<NpyHeader> header = readHeader(*file, path);
  if (!header.ok()) return header.status();
  Result<int64_t> bytes = runtime::countBytes(header->dtype, header->shape);
  if (!bytes.ok()) return failure(path, ": ", bytes.message());
  if (*bytes > file->remaining()) {
    return failure(path, ": the file is cut off: ", runtime::nameOf(header->dtype), " of shape ",
                   runtime::formatShape(header->shape), " needs ", *bytes, " bytes, found ",
                   file->remaining());
  }

  Result<Tensor> tensor = Tensor::allocate(header->dtype, header->shape);
  if (!tensor.ok()) return failure(path, ": ", tensor.message());
  if (Status read = file->read(tensor->data(), *bytes); !read.ok()) return read;
  if (header->bigEndian) swapByteOrder(*tensor);
  if (header->dtype == DType::kBool) {
    for (uint8_t& value : tensor->as<uint8_t>()) value = value != 0 ? 1 : 0;
  }
  if (header->fortranOrder) tensor = toRowMajor(*tensor);
  if (!tensor.ok()) return failure(path, ": ", tensor.message());
  return tensor;
}

Result<runtime::StagedFile> stageNpy(const std::string& path, const runtime::TensorView& tensor) {
  Result<runtime::StagedFile> file = runtime::StagedFile::create(path);
  if (!file.ok()) return file;
  std::string preamble = formatPreamble(tensor);
  Status status = file->write(preamble.data(), std::ssize(preamble));
  if (status.ok()) status = file->write(tensor.data, tensor.bytes());
  if (status.ok()) status = file->close();
  if (!status.ok()) return status;
  return file;
}

Status writeNpy(const std::string& path, const runtime::TensorView& tensor) {
  Result<runtime::StagedFile> file = stageNpy(path, tensor);
  return file.ok() ? file->commit() : file.status();
}

}  // namespace ingot
