/*!
 * \file graph_test.cc
 * \brief The C++ API: building, loading and compiling graphs, and their diagnostics.
 */
#include <thread>

#include "test/api/models.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using Formula = std::function<Tensor(const Tensor&)>;

Graph graphOf(const Formula& formula) {
  Graph graph;
  graph.output("y", formula(graph.input("x", kF32, {Size::named("n"), 3})));
  return graph;
}

/*! \brief On the rows 0 1 2 and 3 4 5. */
Floats valuesOf(const Formula& formula) {
  return evaluate(load(artifactOf(graphOf(formula))), {Host({2, 3})});
}

std::string mistakeOf(const Graph& graph, const CompileOptions& options = {.cache = false}) {
  Result<Artifact> artifact = compile(graph, options);
  return artifact ? "" : artifact.error().str();
}

TEST(Graph, EachPrimitiveMeansWhatItSays) {
  using X = const Tensor&;
  EXPECT_EQ(valuesOf([](X x) { return (1 - x) * 2.0 / -x.graph().constant(4, kF32); }),
            Floats({-0.5, 0, 0.5, 1, 1.5, 2}));
  EXPECT_EQ(valuesOf([](X x) { return call("Select", {call("Lt", {x, 2}), 9, x}); }),
            Floats({9, 9, 2, 3, 4, 5}));
  EXPECT_EQ(valuesOf([](X x) { return cast(cast(x, DType::kInt8) / 2, kF32); }),
            Floats({0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(valuesOf([](X x) { return transpose(x, {-1, 0}); }), Floats({0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(valuesOf([](X x) {
              return slice(reshape(x, {x.extent(0) * 3}), 0, x.extent(0) * 3 - 1, 3, -2);
            }),
            Floats({5, 3, 1}));
  EXPECT_EQ(valuesOf([](X x) { return concat({x, reduce(Combine::kSum, x, {1})}, 1); }),
            Floats({0, 1, 2, 3, 3, 4, 5, 12}));
  EXPECT_EQ(valuesOf([](X x) { return broadcast(reduce(Combine::kMax, x, {0, 1}), {2, 1}); }),
            Floats({5, 5}));
  EXPECT_EQ(valuesOf([](X x) { return reduce(Combine::kMin, reduce(Combine::kSum, x, {}), {0}); }),
            Floats({0, 1, 2}));
  EXPECT_EQ(valuesOf([](X x) { return scan(Combine::kProduct, x, -1); }),
            Floats({0, 0, 0, 3, 12, 60}));
  EXPECT_EQ(valuesOf([](X x) { return gather(x, 2 - x.graph().iota(2), 1); }),
            Floats({2, 1, 5, 4}));
  EXPECT_EQ(valuesOf([](X x) { return matmul(x, transpose(x, {1, 0})); }), Floats({5, 14, 14, 50}));
  EXPECT_EQ(valuesOf([](X x) { return x.graph().valueOf(max(x.extent(0) * 7 / 4, 1), kF32); }),
            Floats({3}));
  EXPECT_EQ(valuesOf([](X x) { return call("CumSum", {x}, {{"axis", 0}}); }),
            Floats({0, 1, 2, 3, 5, 7}));
  EXPECT_EQ(valuesOf([](X x) { return x; }), Host({2, 3}).values);
}

TEST(Graph, AnOutputAccumulatesInTheKernelThatComputesIt) {
  Graph graph;
  Tensor x = graph.input("x", kF32, {Size::named("n"), 3});
  graph.output("total", reduce(Combine::kSum, x * x, {1}), Write::kAccumulate);
  std::string report = *explain(graph, {}, Format::kJson);
  EXPECT_NE(report.find("\"kernel0\""), std::string::npos);
  EXPECT_EQ(report.find("\"kernel1\""), std::string::npos);

  Loaded model = load(artifactOf(graph));
  Host given({2, 3}), total({2, 1}, 100);
  ingot_tensor tensors[] = {given.tensor(), total.tensor()};
  for (int call = 0; call < 2; ++call)
    ASSERT_EQ(ingot_model_run(model.get(), tensors, 2, tensors + 1, 1), INGOT_OK);
  EXPECT_EQ(total.values, Floats({110, 201}));
}

TEST(Graph, UpdatesSeeTheOldValues) {
  Graph graph;
  Tensor a = graph.input("a", kF32, {2}), b = graph.input("b", kF32, {2});
  graph.update(a, b);
  graph.update(b, a * 2);
  Host first({2}, 1), second({2}, 10);
  ingot_tensor inputs[] = {first.tensor(), second.tensor()}, outputs[2] = {};
  ASSERT_EQ(ingot_model_run(load(artifactOf(graph)).get(), inputs, 2, outputs, 2), INGOT_OK);
  EXPECT_EQ(first.values, Floats({10, 11}));
  EXPECT_EQ(second.values, Floats({2, 4}));
}

TEST(Graph, KeepsItsFirstMistake) {
  Graph graph;
  Tensor x = graph.input("x", kF32, {2, 3});
  Tensor doubled = x + x;
  EXPECT_FALSE(graph.error());
  Tensor bad = doubled + graph.input("b", kF32, {4});
  graph.output("y", matmul(call("Softmax", {bad}), bad));
  EXPECT_EQ(graph.error()->node, "Add(1)");
  EXPECT_EQ(graph.error()->cause, "cannot broadcast [2, 3] with [4]");
  EXPECT_EQ(mistakeOf(graph), "Add(1): cannot broadcast [2, 3] with [4]");
  EXPECT_EQ(bad.extent(1), 1);
  EXPECT_EQ(callAll("LayerNorm", {bad, bad, bad}).size(), 3);
  EXPECT_EQ(doubled.shape(), Shape({2, 3}));
}

TEST(Graph, NamesEachKindOfMistake) {
  using X = const Tensor&;
  const std::pair<Formula, const char*> cases[] = {
      {[](X x) { return call("exp", {x}); }, "exp(0): no primitive or composite"},
      {[](X x) { return call("Exp", {x, x}); }, "takes 1 operand, not 2"},
      {[](X x) { return call("Exp", {x}, {{"base", 2}}); }, "takes no attributes"},
      {[](X x) { return call("Softmax", {x}, {{"axes", 0}}); },
       "has no attribute 'axes'; it takes axis"},
      {[](X x) { return call("Select", {call("Lt", {x, 0}), 1, 2}); }, "needs a tensor to choose"},
      {[](X x) { return x + call("Add", {1, 2}); }, "needs a tensor among its operands"},
      {[](X x) { return concat({}, 0); }, "Concat(0): needs a tensor"},
      {[](X x) { return x + Graph().constant(1, kF32); }, "belongs to another graph"},
      {[](X x) { return x + cast(x, DType::kInt8); }, "needs operands of one type"},
      {[](X x) { return cast(x, DType::kInt8) * 0.5; }, "0.5 is no integer"},
      {[](X x) { return cast(x, static_cast<DType>(99)); }, "no element type 99"},
      {[](X x) { return transpose(x, {0, 0}); }, "axis 0 is named twice"},
      {[](X x) { return slice(x, 1, 2, 2); }, "Slice(0): "},
      {[](X x) { return x + x.graph().input("x", kF32, {}); }, "two inputs are named 'x'"},
      {[](X x) { return x.graph().input("z", kF32, {-1}); },
       "input 'z': shape [-1] has a negative"},
      {[](X x) { return x.graph().iota(Size::named("elsewhere")); }, "elsewhere"},
      {[](X x) { return x.graph().update(x + x, x), x; }, "only an input can be updated"},
  };
  for (const auto& [formula, words] : cases)
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, mistakeOf(graphOf(formula)));
  EXPECT_EQ(mistakeOf(Graph()), "the graph has no outputs");
  EXPECT_EQ(mistakeOf(scaledSum(), {.gpu = "sm_80"}),
            "the options gpu and tf32 need the target cuda or cuda-sim");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "unknown CPU 'z80'",
                      mistakeOf(scaledSum(), {.cpu = "z80"}));
}

TEST(Graph, LoadsAFile) {
  ScratchFolder folder;
  std::string text = R"(!T = tensor<?xf32, #gk.sizes<[n]>>
      func.func @negate(%x: !T) -> !T {
        %y = gk.neg %x : !T
        return %y : !T
      })";
  Graph graph = *Graph::load(folder.write("g.mlir", text), {{"n", 2}});
  Loaded model = load(artifactOf(graph));
  EXPECT_EQ(ingot_model_input(model.get(), 0)->shape[0], 2);
  EXPECT_EQ(evaluate(model, {Host({2}, 1)}), Floats({-1, -2}));
  graph.iota(3);
  EXPECT_EQ(graph.error()->cause, "a graph that was loaded cannot be changed");

  Diagnostic error =
      Graph::load(folder.write("bad.mlir", text.replace(text.find("neg "), 3, "not"))).error();
  EXPECT_EQ(error.file, folder.path("bad.mlir"));
  EXPECT_EQ(error.node, "not (line 3)");
  EXPECT_EQ(Graph::load(folder.path("none.json")).error().cause,
            "cannot read: No such file or directory");
  EXPECT_EQ(artifactOf(scaledSum()).save(folder.path("no/a"))->str(),
            folder.path("no/a") + ": cannot write: No such file or directory");
}

Graph manyKernels() {
  Graph graph;
  for (int64_t i = 1; i <= 12; ++i) {
    std::string name = std::to_string(i);
    graph.output("y" + name, call("Softmax", {graph.input("x" + name, kF32, {i, 100 * i + 1})}));
  }
  return graph;
}

TEST(Compile, GivesEachRankItsPartOfAShardedGraph) {
  Graph graph;
  graph.output("y", reduce(Combine::kSum, graph.input("x", kF32, {7, 3}), {0}));
  graph.shard({.mesh = {{"data", 2}}, .tensors = {{"x", {"data", std::nullopt}}}});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "x: float32[4, 3]", *explain(graph, {.rank = 0}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "x: float32[3, 3]", *explain(graph, {.rank = 1}));

  Artifact part = artifactOf(graph, {.rank = 1});
  ingot_model* model = nullptr;
  EXPECT_EQ(ingot_model_load_memory(part.bytes().data(), part.bytes().size(), nullptr, &model),
            INGOT_UNSUPPORTED);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "mpirun -n 2", ingot_error_message());

  graph.shard(*Sharding::parse(R"({"mesh": {"data": 2}, "tensors": {"z": []}})"));
  EXPECT_EQ(compile(graph).error().cause, "the graph has no input, weight or output 'z'");
}

TEST(Compile, GivesOneArtifactOnAnyThreads) {
  for (Device device : {Device::kCpu, Device::kCuda}) {
    CompileOptions options{.device = device,
                           .gpu = device == Device::kCuda ? "sm_90" : "",
                           .fusion = Fusion::kVertical,
                           .cache = false};
    Artifact expected = artifactOf(manyKernels(), options);
    std::vector<std::jthread> callers;
    for (options.threads = 2; options.threads <= 4; ++options.threads)
      callers.emplace_back([&, options] {
        EXPECT_TRUE(std::ranges::equal(compile(manyKernels(), options)->bytes(), expected.bytes()));
      });
  }
}

}  // namespace
}  // namespace ingot::test
