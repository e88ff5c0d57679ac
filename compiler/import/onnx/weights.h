/*!
 * \file weights.h
 * \brief Turns the tensors of a model into `gk.weight` ops that point into its mapped files.
 */
#pragma once

#include "compiler/import/onnx/messages.h"
#include "expanders/tensor.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ingot::onnx {

using SharedFile = std::shared_ptr<const llvm::MemoryBuffer>;

llvm::Expected<SharedFile> mapFile(StringRef path);

/*! \brief The element of a `TensorProto.DataType`. Fails the scope on one that Ingot lacks. */
mlir::Type elementFor(expanders::Scope& scope, int64_t type);

/*! \brief Whether its elements are integers of 4 bits. */
bool hasNibbles(const TensorProto& tensor);
/*! \brief The fields of so many bits in each uint8, lowest first, as int32 along a new axis after
 * `axis`. */
expanders::Tensor unpackBits(const expanders::Tensor& bytes, int64_t axis, int64_t bits);

class WeightReader {
 public:
  WeightReader(StringRef modelPath, SharedFile model)
      : modelPath_(modelPath), model_(std::move(model)) {}

  /*! \brief A weight, or a constant if it has one element. */
  expanders::Tensor read(expanders::Scope& scope, const TensorProto& tensor);
  /*! \brief Such a tensor as int8 or uint8. */
  expanders::Tensor readNibbles(expanders::Scope& scope, const TensorProto& tensor);

 private:
  struct Extract {
    SharedFile file;
    StringRef bytes;
  };

  llvm::Expected<Extract> findExternal(const TensorProto& tensor, uint64_t bytes);
  llvm::Expected<SharedFile> openBesideModel(StringRef location);

  StringRef modelPath_;
  SharedFile model_;
  llvm::StringMap<SharedFile> external_;
  int64_t count_ = 0;
};

}  // namespace ingot::onnx
