/*!
 * \file new_composite.cc
 * \brief Adds the composite SoftCap from outside Ingot, and compiles a graph that names it.
 *
 * Usage: new_composite FILE.ingot
 */
#include <ingot/compiler.h>

#include <iostream>

namespace {

/*! \brief cap * tanh(x / cap) */
std::vector<ingot::Tensor> softCap(const std::vector<ingot::Tensor>& inputs,
                                   const ingot::Attributes& attributes) {
  const ingot::Tensor& x = inputs[0];
  double cap = std::get<double>(attributes.at("cap"));
  if (cap <= 0) x.graph().fail("the cap must be positive");
  return {cap * ingot::call("Tanh", {x / cap})};
}

constexpr const char* kGraph = R"(
  func.func @capped(%x: tensor<2x4xf32> {gk.name = "x"}) -> (tensor<2x4xf32> {gk.name = "y"}) {
    %y = gk.composite "SoftCap"(%x) with {cap = 2.0} : (tensor<2x4xf32>) -> tensor<2x4xf32>
    return %y : tensor<2x4xf32>
  })";

std::optional<ingot::Diagnostic> compileTo(const std::string& path) {
  std::optional<ingot::Diagnostic> error = ingot::define({.name = "SoftCap",
                                                          .inputs = {"x"},
                                                          .outputs = {"y"},
                                                          .attributes = {{"cap", 30.0}},
                                                          .formula = softCap});
  if (error) return error;
  ingot::Result<ingot::Graph> graph = ingot::Graph::parseMlir(kGraph);
  if (!graph) return graph.error();
  ingot::Result<ingot::Artifact> artifact = ingot::compile(*graph);
  return artifact ? artifact->save(path) : artifact.error();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: new_composite FILE.ingot\n";
    return 2;
  }
  std::optional<ingot::Diagnostic> error = compileTo(argv[1]);
  if (error) std::cerr << error->str() << "\n";
  return error ? 1 : 0;
}
