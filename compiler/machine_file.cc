/*!
 * \file machine_file.cc
 * \brief A machine description as JSON.
 */
#include "compiler/machine_file.h"

#include <variant>

#include "codegen/cpu/machine.h"
#include "compiler/import/load.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ingot {
namespace {

using gk::Target;
using llvm::StringRef;
namespace json = llvm::json;

constexpr int64_t kVersion = 1;
constexpr size_t kMaxFileBytes = 1 << 16;
constexpr ptrdiff_t kMaxBrackets = 256;

enum class Scope : uint8_t { kBoth, kCpu, kGpu };

struct Field {
  StringRef key;
  std::variant<int64_t Target::*, double Target::*> member;
  double least;
  double most;
  Scope scope = Scope::kBoth;

  bool describes(const Target& target) const {
    return scope != (target.isGpu() ? Scope::kCpu : Scope::kGpu);
  }
};

constexpr Field kFields[] = {
    {"cores", &Target::cores, 1, 4096},
    {"threads_per_core", &Target::threadsPerCore, 256, 65536, Scope::kGpu},
    {"first_cache_bytes", &Target::firstCacheBytes, 1024, 1e9, Scope::kCpu},
    {"core_cache_bytes", &Target::coreCacheBytes, 1024, 1e9},
    {"shared_cache_bytes", &Target::sharedCacheBytes, 1024, 1e12},
    {"streaming_bytes", &Target::streamingBytes, 1024, 1e15, Scope::kCpu},
    {"launch_us", &Target::launchMicros, 0.001, 1e4},
    {"wake_us", &Target::wakeMicros, 0.001, 1e4, Scope::kCpu},
    {"memory_latency_us", &Target::memoryLatencyMicros, 0.001, 1e4, Scope::kGpu},
    {"cycles_per_us", &Target::cyclesPerMicro, 1, 1e6, Scope::kCpu},
    {"operations_per_us", &Target::operationsPerMicro, 1, 1e9},
    {"float64_operations_per_us", &Target::float64OperationsPerMicro, 1, 1e9, Scope::kGpu},
    {"multiply_adds_per_us", &Target::multiplyAddsPerMicro, 1, 1e9},
    {"float16_multiply_adds_per_us", &Target::float16MultiplyAddsPerMicro, 1, 1e9, Scope::kGpu},
    {"exponentials_per_us", &Target::exponentialsPerMicro, 1, 1e9},
    {"divisions_per_us", &Target::divisionsPerMicro, 1, 1e9},
    {"shuffles_per_us", &Target::shufflesPerMicro, 1, 1e9},
    {"gathers_per_us", &Target::gathersPerMicro, 1, 1e9, Scope::kCpu},
    {"core_cache_bytes_per_us", &Target::coreCacheBytesPerMicro, 1, 1e9, Scope::kCpu},
    {"shared_cache_read_bytes_per_us", &Target::cacheBytesPerMicro, 1, 1e9},
    {"shared_cache_write_bytes_per_us", &Target::cacheStoreBytesPerMicro, 1, 1e9},
    {"shared_cache_total_bytes_per_us", &Target::allCacheBytesPerMicro, 1, 1e11},
    {"memory_read_bytes_per_us", &Target::memoryBytesPerMicro, 1, 1e9},
    {"memory_write_bytes_per_us", &Target::memoryStoreBytesPerMicro, 1, 1e9},
    {"memory_stream_bytes_per_us", &Target::streamBytesPerMicro, 1, 1e9, Scope::kCpu},
    {"memory_total_bytes_per_us", &Target::allMemoryBytesPerMicro, 1, 1e11},
    {"memory_total_read_bytes_per_us", &Target::allMemoryLoadBytesPerMicro, 1, 1e11},
    {"memory_total_write_bytes_per_us", &Target::allMemoryStoreBytesPerMicro, 1, 1e11},
    {"link_latency_us", &Target::linkMicros, 0.001, 1e6},
    {"link_bytes_per_us", &Target::linkBytesPerMicro, 0.001, 1e9},
};

template <typename... Arguments>
llvm::Error refuse(const char* format, Arguments&&... arguments) {
  return llvm::createStringError(llvm::formatv(format, arguments...).str());
}

llvm::Error assign(Target& target, const Field& field, const json::Value& value) {
  const auto* whole = std::get_if<int64_t Target::*>(&field.member);
  double number = value.getAsNumber().value_or(NAN);
  if (!(number >= field.least && number <= field.most) || (whole && !value.getAsInteger())) {
    return refuse("'{0}' must be a {1}number from {2} to {3}, not {4}", field.key,
                  whole ? "whole " : "", llvm::format("%.16g", field.least),
                  llvm::format("%.16g", field.most), value);
  }
  if (whole) {
    target.** whole = static_cast<int64_t>(number);
  } else {
    target.*std::get<double Target::*>(field.member) = number;
  }
  return llvm::Error::success();
}

llvm::Expected<Target> defaultsFor(const json::Object& object, Defaults defaults) {
  if (object.getInteger("version") != kVersion) return refuse("'version' must be {0}", kVersion);
  StringRef device = object.getString("device").value_or("");
  if (device != "cpu" && device != "cuda") return refuse(R"('device' must be "cpu" or "cuda")");
  StringRef key = device == "cpu" ? "cpu" : "gpu";
  StringRef name = object.getString(key).value_or("");
  if (object.get(key) && name.empty()) return refuse("'{0}' must be a name", key);
  return defaults(device == "cpu" ? Device::kCpu : Device::kCuda, name.str());
}

llvm::Expected<Target> parse(StringRef text, Defaults defaults) {
  // The parser recurses, and no description nests at all.
  if (text.size() > kMaxFileBytes || text.count('[') + text.count('{') > kMaxBrackets) {
    return refuse("is too large to be a machine description");
  }
  text.consume_front(kByteOrderMark);
  llvm::Expected<json::Value> document = json::parse(text);
  if (!document) return refuse("is not JSON: {0}", llvm::toString(document.takeError()));
  const json::Object* object = document->getAsObject();
  if (!object) return refuse("is not a JSON object");
  llvm::Expected<Target> target = defaultsFor(*object, defaults);
  if (!target) return target;

  // First, because the bandwidths that the file leaves out follow from it.
  if (int64_t cores = object->getInteger("cores").value_or(0); cores > 0 && !target->isGpu())
    codegen::cpu::assumeCores(*target, cores);
  for (const json::Object::value_type* entry : json::sortedElements(*object)) {
    StringRef key = entry->first;
    if (key == "version" || key == "device" || key == (target->isGpu() ? "gpu" : "cpu")) continue;
    const Field* field = llvm::find_if(kFields, [&](const Field& f) { return f.key == key; });
    if (field == std::end(kFields) || !field->describes(*target)) {
      return refuse("unknown key {0} for a {1}", json::Value(key), target->isGpu() ? "GPU" : "CPU");
    }
    if (llvm::Error error = assign(*target, *field, entry->second)) return error;
  }
  return target;
}

}  // namespace

