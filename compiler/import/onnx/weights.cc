/*!
 * \file weights.cc
 * \brief Turns the tensors of a model into `gk.weight` ops that point into its mapped files.
 */
#include "compiler/import/onnx/weights.h"

#include <filesystem>

#include "dialects/weights.h"
#include "expanders/formula.h"

namespace ingot::onnx {
namespace {

using namespace mlir;
namespace fs = std::filesystem;

/*! \brief By `TensorProto.DataType`. */
constexpr std::array kTypeNames = {
    "undefined",      "float32",  "uint8",        "int8",           "uint16",
    "int16",          "int32",    "int64",        "string",         "bool",
    "float16",        "float64",  "uint32",       "uint64",         "complex64",
    "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
    "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
    "uint2",          "int2"};

constexpr int32_t kUInt8 = 2;
constexpr int32_t kUInt4 = 21;
constexpr int32_t kInt4 = 22;

llvm::Error refuse(const Twine& cause) { return llvm::createStringError(cause); }

SharedFile packNumbers(ArrayRef<uint64_t> numbers, size_t width) {
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(numbers.size() * width);
  for (auto [position, number] : llvm::enumerate(numbers))
    std::memcpy(buffer->getBufferStart() + position * width, &number, width);
  return buffer;
}

bool isInside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

llvm::Expected<SharedFile> mapFile(StringRef path) {
  std::error_code error;
  fs::file_status status = fs::status(path.str(), error);
  if (error) return refuse("cannot read: " + error.message());
  if (!fs::is_regular_file(status)) return refuse("cannot read: not a regular file");
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) return refuse("cannot read: " + file.getError().message());
  return std::move(*file);
}

Type elementFor(expanders::Scope& scope, int64_t type) {
  if (type < 0 || type >= std::ssize(kTypeNames))
    return scope.fail("there is no element type {0}", type).element();
  Type element = gk::findElement(scope.builder().getContext(), kTypeNames[type]);
  if (element && gk::isReal(element)) return element;
  return scope.fail("tensors of {0} are not supported", kTypeNames[type]).element();
}

llvm::Expected<SharedFile> WeightReader::openBesideModel(StringRef location) {
  if (SharedFile known = external_.lookup(location)) return known;
  std::error_code error;
  fs::path model = fs::absolute(modelPath_.str(), error);
  fs::path path = fs::weakly_canonical(model.parent_path() / location.str(), error);
  // A download cache links both files into one folder of its own.
  bool isBeside = isInside(path, fs::canonical(model.parent_path(), error)) ||
                  isInside(path, fs::canonical(model, error).parent_path());
  if (error || !isBeside || location.contains('\0') || fs::path(location.str()).is_absolute())
    return refuse("lies outside the model's folder");
  llvm::Expected<SharedFile> file = mapFile(path.string());
  if (file) external_[location] = *file;
  return file;
}

llvm::Expected<WeightReader::Extract> WeightReader::findExternal(const TensorProto& tensor,
                                                                 uint64_t bytes) {
  auto entry = [&](StringRef key) {
    auto found = tensor.external.find(key);
    return found == tensor.external.end() ? StringRef() : found->second;
  };
  uint64_t offset = 0;
  for (auto [key, number] : {std::pair("offset", &offset), std::pair("length", &bytes)}) {
    if (!entry(key).empty() && entry(key).getAsInteger(10, *number))
      return refuse("its " + Twine(key) + " '" + entry(key) + "' is no count");
  }
  StringRef location = entry("location");
  if (location.empty()) return refuse("its data is external, but has no location");
  llvm::Expected<SharedFile> file = openBesideModel(location);
  if (!file) return refuse("its file '" + location + "': " + toString(file.takeError()));
  StringRef whole = (*file)->getBuffer();
  if (offset > whole.size() || bytes > whole.size() - offset) {
    return refuse("its file '" + location + "' is cut off: it has " + Twine(whole.size()) +
                  " bytes, and " + Twine(bytes) + " are needed from " + Twine(offset) + " on");
  }
  return Extract{*file, whole.substr(offset, bytes)};
}

expanders::Tensor WeightReader::read(expanders::Scope& scope, const TensorProto& tensor) {
  Type element = elementFor(scope, tensor.type);
  gk::Shape shape(tensor.shape.begin(), tensor.shape.end());
  if (!scope.requireValid(shape)) return scope.poison();
  auto count = static_cast<uint64_t>(gk::product(shape).constantPart());
  uint64_t width = gk::bytesOf(element);
  if (count == 0) return scope.fill(0, element, shape);

  Extract data{model_, tensor.bytes.value_or("")};
  if (tensor.isExternal) {
    if (llvm::Error error = findExternal(tensor, count * width).moveInto(data))
      return scope.fail("{0}", toString(std::move(error)));
  } else if (!tensor.bytes) {
    data.file = packNumbers(tensor.numbers, width);
    data.bytes = data.file->getBuffer();
  }
  if (data.bytes.size() != count * width) {
    return scope.fail("{0}{1} needs {2} bytes, but has {3}", gk::dtypeName(element),
                      gk::toString(shape), count * width, data.bytes.size());
  }
  if (count == 1)
    return scope.create<gk::ConstantOp>(shape, element, gk::numberIn(data.bytes, element));
  RankedTensorType type = gk::tensorType(shape, element);
  return scope.create<gk::WeightOp>(
      shape, element, gk::weightIn(data.file, data.bytes, type, "w" + std::to_string(count_++)));
}

bool hasNibbles(const TensorProto& tensor) { return tensor.type == kUInt4 || tensor.type == kInt4; }

expanders::Tensor unpackBits(const expanders::Tensor& bytes, int64_t axis, int64_t bits) {
  using namespace expanders;
  Tensor wide = insertAxis(cast(bytes, bytes.scope().builder().getI32Type()), axis + 1);
  Tensor field = along(bytes.scope().iota({8 / bits}, 0), axis + 1, wide.rank());
  Tensor shifted = wide;
  for (int64_t next = 1; next < 8 / bits; ++next)
    shifted =
        where(equal(field, next),
              cast(insertAxis(bytes, axis + 1) / (1 << (next * bits)), wide.element()), shifted);
  return apply(ScalarOp::Bitand, {shifted, (1 << bits) - 1});
}

expanders::Tensor WeightReader::readNibbles(expanders::Scope& scope, const TensorProto& tensor) {
  using namespace expanders;
  gk::Shape shape(tensor.shape.begin(), tensor.shape.end());
  if (!scope.requireValid(shape)) return scope.poison();
  int64_t count = gk::product(shape).constantPart();
  TensorProto bytes = tensor;
  bytes.type = kUInt8;
  bytes.shape = {(count + 1) / 2};
  Tensor codes =
      reshape(slice(flatten(unpackBits(read(scope, bytes), 0, 4)), 0, {0, count}), shape);
  if (tensor.type == kUInt4) return cast(codes, elementFor(scope, kUInt8));
  return cast(where(codes < 8, codes, codes - 16), scope.builder().getI8Type());
}

}  // namespace ingot::onnx
