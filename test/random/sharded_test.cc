/*!
 * \file sharded_test.cc
 * \brief Random graphs with random shardings against the interpreter, on the ranks of `mpirun`.
 *
 * INGOT_RANDOM_SEEDS=FIRST:COUNT picks them.
 */
#include <gtest/gtest.h>

#include "compiler/import/load.h"
#include "compiler/import/sharding.h"
#include "dialects/mesh.h"
#include "runtime/ranks/job.h"
#include "test/random/generator.h"
#include "test/random/trial.h"

namespace ingot::test {
namespace {

Sharding drawSharding(mlir::func::FuncOp graph, int64_t ranks, Dice& dice) {
  Sharding sharding{.mesh = {{"a", ranks}}};
  if (ranks % 2 == 0 && dice.percent(ranks > 2 ? 70 : 10))
    sharding.mesh = {{"a", ranks / 2}, {"b", 2}};
  auto draw = [&](const std::string& name, mlir::Type type, int percent) {
    std::vector<std::optional<std::string>> axes(gk::shapeOf(type).size());
    for (const auto& [along, size] : sharding.mesh) {
      if (!axes.empty() && dice.percent(percent)) axes[dice.below(std::ssize(axes))] = along;
    }
    sharding.tensors[name] = axes;
  };
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes()))
    draw(gk::inputName(graph, position), type, 70);
  for (auto [position, type] : llvm::enumerate(graph.getResultTypes())) {
    if (!gk::updatedInput(graph, position)) draw(gk::outputName(graph, position), type, 40);
  }
  return sharding;
}

TEST(ShardedGraphs, MatchTheInterpreter) {
  if (!runtime::findJob().isLaunched) GTEST_SKIP() << "test/sharding/random.test runs it";
  uint64_t first = 0;
  uint64_t count = 0;
  auto [left, right] = llvm::StringRef(std::getenv("INGOT_RANDOM_SEEDS")).split(':');
  ASSERT_FALSE(left.getAsInteger(10, first) || right.getAsInteger(10, count));
  for (uint64_t seed = first; seed < first + count; ++seed) {
    LoadedGraph owner = LoadedGraph::withContext();
    RandomGraph random = generateGraph(owner.context.get(), seed);
    mlir::func::FuncOp graph = *random.graph;
    Dice dice(seed);
    llvm::cantFail(applySharding(graph, drawSharding(graph, runtime::findJob().localRanks, dice)));
    graph->setAttr(gk::kWholeAttr, mlir::UnitAttr::get(owner.context.get()));
    const NamedSizes& sizes = random.runs[seed % random.runs.size()];
    std::map<std::string, int64_t> split;
    for (const std::string& name : gk::splitSizeNames(graph)) split[name] = sizes.at(name);
    ASSERT_TRUE(mlir::succeeded(specialize(graph, split))) << "seed " << seed;

    Verdict verdict =
        tryOnRanks(graph, sizes, seed, seed % 8 == 2 ? Device::kCudaSim : Device::kCpu);
    std::string text;
    llvm::raw_string_ostream(text) << graph;
    ASSERT_EQ(verdict.message, "") << "INGOT_RANDOM_SEEDS=" << seed << ":1\n" << text;
  }
}

}  // namespace
}  // namespace ingot::test
