/*!
 * \file cuda_fixture.h
 * \brief Loads a graph for CUDA, on the stand-in for the driver.
 */
#pragma once

#include <gtest/gtest.h>

#include "compiler/check/check.h"
#include "compiler/check/inputs.h"
#include "compiler/pipeline.h"
#include "dialects/gk.h"
#include "mlir/Parser/Parser.h"
#include "runtime/gpu/program.h"
#include "runtime/thread_pool.h"
#include "test/gpu/fake_driver.h"

namespace ingot::test {

using runtime::DType;
using runtime::Model;
using runtime::Status;
using runtime::TensorView;
using runtime::gpu::DeviceMemory;

#define EXPECT_OK(status) EXPECT_EQ((status).message(), "")
#define EXPECT_SAYS(status, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, (status).message())

class Cuda : public testing::Test {
 protected:
  Cuda() {
    gpu = {};
    context.loadDialect<gk::GKDialect, mlir::func::FuncDialect>();
  }

  void TearDown() override {
    tensors.clear();
    model.reset();
    EXPECT_TRUE(gpu.memory.empty());
    EXPECT_EQ(gpu.graphs, 0);
    EXPECT_EQ(gpu.contexts, 0);
  }

  Status load(const std::string& text, CompileOptions options = {}) {
    module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    options.device = Device::kCudaSim;
    gpu.twin = llvm::cantFail(compile(graph(), options));
    gpu.twinCode = std::move(*runtime::CodeImage::map(gpu.twin));
    options.device = Device::kCuda;
    runtime::Result<Model> loaded = Model::create(llvm::cantFail(compile(graph(), options)));
    if (loaded.ok()) model = std::move(*loaded);
    return loaded.status();
  }

  mlir::func::FuncOp graph() { return *module->getOps<mlir::func::FuncOp>().begin(); }
  runtime::gpu::Program& program() { return *model->program(); }

  /*! \brief The stand-in's memory is the host's, so a test can read and write it. */
  template <typename T>
  TensorView onDevice(int64_t count, T value, int64_t skipped = 0) {
    DeviceMemory& memory =
        tensors.emplace_back(std::move(*program().allocate(4 * (count + skipped))));
    T* data = static_cast<T*>(memory.get()) + skipped;
    std::fill_n(data, count, value);
    return {std::is_integral_v<T> ? DType::kInt32 : DType::kFloat32,
            {&extents.emplace_back(count), 1},
            data};
  }
  static float first(const TensorView& tensor) { return *static_cast<float*>(tensor.data); }

  Status enqueue(const TensorView& x, const TensorView& y, CUstream stream = nullptr) {
    return program().enqueue({&x, 1}, {&y, 1}, stream);
  }

  void expectToMatchInterpreter(const std::map<std::string, int64_t>& sizes = {}) {
    llvm::Expected<std::vector<runtime::Tensor>> inputs = makeInputs(model->plan(), sizes, 0, pool);
    ASSERT_TRUE(static_cast<bool>(inputs));
    llvm::Expected<CheckReport> report = checkModel(
        graph(), *model, {.compile = {.device = Device::kCuda}}, runtime::viewsOf(*inputs));
    ASSERT_TRUE(static_cast<bool>(report)) << llvm::toString(report.takeError());
    EXPECT_EQ(report->mismatch.value_or(""), "");
  }

  FakeGpu& gpu = fakeGpu();
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  runtime::ThreadPool pool{1};
  std::optional<Model> model;
  std::vector<DeviceMemory> tensors;
  std::deque<int64_t> extents;
};

}  // namespace ingot::test
