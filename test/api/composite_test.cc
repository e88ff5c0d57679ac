/*!
 * \file composite_test.cc
 * \brief The C++ API: composites from outside Ingot.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "test/api/models.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using Tensors = std::vector<Tensor>;

Composite unary(const std::string& name, const std::function<Tensor(const Tensor&)>& formula) {
  return {name, {"x"}, {"y"}, {}, [=](const Tensors& x, const Attributes&) {
            return Tensors{formula(x[0])};
          }};
}

Graph graphThatCalls(const std::string& op, const Attributes& attributes = {}) {
  Graph graph;
  graph.output("y", callAll(op, {graph.input("x", kF32, {Size::named("n")})}, attributes).back());
  return graph;
}

TEST(Composite, HasTypedAttributesAndCallsOthers) {
  auto formula = [](const Tensors& x, const Attributes& given) {
    Tensor shifted = x[0] - std::get<double>(given.at("shift"));
    return Tensors{shifted,
                   std::get<bool>(given.at("clip")) ? call("ReLU", {shifted}) : shifted * 2};
  };
  ASSERT_FALSE(
      define({"Shift", {"x"}, {"shifted", "y"}, {{"shift", 1.0}, {"clip", true}}, formula}));
  auto valuesOf = [](const Graph& graph) { return evaluate(load(artifactOf(graph)), {Host({3})}); };
  EXPECT_EQ(valuesOf(graphThatCalls("Shift")), Floats({0, 0, 1}));
  EXPECT_EQ(valuesOf(graphThatCalls("Shift", {{"shift", 2}, {"clip", false}})),
            Floats({-4, -2, 0}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "'shift'",
                      graphThatCalls("Shift", {{"shift", "far"}}).error()->cause);

  ScratchFolder folder;
  std::string path = folder.write("g.json", R"({"op": "g",
      "input_desc": [[{"tensor_name": "x", "shape": [3], "data_type": "float32"}]],
      "output_desc": [{"tensor_name": "y", "shape": [3], "data_type": "float32"}],
      "op_desc": [{"name": "Shift", "attr": [{"name": "shift", "value": 0.5}],
        "input_desc": [[{"tensor_name": "x", "shape": [3], "data_type": "float32"}]],
        "output_desc": [{"tensor_name": "y", "shape": [3], "data_type": "float32"}]}]})");
  EXPECT_EQ(valuesOf(*Graph::load(path)), Floats({-0.5, 0.5, 1.5}));
}

TEST(Composite, NeedsAFreeName) {
  auto same = [](const Tensor& x) { return x; };
  EXPECT_FALSE(define(unary("Mine", same)));
  for (const char* name : {"Mine", "Softmax", "Max", "ReduceSum"})
    EXPECT_EQ(define(unary(name, same))->cause, "an op already has this name");
  EXPECT_TRUE(define({.name = "Empty"}));
}

TEST(Composite, AFaultyFormulaIsADiagnostic) {
  using X = const Tensor&;
  static std::optional<Tensor> kept;
  const std::pair<Composite, const char*> cases[] = {
      {unary("Refuses", [](X x) { return x.graph().fail("not today"), x; }),
       "Refuses(0): not today"},
      {unary("Throws", [](X) -> Tensor { throw std::runtime_error("oh"); }), "Throws(0): oh"},
      {unary("ThrowsAnything", [](X) -> Tensor { throw 1; }), "threw an exception"},
      {unary("Recurs", [](X x) { return call("Recurs", {x}); }), "nested past the limit"},
      {unary("Inputs", [](X x) { return x.graph().input("z", kF32, {}); }), "cannot add an input"},
      {{"Short", {"x"}, {"y", "z"}, {}, [](const Tensors& x, const Attributes&) { return x; }},
       "gives 1 outputs, not 2"},
      {unary("Keeps", [](X x) { return x + (kept ? *kept : kept.emplace(x * x)); }),
       "outside the formula"},
  };
  for (const auto& [composite, words] : cases) {
    ASSERT_FALSE(define(composite));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words,
                        compile(graphThatCalls(composite.name), {.cache = false}).error().str());
  }
  EXPECT_TRUE(kept->shape().empty());
}

TEST(Composite, IsCachedByItsFormulaNotItsName) {
  ScratchFolder folder;
  for (float factor : {2.0F, 3.0F, 2.0F}) {
    pid_t child = fork();
    if (child == 0) {
      setenv("INGOT_CACHE_DIR", folder.path("").c_str(), 1);
      bool isDefined = !define(unary("Scale", [=](const Tensor& x) { return x * factor; }));
      _exit(isDefined &&
                    evaluate(load(*compile(graphThatCalls("Scale"))), {Host({1}, 1)})[0] == factor
                ? 0
                : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(folder.list().size(), 3);  // Two entries and the ledger.
}

}  // namespace
}  // namespace ingot::test
