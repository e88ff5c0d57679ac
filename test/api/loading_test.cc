/*!
 * \file loading_test.cc
 * \brief The C API: loading, saving and the signature.
 */
#include "test/api/models.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

TEST(Loading, AFileAndItsBytesAreOneModel) {
  ScratchFolder folder;
  Artifact artifact = artifactOf(scaledSum());
  ASSERT_EQ(ingot_model_save(load(artifact).get(), folder.path("a.ingot").c_str()), INGOT_OK);
  ASSERT_FALSE(artifact.save(folder.path("b.ingot")));
  EXPECT_EQ(folder.read("a.ingot"), folder.read("b.ingot"));

  ingot_model* model = nullptr;
  ASSERT_EQ(ingot_model_load(folder.path("a.ingot").c_str(), nullptr, &model), INGOT_OK);
  EXPECT_TRUE(ScaledSumCall(3, 5).givesTheRightBits({model, ingot_model_release}));
  ingot_model_release(nullptr);
}

TEST(Loading, EachFailureHasItsStatus) {
  ScratchFolder folder;
  Artifact artifact = artifactOf(scaledSum());
  std::vector<uint8_t> bytes(artifact.bytes().begin(), artifact.bytes().end());
  auto* model = reinterpret_cast<ingot_model*>(&bytes);
  EXPECT_FAILS(ingot_model_load(folder.path("none").c_str(), nullptr, &model), INGOT_FILE_ERROR,
               "none: cannot open: No such file");
  EXPECT_EQ(model, nullptr);
  EXPECT_FAILS(ingot_model_load(folder.write("text", "{}").c_str(), nullptr, &model),
               INGOT_BAD_ARTIFACT, "text: not an Ingot artifact");
  EXPECT_FAILS(ingot_model_load_memory(bytes.data(), 99, nullptr, &model), INGOT_BAD_ARTIFACT,
               "cut off");
  EXPECT_FAILS(ingot_model_load_memory(nullptr, 0, nullptr, &model), INGOT_BAD_ARTIFACT, "empty");
  EXPECT_FAILS(ingot_model_load(nullptr, nullptr, &model), INGOT_INVALID_ARGUMENT, "NULL");
  EXPECT_FAILS(ingot_model_save(load(artifactOf(scaledSum())).get(), folder.path("no/a").c_str()),
               INGOT_FILE_ERROR, "cannot write");

  auto loadWith = [&](const ingot_options& options) {
    return ingot_model_load_memory(bytes.data(), bytes.size(), &options, &model);
  };
  constexpr size_t kSize = sizeof(ingot_options);
  EXPECT_FAILS(loadWith({}), INGOT_INVALID_ARGUMENT, "INGOT_OPTIONS_INIT");
  EXPECT_FAILS(loadWith({kSize, -1}), INGOT_INVALID_ARGUMENT, "threads, not -1");
  EXPECT_FAILS(loadWith({.struct_size = kSize, .deallocate = [](void*, void*, size_t) {}}),
               INGOT_INVALID_ARGUMENT, "only one of allocate");
}

TEST(Loading, WeightsAreCopiedUnlessBorrowed) {
  ScratchFolder folder;
  Result<Graph> graph = Graph::load(folder.write("weighted.mlir", R"(
    func.func @weighted(%x: tensor<2xf32>) -> tensor<2xf32> {
      %w = gk.weight(dense_resource<w> : tensor<2xf32>) : tensor<2xf32>
      %y = gk.add %x, %w : tensor<2xf32>
      return %y : tensor<2xf32>
    }
    {-# dialect_resources: {builtin: {w: "0x040000000000803F00000040"}} #-})"));
  ASSERT_TRUE(graph) << graph.error().str();
  Artifact artifact = artifactOf(*graph);
  alignas(64) std::array<uint8_t, 16384> bytes;
  size_t size = artifact.bytes().size();
  ASSERT_LE(size, bytes.size());
  for (int borrows : {0, 1}) {
    std::ranges::copy(artifact.bytes(), bytes.begin());
    ingot_options options = INGOT_OPTIONS_INIT;
    options.borrow_bytes = borrows;
    ingot_model* model = nullptr;
    ASSERT_EQ(ingot_model_load_memory(bytes.data(), size, &options, &model), INGOT_OK);
    std::fill_n(&bytes[size - 8], 8, 0);
    Host x({2}, 10), y({2});
    ingot_tensor input = x.tensor(), output = y.tensor();
    ASSERT_EQ(ingot_model_run(model, &input, 1, &output, 1), INGOT_OK);
    EXPECT_EQ(y.values, borrows ? Floats({10, 11}) : Floats({11, 13}));
    ingot_model_release(model);
  }
}

TEST(Signature, NamesDynamicSizes) {
  Graph graph("flatten");
  Size batch = Size::named("batch"), seq = Size::named("seq");
  Tensor x = graph.input("x", DType::kBFloat16, {batch, seq, 8});
  Tensor count = graph.input("count", DType::kInt64, {});
  graph.output("y", reshape(x, {batch * seq, 8}));
  graph.update(count, count + 1);
  Loaded model = load(artifactOf(graph));

  EXPECT_STREQ(ingot_model_name(model.get()), "flatten");
  EXPECT_STREQ(ingot_model_target(model.get()), "cpu");
  EXPECT_EQ(ingot_model_input_count(model.get()), 2);
  EXPECT_EQ(ingot_model_output_count(model.get()), 2);
  EXPECT_EQ(ingot_model_input(model.get(), 2), nullptr);
  const ingot_tensor_spec& input = *ingot_model_input(model.get(), 0);
  EXPECT_STREQ(input.name, "x");
  EXPECT_STREQ(ingot_dtype_name(input.dtype), "bfloat16");
  EXPECT_EQ(ingot_dtype_bits(input.dtype), 16);
  EXPECT_EQ(Extents(input.shape, input.shape + input.rank), Extents({-1, -1, 8}));
  EXPECT_STREQ(input.sizes[1], "seq");
  EXPECT_STREQ(input.sizes[2], "8");
  EXPECT_STREQ(ingot_model_output(model.get(), 0)->sizes[0], "batch * seq");
  EXPECT_EQ(ingot_model_output(model.get(), 0)->updates, -1);
  EXPECT_EQ(ingot_model_output(model.get(), 1)->updates, 1);

  Extents given = {3, 5, 8}, found(2);
  ingot_tensor inputs[] = {{nullptr, INGOT_BFLOAT16, 3, given.data()}, {nullptr, INGOT_INT64}};
  int64_t* shapes[] = {found.data(), nullptr};
  ASSERT_EQ(ingot_model_output_shapes(model.get(), inputs, 2, shapes), INGOT_OK);
  EXPECT_EQ(found, Extents({15, 8}));
  given[2] = 7;
  EXPECT_FAILS(ingot_model_output_shapes(model.get(), inputs, 2, shapes), INGOT_INVALID_ARGUMENT,
               "input 'x' has shape [3, 5, 7], expected [batch, seq, 8]");
}

}  // namespace
}  // namespace ingot::test
