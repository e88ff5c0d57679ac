/*!
 * \file json.cc
 * \brief A report as JSON.
 */
#include "llvm/Support/JSON.h"

#include "compiler/explain/forms.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"

namespace ingot::explanation {
namespace {

using llvm::StringRef;

std::string valid(const std::string& name) {
  return llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name);
}

/*! \brief Escapes what could end a script element or steer a terminal, which only strings hold. */
std::string inert(StringRef json) {
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(json, units);
  std::string text;
  text.reserve(units.size());
  for (llvm::UTF16 unit : units) {
    if (unit <= '~' && unit != '<') {
      text += static_cast<char>(unit);
    } else {
      llvm::raw_string_ostream(text) << "\\u" << llvm::format_hex_no_prefix(unit, 4);
    }
  }
  return text;
}

class Writer {
 public:
  Writer(llvm::raw_ostream& out, unsigned indent) : json_(out, indent) {}

  void write(const Report& report) {
    json_.object([&] {
      field("name", report.name);
      field("machine", report.machine);
      field("fusion", report.fusion);
      json_.attributeObject("sizes", [&] {
        for (const auto& [name, size] : report.sizes) json_.attribute(valid(name), size);
      });
      if (!report.mesh.empty()) {
        json_.attributeObject("mesh", [&] {
          for (const auto& [name, size] : report.mesh) json_.attribute(valid(name), size);
        });
        field("rank", report.rank);
        field("collectives", report.collectives);
      }
      field("total", report.total);
      field("kernels", report.kernels);
      field("tensors", report.tensors);
      field("removed_ops", report.removedOps);
    });
  }

 private:
  template <typename Value>
  void field(StringRef key, const Value& value) {
    json_.attributeBegin(key);
    write(value);
    json_.attributeEnd();
  }

  void number(StringRef key, double value, int decimals = 0) {
    json_.attributeBegin(key);
    json_.rawValue([&](llvm::raw_ostream& out) { out << llvm::format("%.*f", decimals, value); });
    json_.attributeEnd();
  }

  /*! \brief Null if it is empty. */
  void reason(StringRef key, const std::string& text) {
    json_.attribute(key, text.empty() ? llvm::json::Value(nullptr) : valid(text));
  }

  void figures(const Figures& figures) {
    number("predicted_us", figures.predictedMicros, 4);
    number("bytes", figures.bytesRead + figures.bytesWritten);
    number("bytes_read", figures.bytesRead);
    number("bytes_written", figures.bytesWritten);
    number("operations", figures.operations);
  }

  template <typename Element>
  void write(const std::vector<Element>& elements) {
    json_.array([&] {
      for (const Element& element : elements) write(element);
    });
  }

  void write(std::integral auto integer) { json_.value(integer); }
  void write(const std::string& name) { json_.value(valid(name)); }
  void write(const std::pair<size_t, size_t>& edge) { write(std::vector{edge.first, edge.second}); }
  void write(const std::variant<int64_t, std::string>& extent) {
    std::visit([&](const auto& value) { write(value); }, extent);
  }
  void write(const Figures& total) {
    json_.object([&] { figures(total); });
  }

  void write(const Machine& machine) {
    json_.object([&] {
      field("target", machine.target);
      field("name", machine.name);
      field("cores", machine.cores);
      number("peak_operations_per_us", machine.peakOperationsPerMicro, 4);
      number("memory_bytes_per_us", machine.memoryBytesPerMicro, 4);
    });
  }

  void write(const Collective& collective) {
    json_.object([&] {
      field("kernel", collective.kernel);
      field("kind", collective.kind);
      reason("combiner", collective.combiner);
      field("axis", collective.axis);
      field("ranks", collective.ranks);
      field("tensors", collective.tensors);
      number("bytes", collective.bytes);
      number("predicted_us", collective.predictedMicros, 4);
      field("overlaps", collective.overlaps);
    });
  }

  void write(const Kernel& kernel) {
    json_.object([&] {
      field("name", kernel.name);
      field("skeleton", kernel.skeleton);
      field("ops", kernel.ops);
      figures(kernel.figures);
      reason("apart", kernel.apart);
      field("members", kernel.members);
    });
  }

  void write(const Member& member) {
    json_.object([&] {
      field("ops", member.ops);
      figures(member.figures);
      field("code", member.code);
      field("schedules", member.schedules);
      field("reads", member.reads);
      field("writes", member.writes);
      field("edges", member.edges);
    });
  }

  void write(const Schedule& schedule) {
    json_.object([&] {
      field("skeleton", schedule.skeleton);
      field("lanes", schedule.lanes);
      field("grain", schedule.grain);
      field("split", schedule.split);
      field("stream", schedule.stream);
      field("team", schedule.team);
    });
  }

  void write(const Read& read) {
    json_.object([&] {
      field("tensor", read.tensor);
      field("ops", read.ops);
      reason("reason", read.reason);
    });
  }

  void write(const Write& stored) {
    json_.object([&] {
      field("tensor", stored.tensor);
      field("op", stored.op);
    });
  }

  void write(const Tensor& tensor) {
    json_.object([&] {
      field("name", tensor.name);
      field("dtype", tensor.dtype);
      field("shape", tensor.shape);
      json_.attribute("kernel", tensor.writer);
      field("output", tensor.isOutput);
    });
  }

  llvm::json::OStream json_;
};

}  // namespace

std::string toJson(const Report& report, unsigned indent) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Writer(out, indent).write(report);
  return inert(text) + "\n";
}

}  // namespace ingot::explanation
