/*!
 * \file calls_test.cc
 * \brief The C API: arguments, layouts and streams.
 */
#include <cstring>
#include <thread>

#include "test/api/models.h"

namespace ingot::test {
namespace {

TEST(Calls, ACheckFailsAsTheCallWouldAndTouchesNothing) {
  Loaded model = load(artifactOf(scaledSum()));
  auto refuses = [&](const char* words, auto spoil) {
    ScaledSumCall call(3, 5);
    spoil(call);
    for (auto* function : {ingot_model_check, ingot_model_run})
      EXPECT_FAILS(function(model.get(), call.inputs, 2, &call.output, 1), INGOT_INVALID_ARGUMENT,
                   words);
    EXPECT_EQ(call.y.values, Host({3, 5}).values);
  };
  refuses("size 'columns' is 5 in input 'x' but 4", [](auto& call) { call.bias.shape[0] = 4; });
  refuses("has type int32, expected float32",
          [](auto& call) { call.inputs[0].dtype = INGOT_INT32; });
  refuses("unknown type 4294967295", [](auto& call) { std::memset(&call.output.dtype, 255, 4); });
  refuses("output 'y' has shape [2, 5]", [](auto& call) { call.y.shape[0] = 2; });
  refuses("negative extent", [](auto& call) { call.x.shape[0] = -3; });
  refuses("no shape", [](auto& call) { call.inputs[1].shape = nullptr; });
  refuses("input 'x' has no buffer", [](auto& call) { call.inputs[0].data = nullptr; });
  refuses("overlaps input 'x'", [](auto& call) { call.inputs[0].data = call.output.data; });

  ScaledSumCall call(3, 5);
  EXPECT_FAILS(ingot_model_run(model.get(), call.inputs, 1, &call.output, 1),
               INGOT_INVALID_ARGUMENT, "got 1 inputs, expected 2");
  EXPECT_FAILS(ingot_model_run(nullptr, call.inputs, 2, &call.output, 1), INGOT_INVALID_ARGUMENT,
               "NULL");
  EXPECT_FAILS(ingot_stream_wait(model.get(), nullptr), INGOT_INVALID_ARGUMENT, "no streams");
  std::thread([] { EXPECT_STREQ(ingot_error_message(), ""); }).join();
  EXPECT_EQ(ingot_model_check(model.get(), call.inputs, 2, &call.output, 1), INGOT_OK);
  EXPECT_EQ(call.y.values, Host({3, 5}).values);
  EXPECT_TRUE(call.givesTheRightBits(model));
  EXPECT_TRUE(ScaledSumCall(0, 5).givesTheRightBits(model));
}

TEST(Calls, AskForOutputsWhoseShapeTheDataDecide) {
  Graph graph;
  Tensor x = graph.input("x", kF32, {Size::named("n")});
  graph.output("y", call("Sort", {call("Compress", {x, call("Lt", {57.0, x})})}));
  Loaded model = load(artifactOf(graph));
  Floats y;
  auto provide = [](void* context, size_t, ingot_tensor* output) {
    auto* values = static_cast<Floats*>(context);
    values->resize(output->shape[0]);
    output->data = values->data();
    return 0;
  };
  for (const auto& [count, expected] :
       {std::pair(122, Floats{58, 58, 59, 59, 60, 60}), {5, {}}, {60, {58, 59}}}) {
    Host given({count});
    ingot_tensor input = given.tensor();
    ASSERT_EQ(ingot_model_run_providing(model.get(), &input, 1, provide, &y), INGOT_OK);
    EXPECT_EQ(y, expected);
    auto refuse = [](void*, size_t, ingot_tensor*) { return 1; };
    EXPECT_NE(ingot_model_run_providing(model.get(), &input, 1, refuse, nullptr), INGOT_OK);
    int64_t extent = 0;
    int64_t* shape = &extent;
    EXPECT_NE(ingot_model_output_shapes(model.get(), &input, 1, &shape), INGOT_OK);
  }
}

TEST(Calls, TakeAnyLayout) {
  Loaded model = load(artifactOf(scaledSum()));
  ScaledSumCall call(2, 3);
  Floats turned = {0, 3, 1, 4, 2, 5}, wide(12, -1);
  const int64_t columnMajor[] = {1, 2}, backwards[] = {-6, -2};
  alignas(4) char odd[13];
  std::memcpy(odd + 1, call.bias.values.data(), 12);
  call.inputs[0].data = turned.data();
  call.inputs[0].strides = columnMajor;
  call.inputs[1].data = odd + 1;
  call.output.data = &wide[10];
  call.output.strides = backwards;
  ASSERT_EQ(call.run(model), INGOT_OK);
  EXPECT_EQ(wide, Floats({40, -1, 24, -1, 12, -1, 10, -1, 3, -1, 0, -1}));
}

TEST(Calls, TakeManyTensors) {
  Graph graph;
  Tensor sum = graph.constant(0, kF32);
  for (int i = 0; i < 40; ++i) sum = sum + graph.input("x" + std::to_string(i), kF32, {2});
  graph.output("sum", sum);
  EXPECT_EQ(evaluate(load(artifactOf(graph)), std::vector(40, Host({2}, 1))), Floats({40, 80}));
}

Graph lookUp() {
  Graph graph;
  Tensor table = graph.input("table", kF32, {4});
  graph.output("y", gather(table, graph.input("i", DType::kInt32, {}), 0));
  return graph;
}

TEST(Calls, ABadIndexFailsOnlyItsOwnCall) {
  Loaded model = load(artifactOf(lookUp()));
  Host table({4}, 10), y({});
  int32_t index = 4;
  ingot_tensor inputs[] = {table.tensor(), {&index, INGOT_INT32}}, output = y.tensor();
  EXPECT_FAILS(ingot_model_run(model.get(), inputs, 2, &output, 1), INGOT_INDEX_OUT_OF_RANGE,
               "Gather");
  index = 3;
  EXPECT_EQ(ingot_model_run(model.get(), inputs, 2, &output, 1), INGOT_OK);
  EXPECT_EQ(y.values[0], 13);
}

// The sanitizers cannot follow the simulator from one stack to another.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
TEST(Streams, QueueCallsOnTheDevicesMemory) {
  Loaded loaded = load(artifactOf(lookUp(), {.device = Device::kCudaSim}));
  const ingot_model* model = loaded.get();
  void* stream = &loaded;
  Host table({4}, 10), y({});
  int32_t index = 2;
  ingot_tensor tensors[] = {table.tensor(), {&index, INGOT_INT32}, y.tensor()};
  for (ingot_tensor& tensor : tensors) {
    size_t bytes = tensor.rank == 0 ? 4 : 16;
    void* host = tensor.data;
    ASSERT_EQ(ingot_stream_allocate(model, stream, bytes, &tensor.data), INGOT_OK);
    ASSERT_EQ(ingot_stream_copy(model, stream, tensor.data, host, bytes), INGOT_OK);
  }
  auto run = [&] { return ingot_stream_run(model, stream, tensors, 2, tensors + 2, 1); };
  ASSERT_EQ(run(), INGOT_OK);
  ASSERT_EQ(ingot_stream_copy(model, stream, y.values.data(), tensors[2].data, 4), INGOT_OK);
  ASSERT_EQ(ingot_stream_wait(model, stream), INGOT_OK);
  EXPECT_EQ(y.values[0], 12);

  index = 4;
  ASSERT_EQ(ingot_stream_copy(model, stream, tensors[1].data, &index, 4), INGOT_OK);
  EXPECT_EQ(run(), INGOT_OK);
  EXPECT_FAILS(ingot_stream_wait(model, stream), INGOT_INDEX_OUT_OF_RANGE, "index out of range");

  const int64_t repeated = 0;
  tensors[0].strides = &repeated;
  EXPECT_FAILS(run(), INGOT_INVALID_ARGUMENT, "must be in row-major order");
  tensors[0].strides = nullptr;
  void* huge = nullptr;
  EXPECT_FAILS(ingot_stream_allocate(model, stream, SIZE_MAX, &huge), INGOT_OUT_OF_MEMORY,
               "cannot allocate");

  // The simulator notices memory that is gone.
  ASSERT_EQ(ingot_stream_forget(model, stream), INGOT_OK);
  EXPECT_EQ(run(), INGOT_DEVICE_ERROR);
}
#endif

}  // namespace
}  // namespace ingot::test
