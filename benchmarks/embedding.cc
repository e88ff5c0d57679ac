/*!
 * \file embedding.cc
 * \brief What the libraries add to a host: a small call, loading, and a hit in the compile cache.
 *
 * Usage: ingot-embedding [GRAPH_OR_DIR]. See docs/performance.md.
 */
#include <ingot/compiler.h>
#include <ingot/runtime.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

namespace {

namespace fs = std::filesystem;

/*! \brief The median, over some rounds, of the mean time of a call in microseconds. */
template <typename Call>
double microsOf(int rounds, int calls, const Call& call) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    times.push_back(taken.count() / calls);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void check(ingot_status status) {
  if (status != INGOT_OK) throw std::runtime_error(ingot_error_message());
}

template <typename T>
T valueOf(ingot::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().str());
  return *std::move(result);
}

void timeSmallCall(const char* label, const ingot::Size& extent, bool varies = false) {
  ingot::Graph graph;
  ingot::Tensor x = graph.input("x", ingot::DType::kFloat32, {extent});
  graph.output("z", x * graph.input("y", ingot::DType::kFloat32, {extent}) + 1);
  ingot::Artifact artifact = valueOf(ingot::compile(graph));
  ingot_model* model = nullptr;
  check(ingot_model_load_memory(artifact.bytes().data(), artifact.bytes().size(), nullptr, &model));

  // A host seldom passes the same addresses twice running.
  float data[8][16] = {};
  int64_t shape = 16;
  ingot_tensor tensors[8];
  for (int i = 0; i < 8; ++i) tensors[i] = {data[i], INGOT_FLOAT32, 1, &shape, nullptr};
  size_t turn = 0;
  double empty = microsOf(21, 100'000, ingot_version);
  double call = microsOf(21, 100'000, [&] {
    if (varies) shape ^= 31;
    const ingot_tensor* first = &tensors[turn++ % 6];
    check(ingot_model_run(model, first, 2, first + 2, 1));
  });
  std::printf("x * y + 1 on 16 floats, %s: %.3f us a call; an empty call %.3f us\n", label, call,
              empty);
  ingot_model_release(model);
}

void timeFiles(const fs::path& root, const fs::path& scratch) {
  std::vector<fs::path> graphs = {root};
  if (fs::is_directory(root)) graphs.assign(fs::recursive_directory_iterator(root), {});
  std::vector<std::pair<double, fs::path>> reading, hitting, loading;
  std::string file = scratch / "graph.ingot";
  for (const fs::path& path : graphs) {
    if (path.extension() != ".json" && path.extension() != ".info") continue;
    ingot::Graph graph = valueOf(ingot::Graph::load(path));
    if (auto error = valueOf(ingot::compile(graph)).save(file))
      throw std::runtime_error(error->str());
    reading.emplace_back(microsOf(3, 1, [&] { valueOf(ingot::Graph::load(path)); }), path);
    hitting.emplace_back(microsOf(3, 1, [&] { valueOf(ingot::compile(graph)); }), path);
    loading.emplace_back(microsOf(3, 1,
                                  [&] {
                                    ingot_model* model = nullptr;
                                    check(ingot_model_load(file.c_str(), nullptr, &model));
                                    ingot_model_release(model);
                                  }),
                         path);
  }
  if (reading.empty()) throw std::runtime_error(root.string() + ": found no graph");
  std::printf("graphs: %zu\n", reading.size());
  for (auto [label, times] :
       {std::pair("reading the graph", reading), std::pair("a hit in the cache", hitting),
        std::pair("loading the artifact", loading)}) {
    std::ranges::sort(times);
    std::printf("%s: median %.3f ms, worst %.3f ms (%s)\n", label,
                times[times.size() / 2].first / 1000, times.back().first / 1000,
                times.back().second.filename().c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  fs::path scratch = fs::temp_directory_path() / ("ingot-embedding-" + std::to_string(getpid()));
  fs::create_directory(scratch);
  setenv("INGOT_CACHE_DIR", scratch.c_str(), 1);
  unsetenv("INGOT_CACHE_BYTES");
  int status = 0;
  try {
    timeSmallCall("static", 16);
    timeSmallCall("dynamic", ingot::Size::named("n"));
    timeSmallCall("another size each time", ingot::Size::named("n"), true);
    if (argc > 1) timeFiles(argv[1], scratch);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  fs::remove_all(scratch);
  return status;
}