llvm::Expected<Target> readMachineFile(const std::string& path, Defaults defaults) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return refuse("{0}: cannot read: {1}", path, file.getError().message());
  llvm::Expected<Target> target = parse((*file)->getBuffer(), defaults);
  if (!target) return refuse("{0}: {1}", path, llvm::toString(target.takeError()));
  return target;
}

std::vector<double> numbersOf(const Target& target) {
  std::vector<double> numbers;
  for (const Field& field : kFields)
    numbers.push_back(std::visit([&](auto at) -> double { return target.*at; }, field.member));
  return numbers;
}

std::string printMachineFile(const Target& target, bool namesCpu) {
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", kVersion);
    json.attribute("device", target.isGpu() ? "cuda" : "cpu");
    if (target.isGpu()) json.attribute("gpu", target.gpu);
    if (!target.isGpu() && namesCpu) json.attribute("cpu", target.cpu);
    for (const Field& field : kFields) {
      if (!field.describes(target)) continue;
      double value = std::visit([&](auto at) -> double { return target.*at; }, field.member);
      value = std::clamp(value, field.least, field.most);
      json.attributeBegin(field.key);
      json.rawValue([&](llvm::raw_ostream& raw) {
        raw << llvm::format(value < 100 ? "%.3g" : "%.0f", value);
      });
      json.attributeEnd();
    }
  });
  return text + "\n";
}

}  // namespace ingot
