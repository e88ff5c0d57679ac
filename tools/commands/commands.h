/*!
 * \file commands.h
 * \brief The commands of `ingot`, and what they are told. It needs neither CLI11 nor MLIR.
 */
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/options.h"

namespace ingot {
enum class Stage : uint8_t;
}  // namespace ingot

namespace ingot::tools {

enum class ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

struct Options {
  std::string graph;
  CompileOptions compile;
  std::optional<Device> target;  //!< As `--target` gave it; `compile.device` is what follows.
  int threads = 0;               //!< Zero means every processor.
  std::map<std::string, int64_t> dims;
  uint64_t seed = 0;
  std::string sharding;  //!< The path of a JSON file, or nothing.

  // ingot run
  std::optional<std::string> inputFolder;
  std::vector<std::string> inputFiles;  //!< Each is `NAME=FILE`.
  std::optional<std::string> outputFolder;

  // ingot compile, ingot calibrate
  std::string outputFile;
  std::optional<Stage> emit;
  bool wantsPtx = false;

  // ingot check
  std::vector<std::string> paths;

  // ingot bench, ingot explain, ingot ops
  bool json = false;

  // ingot explain
  std::string htmlFile;

  // ingot ops
  std::vector<std::string> names;
  bool markdown = false;

  // ingot expand, ingot split, ingot estimate
  std::string request;
  std::string flags;  //!< The path of the second document of a split request.
};

ExitStatus runCommand(const Options& options);
ExitStatus compileCommand(const Options& options);
ExitStatus checkCommand(const Options& options);
ExitStatus benchCommand(const Options& options);
ExitStatus explainCommand(const Options& options);
ExitStatus calibrateCommand(const Options& options);
ExitStatus opsCommand(const Options& options);
ExitStatus expandCommand(const Options& options);
ExitStatus splitCommand(const Options& options);
ExitStatus estimateCommand(const Options& options);

/*! \brief The stage that `--emit` knows by this name. */
std::optional<Stage> findStage(std::string_view name);

/*! \brief Prints a failure's one message to stderr. */
ExitStatus fail(std::string_view message);
ExitStatus failUsage(std::string_view message);

/*! \brief Adds text to stdout. */
void printResult(std::string_view text);

/*! \brief Writes out what is buffered for stdout. If that fails, says so and returns false. */
bool flushResults();

}  // namespace ingot::tools
