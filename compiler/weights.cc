/*!
 * \file weights.cc
 * \brief Computes the weights of a plan, in the form in which its kernels read them.
 */
#include "compiler/weights.h"

#include "compiler/pipeline.h"
#include "compiler/progress.h"
#include "compiler/runtime_errors.h"
#include "dialects/weights.h"
#include "runtime/abi.h"
#include "runtime/artifact.h"
#include "runtime/thread_pool.h"

namespace ingot {
namespace {

using namespace mlir;
using runtime::TensorView;

TensorView viewOf(Value value, const void* data) {
  ArrayRef<int64_t> shape = cast<ShapedType>(value.getType()).getShape();
  return {*runtime::findDType(gk::dtypeName(gk::elementOf(value))),
          {shape.data(), shape.size()},
          const_cast<void*>(data)};
}

void copy(gk::WeightOp weight, uint8_t* to, runtime::Executor& executor) {
  // One table of embeddings can be most of a model.
  constexpr int64_t kPieceBytes = 2 << 20;
  StringRef bytes = bytesOf(weight);
  executor.parallelFor(llvm::divideCeilSigned(std::ssize(bytes), kPieceBytes),
                       [&](int64_t first, int64_t last) {
                         for (int64_t piece = first; piece < last; ++piece) {
                           StringRef part = bytes.substr(piece * kPieceBytes, kPieceBytes);
                           std::memcpy(to + piece * kPieceBytes, part.data(), part.size());
                           dropPages(weight, part);
                         }
                       });
}

/*! \brief Runs the function, with its `gk.weight` ops as inputs. */
llvm::Error compute(func::FuncOp function, std::span<const TensorView> outputs, int threads,
                    runtime::Executor& executor) {
  Block& body = function.front();
  Block removed;
  SmallVector<gk::WeightOp> sources;
  std::vector<TensorView> inputs;
  for (gk::WeightOp weight : llvm::make_early_inc_range(body.getOps<gk::WeightOp>())) {
    if (!weight->use_empty()) {
      sources.push_back(weight);
      inputs.push_back(viewOf(weight, bytesOf(weight).data()));
      weight.replaceAllUsesWith(body.addArgument(weight.getType(), weight.getLoc()));
    }
    weight->moveBefore(&removed, removed.end());
  }
  function.setType(FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                     body.back().getOperandTypes()));
  llvm::Expected<runtime::Model> model =
      compileModel(function, {.fusion = Fusion::kVertical, .threads = threads});
  if (!model) return model.takeError();
  llvm::Expected<runtime::PreparedCall> call = toExpected(model->prepare(inputs, outputs));
  if (!call) return call.takeError();
  for (auto [position, launch] : llvm::enumerate(model->plan().launches)) {
    reportProgress("packing weights", position, model->plan().launches.size());
    if (runtime::Status ran = call->runLaunch(position, executor); !ran.ok())
      return llvm::createStringError(ran.message());
    for (runtime::BufferRef buffer : launch.buffers) {
      if (buffer.space == runtime::BufferRef::Space::kInput)
        dropPages(sources[buffer.index], bytesOf(sources[buffer.index]));
    }
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Error fillWeights(func::FuncOp preparation, int threads, runtime::Plan& plan) {
  for (gk::WeightOp weight : preparation.getOps<gk::WeightOp>()) {
    if (bytesOf(weight).empty() && weight.getType().getNumElements() > 0)
      return llvm::createStringError(gk::sourceName(weight) +
                                     ": the elements of the weight were left out");
  }
  Operation* results = preparation.front().getTerminator();
  plan.weights.clear();
  uint64_t end = 0;
  for (Value value : results->getOperands()) {
    plan.weights.push_back({end, static_cast<uint64_t>(gk::byteCount(value).constantPart())});
    end = llvm::alignTo(end + plan.weights.back().bytes, abi::kAlignment);
  }
  llvm::Expected<uint8_t*> data = toExpected(runtime::allocateWeights(plan));
  if (!data) return data.takeError();

  runtime::ThreadPool pool(threads);
  SmallVector<Value> computed;
  std::vector<TensorView> outputs;
  for (auto [value, place] : llvm::zip(results->getOperands(), plan.weights)) {
    if (auto weight = value.getDefiningOp<gk::WeightOp>()) {
      copy(weight, *data + place.offset, pool);
    } else {
      computed.push_back(value);
      outputs.push_back(viewOf(value, *data + place.offset));
    }
  }
  results->setOperands(computed);
  return computed.empty() ? llvm::Error::success() : compute(preparation, outputs, threads, pool);
}

}  // namespace ingot
