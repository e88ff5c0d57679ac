/*!
 * \file support.cc
 * \brief Finds the formula of a node, and lists the nodes of a model that have none.
 */
#include "compiler/import/onnx/support.h"

#include "llvm/ADT/StringExtras.h"

namespace ingot::onnx {
namespace {

class Survey {
 public:
  explicit Survey(const ModelProto& model) : model_(model) {}

  void visit(llvm::ArrayRef<NodeProto> nodes, const Opsets& opsets) {
    for (const NodeProto& node : nodes) {
      for (const AttributeProto& attribute : node.attributes) {
        for (const GraphProto& graph : attribute.graph) visit(graph.nodes, opsets);
      }
      if (const FunctionProto* callee = model_.calleeOf(node)) {
        if (called_.insert(callee).second) pending.push_back(callee);
        continue;
      }
      auto opset = opsets.find(node.domain);
      int64_t version = opset == opsets.end() ? 0 : opset->second;
      bool isKnown =
          node.domain.empty() ? version >= kOldestOpset && version <= kNewestOpset : version == 1;
      if (isKnown && findOp(node)) continue;
      lacking[{node.domain, node.op, version}].push_back(nameOf(node));
    }
  }

  std::vector<const FunctionProto*> pending;
  std::map<std::tuple<StringRef, StringRef, int64_t>, std::vector<std::string>> lacking;

 private:
  const ModelProto& model_;
  llvm::DenseSet<const FunctionProto*> called_;
};

/*! \brief Counts without inlining, which takes seconds to reach the limit. Branches are left to the
 * walker, which may skip them. */
class InlinedNodes {
 public:
  explicit InlinedNodes(const ModelProto& model) : model_(model) {}

  int64_t count(llvm::ArrayRef<NodeProto> nodes, int depth = 0) {
    int64_t total = std::ssize(nodes);
    for (const NodeProto& node : nodes) {
      const FunctionProto* callee = model_.calleeOf(node);
      if (!callee || depth > kMaxNesting) continue;
      if (counts_.try_emplace(callee, 0).second) counts_[callee] = count(callee->nodes, depth + 1);
      total += counts_[callee];
    }
    return std::min(total, kMaxNodes + 1);
  }

 private:
  const ModelProto& model_;
  std::map<const FunctionProto*, int64_t> counts_;
};

}  // namespace

const Op* findOp(const NodeProto& node) {
  static const auto table = [] {
    std::map<std::pair<StringRef, StringRef>, Op> ops;
    for (auto family :
         {attentionOps, controlOps, elementwiseOps, imageOps, indexingOps, lossOps,
          normalizationOps, orderingOps, productOps, quantizedOps, recurrentOps, reductionOps,
          resizeOps, scatterOps, shapeOps, signalOps, streamingOps, trainingOps, windowOps}) {
      for (const Op& op : family()) ops[{op.domain, op.name}] = op;
    }
    return ops;
  }();
  auto found = table.find({node.domain, node.op});
  return found == table.end() ? nullptr : &found->second;
}

std::string nameOf(const NodeProto& node) {
  if (!node.name.empty()) return node.name.str();
  return (node.op + "(" + (node.outputs.empty() ? "" : node.outputs.front()) + ")").str();
}

llvm::Error checkSupport(const ModelProto& model) {
  auto own = model.opsets.find("");
  if (own != model.opsets.end() && (own->second < kOldestOpset || own->second > kNewestOpset)) {
    return llvm::createStringError(llvm::formatv("opset {0} is not supported, only {1} to {2}",
                                                 own->second, kOldestOpset, kNewestOpset));
  }
  if (InlinedNodes(model).count(model.graph.nodes) > kMaxNodes)
    return llvm::createStringError(
        llvm::formatv("the graph is past the limit of {0} nodes", kMaxNodes));
  Survey survey(model);
  survey.visit(model.graph.nodes, model.opsets);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t next = 0; next < survey.pending.size(); ++next)
    survey.visit(survey.pending[next]->nodes, survey.pending[next]->opsets);
  if (survey.lacking.empty()) return llvm::Error::success();

  std::vector<std::string> parts;
  bool isBlocked = false;
  for (const auto& [key, names] : survey.lacking) {
    const auto& [domain, op, version] = key;
    isBlocked |= domain == "com.microsoft.nchwc";
    parts.push_back(llvm::formatv("{0}{1}{2} (opset {3}) in '{4}'", domain,
                                  domain.empty() ? "" : ".", op, version,
                                  llvm::join(names, "', '")));
  }
  if (isBlocked)
    parts.emplace_back("have ONNX Runtime save the model at a level below ORT_ENABLE_ALL");
  return llvm::createStringError("unsupported ops: " + llvm::join(parts, "; "));
}

}  // namespace ingot::onnx
