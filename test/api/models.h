/*!
 * \file models.h
 * \brief Small models, and calls of them, through the public headers alone.
 */
#pragma once

#include <gtest/gtest.h>
#include <ingot/compiler.h>
#include <ingot/runtime.h>

#include <memory>
#include <numeric>

namespace ingot::test {

using Floats = std::vector<float>;
using Extents = std::vector<int64_t>;
using Loaded = std::unique_ptr<ingot_model, decltype(&ingot_model_release)>;

inline constexpr DType kF32 = DType::kFloat32;

/*! \brief One thread compiles, because the thread sanitizer cannot see inside the compiler. */
inline Artifact artifactOf(const Graph& graph, CompileOptions options = {}) {
  options.cache = false;
  options.threads = 1;
  Result<Artifact> artifact = compile(graph, options);
  if (!artifact) throw std::runtime_error(artifact.error().str());
  return *std::move(artifact);
}

inline Loaded load(const Artifact& artifact, const ingot_options* options = nullptr) {
  ingot_model* model = nullptr;
  if (ingot_model_load_memory(artifact.bytes().data(), artifact.bytes().size(), options, &model))
    throw std::runtime_error(ingot_error_message());
  return {model, ingot_model_release};
}

/*! \brief `y = (x + bias) * x` on x [rows, columns]. Without fusion, it needs a workspace. */
inline Graph scaledSum() {
  Graph graph("scaled_sum");
  Tensor x = graph.input("x", kF32, {Size::named("rows"), Size::named("columns")});
  Tensor bias = graph.input("bias", kF32, {Size::named("columns")});
  graph.output("y", (x + bias) * x);
  return graph;
}

struct Host {
  explicit Host(Extents extents, float first = 0)
      : shape(std::move(extents)),
        values(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies())) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = first + static_cast<float>(i % 61);
  }

  ingot_tensor tensor() {
    return {values.data(), INGOT_FLOAT32, static_cast<int32_t>(shape.size()), shape.data(),
            nullptr};
  }

  Extents shape;
  Floats values;
};

/*! \brief The arguments of one call of `scaledSum`, and what it must give. */
struct ScaledSumCall {
  ScaledSumCall(int64_t rows, int64_t columns, float first = 0)
      : x({rows, columns}, first), bias({columns}, 1), y({rows, columns}) {
    for (size_t i = 0; i < x.values.size(); ++i)
      expected.push_back((x.values[i] + bias.values[i % columns]) * x.values[i]);
  }

  ingot_status run(const Loaded& model) {
    return ingot_model_run(model.get(), inputs, 2, &output, 1);
  }
  bool givesTheRightBits(const Loaded& model) {
    std::ranges::fill(y.values, -1);
    return run(model) == INGOT_OK && y.values == expected;
  }

  Host x, bias, y;
  ingot_tensor inputs[2] = {x.tensor(), bias.tensor()};
  ingot_tensor output = y.tensor();
  Floats expected;
};

/*! \brief The only output of a model of float32 tensors. */
inline Floats evaluate(const Loaded& model, std::vector<Host> given) {
  std::vector<ingot_tensor> inputs;
  inputs.reserve(given.size());
  for (Host& input : given) inputs.push_back(input.tensor());
  Extents shape(ingot_model_output(model.get(), 0)->rank);
  int64_t* place = shape.data();
  EXPECT_EQ(ingot_model_output_shapes(model.get(), inputs.data(), inputs.size(), &place), INGOT_OK);
  Host result(shape);
  ingot_tensor output = result.tensor();
  EXPECT_EQ(ingot_model_run(model.get(), inputs.data(), inputs.size(), &output, 1), INGOT_OK)
      << ingot_error_message();
  return result.values;
}

#define EXPECT_FAILS(call, status, words)                                    \
  do {                                                                       \
    EXPECT_EQ(call, status);                                                 \
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, ingot_error_message()); \
  } while (false)

}  // namespace ingot::test
