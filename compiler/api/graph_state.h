/*!
 * \file graph_state.h
 * \brief What lies behind the public handles, which name nothing of MLIR.
 */
#pragma once

#include "compiler/import/load.h"
#include "expanders/formula.h"
#include "ingot/compiler.h"

namespace ingot::detail {

/*! \brief A graph that is being built, one that was loaded, or one use of a formula. */
class GraphState : public std::enable_shared_from_this<GraphState> {
 public:
  explicit GraphState(std::string_view name);
  GraphState(LoadedGraph loaded, std::string file);
  explicit GraphState(expanders::Scope& formula) : formula_(&formula) {}

  /*! \brief Gives the tensors of one step to its formula. */
  struct Step {
    GraphState& state;
    expanders::Scope& scope;

    expanders::Tensor operator()(const Tensor& tensor) const;
    mlir::Type operator()(DType dtype) const;
  };
  using Formula = llvm::function_ref<expanders::Results(const Step&)>;

  /*! \brief Runs a formula as the op `name`. After a mistake, gives one tensor without a value. */
  std::vector<Tensor> build(std::string_view name, Formula formula);

  Tensor addInput(std::string_view name, DType dtype, const gk::Shape& shape);
  void addOutput(std::string_view name, const Tensor& value, Write write);
  void addUpdate(const Tensor& input, const Tensor& value);

  void shard(const Sharding& sharding) { sharding_ = sharding; }
  void fail(std::string_view cause);
  std::optional<Diagnostic> error() const;

  /*! \brief The function with the inputs and outputs so far, checked. It may grow afterwards. */
  Result<mlir::func::FuncOp> finish();
  /*! \brief An error of the pipeline, with the file that the graph came from. */
  Diagnostic blame(llvm::Error error) const;

  bool isFormula() const { return formula_ != nullptr; }
  /*! \brief The formula has returned, and its ops may be gone. */
  void expire();
  bool hasExpired() const { return !formula_ && !source_.module; }

 private:
  std::vector<Tensor> buildAt(const std::string& node, Formula formula);
  mlir::LogicalResult complete(mlir::func::FuncOp function);
  mlir::Value addArgument(std::string_view name, mlir::Type type);
  void addResult(std::string_view name, mlir::Value value, mlir::Value updated);

  LoadedGraph source_;
  expanders::Scope* formula_ = nullptr;
  std::string file_;
  bool isLoaded_ = false;
  std::optional<Diagnostic> error_;
  std::optional<Sharding> sharding_;
  int64_t steps_ = 0;
  llvm::SmallVector<mlir::DictionaryAttr> argumentAttributes_;
  llvm::SmallVector<mlir::DictionaryAttr> resultAttributes_;
  llvm::SmallVector<mlir::Value> results_;
};

Diagnostic diagnosticOf(llvm::Error error, std::string file);

struct Access {
  static Size sizeOf(const gk::Expr& expr) { return Size(std::make_shared<gk::Expr>(expr)); }
  static const gk::Expr& exprOf(const Size& size) {
    return *static_cast<const gk::Expr*>(size.formula_.get());
  }
  static gk::Shape exprsOf(const Shape& shape) { return gk::Shape(llvm::map_range(shape, exprOf)); }

  static Graph graphOf(std::shared_ptr<GraphState> state) { return Graph(std::move(state)); }
  static GraphState& stateOf(const Graph& graph) {
    return *static_cast<GraphState*>(graph.state_.get());
  }
  static GraphState& stateOf(const Tensor& tensor) {
    return *static_cast<GraphState*>(tensor.graph_.get());
  }

  static Tensor tensorOf(GraphState& state, mlir::Value value) {
    return {state.shared_from_this(), value.getAsOpaquePointer()};
  }
  static mlir::Value valueOf(const Tensor& tensor) {
    return mlir::Value::getFromOpaquePointer(stateOf(tensor).hasExpired() ? nullptr
                                                                          : tensor.value_);
  }

  static Artifact artifactOf(std::shared_ptr<const void> owner, std::span<const uint8_t> bytes) {
    return {std::move(owner), bytes};
  }
};

}  // namespace ingot::detail
