/*!
 * \file bench_report.cc
 * \brief Prints what `ingot bench` found.
 */
#include "tools/commands/bench_report.h"

#include "dialects/kernel/target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace ingot::tools {
namespace {

constexpr size_t kLineWidth = 100;

/*! \brief Such as `12.6 M`. */
std::string withPrefix(int64_t count) {
  if (count < 1000) return std::to_string(count) + " ";
  double scaled = count / 1e3;
  const char* prefix = "kMGTPE";
  while (scaled >= 1000) {
    scaled /= 1000;
    ++prefix;
  }
  return llvm::formatv("{0:f1} {1}", scaled, *prefix);
}

void printFigures(const Figures& figures, bool predicts, llvm::raw_ostream& out) {
  std::string predicted =
      predicts ? llvm::formatv("{0:f2} us", figures.predictedMicros).str() : "-";
  out << llvm::formatv("{0,11:f2} us{1,14}{2,10}B{3,12}{4,9:f0}%\n", figures.timing.micros,
                       predicted, withPrefix(figures.bytes),
                       llvm::StringRef(withPrefix(figures.operations)).rtrim(),
                       100 * figures.timing.shareOfLimit());
}

void printOps(llvm::ArrayRef<std::string> ops, llvm::raw_ostream& out) {
  std::string line;
  for (const std::string& op : ops) {
    if (!line.empty() && line.size() + op.size() + 3 > kLineWidth) {
      out << std::exchange(line, "") << ",\n";
    }
    line += (line.empty() ? "  " : ", ") + op;
  }
  if (!line.empty()) out << line << "\n";
}

void writeFigures(const Figures& figures, llvm::json::OStream& json) {
  auto rounded = [&](llvm::StringRef key, double value) {
    json.attributeBegin(key);
    json.rawValue(llvm::formatv("{0:f4}", value).str());
    json.attributeEnd();
  };
  rounded("measured_us", figures.timing.micros);
  rounded("predicted_us", figures.predictedMicros);
  rounded("limit_us", figures.timing.limitMicros);
  rounded("share_of_limit", figures.timing.shareOfLimit());
  json.attribute("bytes", figures.bytes);
  json.attribute("operations", figures.operations);
}

}  // namespace

void printTable(const BenchReport& report, llvm::raw_ostream& out) {
  const runtime::Plan& plan = report.plan;
  out << llvm::formatv("{0}: {1} in {2:f1} ms for ", plan.name,
                       report.wasCompiled ? "compiled" : "loaded", report.openMicros / 1000);
  if (plan.device == runtime::DeviceKind::kCpu) {
    out << plan.cpu << ", on " << report.threads << (report.threads == 1 ? " thread" : " threads");
  } else {
    out << "sm_" << plan.capability << ", on " << nameOf(plan.device);
  }
  for (auto [name, size] : llvm::zip(plan.symbols, report.symbols)) {
    out << ", " << name << " = " << size;
  }
  out << "\n\n";

  bool predicts = llvm::all_of(report.symbols, [](int64_t n) { return n == gk::kAssumedSize; });
  llvm::StringRef total = "whole call";
  size_t width = total.size();
  for (const runtime::Launch& launch : plan.launches) width = std::max(width, launch.name.size());
  auto printLabels = [&](llvm::StringRef name, llvm::StringRef skeleton) {
    out << llvm::left_justify(name, width + 2) << llvm::left_justify(skeleton, 11);
  };
  printLabels("kernel", "skeleton");
  out << llvm::formatv("{0,14}{1,14}{2,11}{3,12}{4,10}\n", "measured", "predicted", "bytes",
                       "operations", "of limit");
  for (auto [launch, figures] : llvm::zip(plan.launches, report.kernels)) {
    printLabels(launch.name, launch.skeleton);
    printFigures(figures, predicts, out);
    printOps(launch.ops, out);
  }
  printLabels(total, "");
  printFigures(report.call, predicts, out);
  out << "\nThe limit is a plain copy of the same bytes, timed in the same run.\n";
  if (report.hostMicros)
    out << llvm::formatv("The host takes {0:f2} us to queue a call.\n", *report.hostMicros);
  if (plan.device == runtime::DeviceKind::kCudaSim)
    out << "These are the simulator's times, which say nothing of a GPU's.\n";
  if (predicts) return;
  out << llvm::formatv("The prediction is for other sizes: {0:f2} us a call at {1} = {2}.\n",
                       report.call.predictedMicros, llvm::join(plan.symbols, " = "),
                       gk::kAssumedSize);
}

void printJson(const BenchReport& report, llvm::raw_ostream& out) {
  const runtime::Plan& plan = report.plan;
  llvm::json::OStream json(out, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("name", plan.name);
    json.attribute("target", nameOf(plan.device));
    if (plan.device == runtime::DeviceKind::kCpu) {
      json.attribute("cpu", plan.cpu);
      json.attribute("threads", report.threads);
    } else {
      json.attribute("gpu", "sm_" + std::to_string(plan.capability));
      json.attribute("host_us", report.hostMicros);
    }
    json.attribute(report.wasCompiled ? "compile_us" : "load_us", std::llround(report.openMicros));
    json.attributeObject("sizes", [&] {
      for (auto [name, size] : llvm::zip(plan.symbols, report.symbols)) json.attribute(name, size);
    });
    json.attributeObject("predicted_sizes", [&] {
      for (const std::string& name : plan.symbols) json.attribute(name, gk::kAssumedSize);
    });
    json.attributeArray("kernels", [&] {
      for (auto [launch, figures] : llvm::zip(plan.launches, report.kernels)) {
        json.object([&] {
          json.attribute("name", launch.name);
          json.attribute("skeleton", launch.skeleton);
          json.attribute("ops", llvm::json::Array(launch.ops));
          writeFigures(figures, json);
        });
      }
    });
    json.attributeObject("call", [&] { writeFigures(report.call, json); });
  });
  out << "\n";
}

}  // namespace ingot::tools
