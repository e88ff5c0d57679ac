/*!
 * \file command_line.cc
 * \brief Parses the command line and calls a command. See docs/command-line.md.
 */
#include "tools/command_line.h"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "runtime/ranks/mpi.h"
#include "runtime/thread_pool.h"
#include "tools/commands/commands.h"

namespace ingot::tools {
namespace {

/*! \brief A whole decimal number, not negative. CLI11 would read `010` as 8, and wrap `-1`. */
template <typename Integer>
Integer parseCount(std::string_view text) {
  Integer count = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) {
    throw CLI::ValidationError("expected a count, not '" + std::string(text) + "'");
  }
  return count;
}

/*! \brief An empty path is most often a shell variable that was never set. */
std::string parsePath(const std::string& path, const std::string& kind) {
  if (path.empty()) throw CLI::ValidationError("expected a " + kind + ", not an empty string");
  return path;
}

Fusion parseFusion(const std::string& level) {
  if (level == "none") return Fusion::kNone;
  if (level == "vertical") return Fusion::kVertical;
  if (level == "all") return Fusion::kAll;
  throw CLI::ValidationError("expected none, vertical or all, not '" + level + "'");
}

Precision parsePrecision(const std::string& type) {
  if (type == "source") return Precision::kSource;
  if (type == "bf16") return Precision::kBFloat16;
  if (type == "f16") return Precision::kFloat16;
  throw CLI::ValidationError("expected source, bf16 or f16, not '" + type + "'");
}

Device parseDevice(const std::string& target) {
  if (target == "cpu") return Device::kCpu;
  if (target == "cuda") return Device::kCuda;
  if (target == "cuda-sim") return Device::kCudaSim;
  throw CLI::ValidationError("expected cpu, cuda or cuda-sim, not '" + target + "'");
}

/*! \brief Adds a flag with one value, which `accept` stores or refuses by throwing. */
CLI::Option* addValue(CLI::App& command, const std::string& flag, const std::string& value,
                      const std::string& help, const std::function<void(std::string)>& accept) {
  return command.add_option(flag)->description(help)->type_name(value)->each(accept);
}

CLI::Option* repeatable(CLI::Option* option) {
  return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void addDim(Options& options, const std::string& text) {
  size_t equals = text.rfind('=');
  if (equals == 0 || equals == std::string::npos) {
    throw CLI::ValidationError("expected NAME=SIZE, not '" + text + "'");
  }
  std::string name = text.substr(0, equals);
  if (!options.dims.emplace(name, parseCount<int64_t>(text.substr(equals + 1))).second) {
    throw CLI::ValidationError("'" + name + "' is given twice");
  }
}

void addThreads(CLI::App& command, Options& options) {
  addValue(command, "--threads", "N", "How many threads to use; all processors by default",
           [&](const std::string& text) {
             constexpr int kMost = runtime::ThreadPool::kMaxThreads;
             options.threads = options.compile.threads = parseCount<int>(text);
             if (options.threads >= 1 && options.threads <= kMost) return;
             throw CLI::ValidationError("expected 1 to " + std::to_string(kMost) + ", not " + text);
           });
}

void addCpu(CLI::App& command, Options& options) {
  addValue(command, "--cpu", "NAME", "LLVM's name of a processor; native by default",
           [&](const std::string& name) { options.compile.cpu = name == "native" ? "" : name; });
}

void addMachine(CLI::App& command, Options& options) {
  addCpu(command, options);
  addValue(command, "--machine", "FILE", "Plans for the machine that `ingot calibrate` described",
           [&](const std::string& path) { options.compile.machine = parsePath(path, "file"); });
}

void addGpu(CLI::App& command, Options& options) {
  addValue(command, "--gpu", "ARCH", "The GPU, such as sm_80; this machine's by default, or sm_90",
           [&](const std::string& name) { options.compile.gpu = name; });
}

/*! \brief A command that compiles a graph.  */
CLI::App& addCommand(CLI::App& app, const std::string& name, const std::string& help,
                     Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  addValue(command, "--target", "cpu|cuda|cuda-sim", "Where the code runs; cpu by default",
           [&](const std::string& target) { options.target = parseDevice(target); });
  addGpu(command, options);
  command.add_flag("--tf32", options.compile.tf32, "Lets a GPU multiply float32 matrices in TF32");
  addValue(command, "--precision", "source|bf16|f16", "Rounds the factors of products with weights",
           [&](const std::string& type) { options.compile.precision = parsePrecision(type); });
  addMachine(command, options);
  addValue(command, "--fusion", "none|vertical|all", "How much to fuse; all by default",
           [&](const std::string& level) { options.compile.fusion = parseFusion(level); });
  addThreads(command, options);
  repeatable(addValue(command, "--dim", "NAME=SIZE", "Fixes a dynamic size",
                      [&](const std::string& text) { addDim(options, text); }));
  return command;
}

void addSharding(CLI::App& command, Options& options) {
  addValue(command, "--sharding", "FILE", "Splits the graph among the ranks of a mesh",
           [&](const std::string& path) { options.sharding = parsePath(path, "file"); });
}

void addRank(CLI::App& command, Options& options) {
  addSharding(command, options);
  addValue(command, "--rank", "N", "Whose part of a sharded graph; an artifact needs it",
           [&](const std::string& text) { options.compile.rank = parseCount<int>(text); });
}

void addGraph(CLI::App& command, Options& options, const std::string& help) {
  command.add_option("GRAPH", options.graph, help)->type_name("")->required();
}

void addNoCache(CLI::App& command, Options& options) {
  command.add_flag_callback(
      "--no-cache", [&] { options.compile.cache = false; },
      "Neither reads nor writes the compile cache");
}

CLI::Option* addTune(CLI::App& command, Options& options) {
  return command.add_flag("--tune", options.compile.tune,
                          "Times several schedules for each kernel, and keeps the fastest");
}

void addSeed(CLI::App& command, Options& options) {
  addValue(command, "--seed", "N", "The seed of the random inputs; 0 by default",
           [&](const std::string& text) { options.seed = parseCount<uint64_t>(text); });
}

CLI::App& addRun(CLI::App& app, Options& options) {
  CLI::App& command = addCommand(app, "run", "Run a graph on given or random inputs", options);
  addGraph(command, options, "A .json, .info, .onnx, .mlir or .ingot file");
  CLI::Option* folder =
      addValue(command, "--inputs", "DIR", "Reads DIR/NAME.npy for each input",
               [&](const std::string& path) { options.inputFolder = parsePath(path, "folder"); });
  repeatable(addValue(command, "--input", "NAME=FILE.npy", "Reads one input",
                      [&](const std::string& text) {
                        if (text.find('=') == std::string::npos) {
                          throw CLI::ValidationError("expected NAME=FILE.npy, not '" + text + "'");
                        }
                        options.inputFiles.push_back(text);
                      }))
      ->excludes(folder);
  addValue(command, "--outputs", "DIR", "Writes DIR/NAME.npy for each output and updated input",
           [&](const std::string& path) { options.outputFolder = parsePath(path, "folder"); });
  addSharding(command, options);
  addNoCache(command, options);
  addTune(command, options);
  addSeed(command, options);
  return command;
}

CLI::App& addCompile(CLI::App& app, Options& options) {
  CLI::App& command = addCommand(app, "compile", "Compile a graph to a .ingot file", options);
  addGraph(command, options, "A .json, .info, .onnx or .mlir file");
  command.add_option("-o,--output", options.outputFile, "The file to write")->type_name("FILE");
  CLI::Option* emit = addValue(
      command, "--emit", "gk|kernels|llvm|asm|ptx", "Writes a stage as text instead",
      [&](const std::string& stage) {
        options.wantsPtx = stage == "ptx";
        options.emit = findStage(stage);
        if (options.emit) return;
        throw CLI::ValidationError("expected gk, kernels, llvm, asm or ptx, not '" + stage + "'");
      });
  addRank(command, options);
  addNoCache(command, options);
  addTune(command, options)->excludes(emit);
  command.callback([&] {
    if (!options.emit && options.outputFile.empty()) throw CLI::RequiredError("-o or --emit");
  });
  return command;
}

CLI::App& addCheck(CLI::App& app, Options& options) {
  CLI::App& command =
      addCommand(app, "check", "Compare compiled code with the reference interpreter", options);
  command.add_option("GRAPH_OR_DIR", options.paths, "Graphs, and folders to search for them")
      ->type_name("")
      ->required();
  addSharding(command, options);
  addSeed(command, options);
  return command;
}

CLI::App& addBench(CLI::App& app, Options& options) {
  CLI::App& command = addCommand(app, "bench", "Time each kernel beside a plain copy", options);
  addGraph(command, options, "A .json, .info, .onnx, .mlir or .ingot file");
  command.add_flag("--json", options.json, "Prints the report as JSON");
  addSeed(command, options);
  addTune(command, options);
  command.callback([&] { options.compile.cache = false; });  // It reports the time to compile.
  return command;
}

CLI::App& addExplain(CLI::App& app, Options& options) {
  CLI::App& command =
      addCommand(app, "explain", "Show the kernels, and why each boundary is there", options);
  addGraph(command, options, "A .json, .info, .onnx or .mlir file");
  CLI::Option* json = command.add_flag("--json", options.json, "Prints the report as JSON");
  addValue(command, "--html", "FILE", "Writes the report as one self-contained page",
           [&](const std::string& path) { options.htmlFile = parsePath(path, "file"); })
      ->excludes(json);
  addRank(command, options);
  return command;
}

CLI::App& addCalibrate(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("calibrate", "Measure this machine for --machine");
  addValue(command, "-o,--output", "FILE", "The description to write",
           [&](const std::string& path) { options.outputFile = parsePath(path, "file"); })
      ->required();
  addCpu(command, options);
  addThreads(command, options);
  return command;
}

CLI::App& addOps(CLI::App& app, Options& options) {
  CLI::App& command = *app.add_subcommand("ops", "List the composite ops");
  command.add_option("NAME", options.names, "Only these")->type_name("");
  command.add_flag("--markdown", options.markdown, "Prints the op reference")
      ->excludes(command.add_flag("--json", options.json, "Prints the list as JSON"));
  return command;
}

CLI::App& addRequest(CLI::App& app, const std::string& name, const std::string& help,
                     Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("REQUEST", options.request, "A JSON file")->type_name("")->required();
  if (name == "expand") return command;
  addMachine(command, options);
  addGpu(command, options);
  if (name == "split") {
    command.add_option("FLAGS", options.flags, "A JSON file of MindSpore's flags")->type_name("");
  }
  return command;
}

/*! \brief Some flags mean a GPU, and none may contradict another. */
void settleDevice(Options& options) {
  CompileOptions& compile = options.compile;
  const char* needsGpu = !compile.gpu.empty() ? "--gpu" : options.wantsPtx ? "--emit ptx" : nullptr;
  compile.device = options.target.value_or(needsGpu ? Device::kCuda : Device::kCpu);
  if (compile.tf32 && compile.machine.empty()) needsGpu = "--tf32";
  if (compile.device == Device::kCpu && needsGpu) {
    throw CLI::ValidationError(std::string(needsGpu) + " needs --target cuda or cuda-sim");
  }
  if (compile.device != Device::kCpu && !compile.cpu.empty()) {
    throw CLI::ValidationError("--cpu needs --target cpu");
  }
}

ExitStatus dispatch(int argc, char** argv) {
  Options options;
  CLI::App app("Ingot compiles tensor graphs to fused kernels for CPUs and NVIDIA GPUs.", "ingot");
  app.set_version_flag("--version", "ingot " INGOT_VERSION);
  app.require_subcommand(0, 1);
  const std::pair<CLI::App&, ExitStatus (*)(const Options&)> commands[] = {
      {addRun(app, options), runCommand},
      {addCompile(app, options), compileCommand},
      {addCheck(app, options), checkCommand},
      {addBench(app, options), benchCommand},
      {addExplain(app, options), explainCommand},
      {addCalibrate(app, options), calibrateCommand},
      {addOps(app, options), opsCommand},
      {addRequest(app, "expand", "Expand a MindSpore op into primitives", options), expandCommand},
      {addRequest(app, "split", "Split a MindSpore graph into kernels", options), splitCommand},
      {addRequest(app, "estimate", "Say what MindSpore kernels gain by sharing a launch", options),
       estimateCommand},
  };
  std::string expected = "expected a command: ";
  for (const auto& [parser, command] : commands) {
    expected += (command == runCommand        ? ""
                 : command == estimateCommand ? " or "
                                              : ", ") +
                parser.get_name();
  }
  try {
    app.parse(argc, argv);
    settleDevice(options);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    printResult(text.str());
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && !app.remaining().empty()) {
      return failUsage(expected + ", not '" + app.remaining().front() + "'");
    }
    return failUsage(error.what());
  }
  for (const auto& [parser, command] : commands) {
    if (parser.parsed()) return command(options);
  }
  return failUsage(expected);
}

}  // namespace
}  // namespace ingot::tools

void ingot_main(int argc, char** argv) {
  using namespace ingot::tools;
  ExitStatus status = dispatch(argc, argv);
  if (!flushResults()) status = ExitStatus::kFailure;
  if (status == ExitStatus::kSuccess) ingot::runtime::finishMpi();
  // The destructors of LLVM's globals would only free memory.
  std::_Exit(static_cast<int>(status));
}
