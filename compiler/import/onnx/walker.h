/*!
 * \file walker.h
 * \brief Builds the ops of a model's nodes, through its functions and branches.
 */
#pragma once

#include "compiler/import/onnx/node.h"

namespace ingot::onnx {

/*! \brief The values that one graph, or one call of a function, can name. */
struct Frame {
  const Frame* outer = nullptr;  //!< The graph around a branch or a body.
  const Opsets* opsets = nullptr;
  std::string prefix;  //!< Of the names of its nodes: the calls that lead to it.
  int depth = 0;
  mlir::Value isTaken{};                                          //!< As in `Node`.
  llvm::DenseMap<StringRef, const AttributeProto*> attributes{};  //!< Of the call.
  llvm::DenseMap<StringRef, mlir::Value> values{};  //!< Null for an input that a call leaves out.

  std::optional<mlir::Value> find(StringRef name) const;
};

/*! \brief Mistakes are reported as diagnostics. */
class Walker {
 public:
  Walker(const ModelProto& model, mlir::OpBuilder& builder, WeightReader& weights, SizeFacts& facts)
      : model_(model), builder_(builder), weights_(weights), facts_(facts) {}

  /*! \brief Gives the outputs of a graph whose inputs the frame has. */
  mlir::FailureOr<llvm::SmallVector<mlir::Value>> walk(const GraphProto& graph, Frame& frame);

 private:
  using Attributes = llvm::MapVector<StringRef, const AttributeProto*>;

  mlir::LogicalResult walkNodes(llvm::ArrayRef<NodeProto> nodes, Frame& frame);
  mlir::LogicalResult addNode(const NodeProto& proto, Frame& frame);
  Results applyOp(const NodeProto& proto, const Attributes& attributes, Node node);
  Results callFunction(const NodeProto& proto, const Attributes& attributes, const Node& node,
                       const Frame& caller);
  Results walkSubgraph(const GraphProto& graph, llvm::ArrayRef<Tensor> inputs,
                       mlir::Value condition, expanders::Scope& scope, const Frame& outer);
  /*! \brief Evaluates the ops that are new, and gives a value in its simplest form. */
  mlir::Value digest(const Tensor& result);
  mlir::Location locate(const llvm::Twine& name) const;

  const ModelProto& model_;
  mlir::OpBuilder& builder_;
  WeightReader& weights_;
  SizeFacts& facts_;
  KnownValues known_;
  llvm::DenseSet<mlir::Value> nibbles_;  //!< The initializers of 4 bits, which are held in 8.
  mlir::Operation* lastEvaluated_ = nullptr;
  int64_t nodeCount_ = 0;
};

}  // namespace ingot::onnx
