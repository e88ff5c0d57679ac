/*!
 * \file accumulate_gradient.cc
 * \brief Builds the backward step of a biased ReLU, whose bias gradient adds up over the calls.
 */
#include <ingot/compiler.h>
#include <ingot/runtime.h>

#include <iostream>

int main() {
  ingot::Graph graph("relu_backward");
  ingot::Shape shape = {ingot::Size::named("batch"), 2};
  ingot::Tensor dy = graph.input("dy", ingot::DType::kFloat32, shape);
  ingot::Tensor y = graph.input("y", ingot::DType::kFloat32, shape);
  ingot::Tensor dx = ingot::call("ReluGrad", {dy, y});
  graph.output("dx", dx);
  graph.output("dbias", reshape(reduce(ingot::Combine::kSum, dx, {0}), {2}),
               ingot::Write::kAccumulate);

  ingot::Result<ingot::Artifact> artifact = ingot::compile(graph);
  if (!artifact) {
    std::cerr << artifact.error().str() << "\n";
    return 1;
  }

  float dyData[] = {1, 2, 3, 4, 5, 6};
  float yData[] = {1, 0, 1, 1, 0, 1};
  float dxData[6];
  float dbias[] = {0, 0};
  const int64_t matrix[] = {3, 2};
  const int64_t row[] = {2};
  // What accumulates is read too, so it is also an input.
  const ingot_tensor inputs[] = {{dyData, INGOT_FLOAT32, 2, matrix, nullptr},
                                 {yData, INGOT_FLOAT32, 2, matrix, nullptr},
                                 {dbias, INGOT_FLOAT32, 1, row, nullptr}};
  const ingot_tensor outputs[] = {{dxData, INGOT_FLOAT32, 2, matrix, nullptr}, inputs[2]};

  ingot_model* model = nullptr;
  ingot_status status =
      ingot_model_load_memory(artifact->bytes().data(), artifact->bytes().size(), nullptr, &model);
  for (int step = 0; step < 2 && status == INGOT_OK; ++step)
    status = ingot_model_run(model, inputs, 3, outputs, 2);
  ingot_model_release(model);
  if (status != INGOT_OK) {
    std::cerr << ingot_error_message() << "\n";
    return 1;
  }
  std::cout << "dbias after two steps: " << dbias[0] << " " << dbias[1] << "\n";
}
