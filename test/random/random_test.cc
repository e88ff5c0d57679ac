/*!
 * \file random_test.cc
 * \brief Compiled random graphs against the interpreter.
 *
 * INGOT_RANDOM_SEEDS=FIRST:COUNT picks them. With FIRST:COUNT:N, only every Nth seed runs on all
 * targets, and the rest on this processor alone, which takes a fifth of the time.
 */
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "compiler/import/load.h"
#include "compiler/pipeline.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/IR/Verifier.h"
#include "test/random/generator.h"
#include "test/random/minimise.h"
#include "test/random/trial.h"

namespace ingot::test {
namespace {

constexpr uint64_t kDefaultSeeds = 200;
constexpr int kMaxFailures = 10;

class RandomGraphs : public testing::Test {
 protected:
  RandomGraphs() { context.loadDialect<gk::GKDialect, mlir::func::FuncDialect>(); }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

std::string textOf(mlir::func::FuncOp graph) {
  std::string text;
  llvm::raw_string_ostream(text) << graph;
  return text;
}

TEST_F(RandomGraphs, DefaultSeedsUseEveryPrimitiveAndType) {
  // Importers and passes make these.
  llvm::StringSet<> seen = {"gk.composite", "gk.kernel", "gk.yield",
                            "gk.weight",    "gk.attend", "gk.collective"};
  for (uint64_t seed = 0; seed < kDefaultSeeds; ++seed) {
    RandomGraph random = generateGraph(&context, seed);
    for (mlir::Operation& op : random.graph->front().without_terminator()) {
      seen.insert(op.getName().getStringRef());
      seen.insert(gk::dtypeName(gk::elementOf(op.getResult(0))));
    }
  }
  for (mlir::RegisteredOperationName op : context.getRegisteredOperationsByDialect("gk")) {
    EXPECT_TRUE(seen.contains(op.getStringRef())) << op.getStringRef().str();
  }
  for (const runtime::DTypeInfo& type : runtime::kDTypes) {
    EXPECT_TRUE(seen.contains(type.name)) << type.name;
  }
}

TEST_F(RandomGraphs, ThoseThatOnceFailedPass) {
  // With these, each graph meets every kind of data, placement and machine.
  constexpr uint64_t kSeeds = 3;
  const NamedSizes sizes = {{"n", 37}, {"m", 5}, {"n_or_1", 1}};
  int graphs = 0;
  for (const auto& file : std::filesystem::directory_iterator(INGOT_INPUTS "/found")) {
    LoadedGraph graph = llvm::cantFail(loadGraph(file.path().string()));
    for (uint64_t seed = 0; seed < kSeeds; ++seed)
      EXPECT_EQ(tryGraph(graph.function(), {sizes, sizes}, seed, Targets::kAll).message, "")
          << file;
    ++graphs;
  }
  EXPECT_GT(graphs, 0);
}

TEST_F(RandomGraphs, MatchTheInterpreter) {
  uint64_t first = 0;
  uint64_t count = kDefaultSeeds;
  uint64_t every = 1;
  if (const char* seeds = std::getenv("INGOT_RANDOM_SEEDS")) {
    auto [left, right] = llvm::StringRef(seeds).split(':');
    auto [middle, last] = right.split(':');
    ASSERT_FALSE(left.getAsInteger(10, first) || middle.getAsInteger(10, count) ||
                 (!last.empty() && last.getAsInteger(10, every)) || every == 0)
        << "INGOT_RANDOM_SEEDS must be FIRST:COUNT or FIRST:COUNT:N";
  }
  // Each trial is a child process, which inherits what LLVM sets up on first use.
  llvm::cantFail(compile(*generateGraph(&context, 0).graph, {.threads = 1}));

  int failures = 0;
  double telling = 0;
  for (uint64_t seed = first; seed < first + count && failures < kMaxFailures; ++seed) {
    RandomGraph random = generateGraph(&context, seed);
    ASSERT_TRUE(mlir::succeeded(mlir::verify(*random.graph))) << "seed " << seed;
    Targets targets = seed % every == 0 ? Targets::kAll : Targets::kHost;
    Verdict verdict = tryGraph(*random.graph, random.runs, seed, targets);
    telling += verdict.telling;
    if (verdict.kind == Verdict::Kind::kPassed) continue;
    minimise(random.graph, [&](mlir::func::FuncOp smaller) {
      Verdict other = tryGraph(smaller, random.runs, seed, targets);
      if (other.kind != verdict.kind) return false;
      verdict = std::move(other);
      return true;
    });
    ADD_FAILURE() << "INGOT_RANDOM_SEEDS=" << seed << ":1\n"
                  << verdict.message << "\n"
                  << textOf(*random.graph);
    ++failures;
  }
  if (failures > 0 || count < kDefaultSeeds) return;
  RecordProperty("telling", std::to_string(telling / count));
  EXPECT_GT(telling / count, 0.8) << "too many results are NaN or loosely bounded to test much";
}

}  // namespace
}  // namespace ingot::test
