/*!
 * \file messages.h
 * \brief The messages of onnx.proto that Ingot reads. All text and data point into the file.
 */
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ingot::onnx {

using llvm::StringRef;
using Names = llvm::SmallVector<StringRef, 3>;
/*! \brief The version of each domain. ONNX's own is the empty one. */
using Opsets = std::map<StringRef, int64_t>;

struct TensorProto {
  StringRef name;
  int32_t type = 0;
  llvm::SmallVector<int64_t, 4> shape;
  std::optional<StringRef> bytes;  //!< The elements as they lie in memory.
  std::vector<uint64_t> numbers;   //!< Or else the bits of each.
  bool isExternal = false;
  std::map<StringRef, StringRef> external;
};

struct ValueInfoProto {
  /*! \brief A size, a name, or neither. */
  struct Dimension {
    int64_t size = -1;
    StringRef name;
  };
  StringRef name;
  int32_t type = 0;  //!< Zero if it is no tensor.
  std::optional<std::vector<Dimension>> shape;
};

struct GraphProto;

struct AttributeProto {
  enum Type : int32_t { kFloat = 1, kInt, kString, kTensor, kGraph, kFloats, kInts, kStrings };
  StringRef name;
  StringRef reference;  //!< In a function, the caller's attribute that this one stands for.
  int32_t type = 0;
  llvm::SmallVector<int64_t, 4> integers;
  llvm::SmallVector<double, 1> reals;
  StringRef text;
  Names texts;
  std::vector<TensorProto> tensor;  //!< At most one, like the next.
  std::vector<GraphProto> graph;
};

struct NodeProto {
  StringRef name;
  StringRef op;
  StringRef domain;
  StringRef overload;
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> attributes;
};

struct GraphProto {
  StringRef name;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
  bool hasSparseInitializers = false;
};

struct FunctionProto {
  StringRef name;
  StringRef domain;
  StringRef overload;
  Names inputs;
  Names outputs;
  std::vector<AttributeProto> defaults;
  std::vector<NodeProto> nodes;
  Opsets opsets;
};

struct ModelProto {
  GraphProto graph;
  Opsets opsets;
  std::map<std::tuple<StringRef, StringRef, StringRef>, FunctionProto> functions;

  /*! \brief The function that a node calls, or null. */
  const FunctionProto* calleeOf(const NodeProto& node) const;
};

/*! \brief How deep graphs, and calls of functions, may be nested. */
inline constexpr int kMaxNesting = 32;

llvm::Expected<ModelProto> decodeModel(StringRef bytes);

}  // namespace ingot::onnx
