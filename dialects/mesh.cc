/*!
 * \file mesh.cc
 * \brief Reads and verifies the mesh, the shardings and the collectives of a graph.
 */
#include "dialects/mesh.h"

#include "llvm/ADT/StringSet.h"

namespace ingot::gk {
namespace {

using namespace mlir;

InFlightDiagnostic refuse(func::FuncOp graph) {
  return emitError(UnknownLoc::get(graph.getContext()));
}

LogicalResult verifyMesh(func::FuncOp graph) {
  auto axes = graph->getAttrOfType<ArrayAttr>(kMeshAttr);
  auto isAxis = [](Attribute axis) {
    auto entry = dyn_cast<DictionaryAttr>(axis);
    auto size = entry && entry.size() == 1 ? dyn_cast<IntegerAttr>(entry.begin()->getValue())
                                           : IntegerAttr();
    return size && size.getType().isSignlessInteger(64);
  };
  if (!axes || !llvm::all_of(axes, isAxis))
    return refuse(graph) << "gk.mesh must be a list such as [{data = 2}, {model = 4}]";
  if (axes.empty()) return refuse(graph) << "the mesh has no axes";
  if (std::ssize(axes) > kMaxMeshAxes)
    return refuse(graph) << "the mesh is past the limit of " << kMaxMeshAxes << " axes";
  llvm::StringSet<> names;
  int64_t ranks = 1;
  for (const MeshAxis& axis : meshOf(graph)) {
    if (!names.insert(axis.name).second)
      return refuse(graph) << "the mesh has two axes named '" << axis.name << "'";
    if (axis.size < 1 || axis.size > kMaxAxisRanks) {
      return refuse(graph) << "axis '" << axis.name << "' of the mesh has " << axis.size
                           << " ranks; the limits are 1 and " << kMaxAxisRanks;
    }
    if ((ranks *= axis.size) > kMaxRanks)
      return refuse(graph) << "the mesh is past the limit of " << kMaxRanks << " ranks";
  }
  return success();
}

bool isSizeOfAnInput(func::FuncOp graph, StringRef name) {
  bool found = false;
  for (Type type : llvm::make_filter_range(graph.getArgumentTypes(), isTensor)) {
    for (const Expr& extent : shapeOf(type))
      extent.walk([&](const AtomData& atom) { found |= atom.name == name; });
  }
  return found;
}

LogicalResult verifyTensor(func::FuncOp graph, const Mesh& mesh, const ShardedTensor& tensor) {
  auto axes = dyn_cast<ArrayAttr>(tensor.sharding);
  if (!axes || !llvm::all_of(axes, llvm::IsaPred<StringAttr, UnitAttr>) || !isTensor(tensor.type))
    return refuse(graph) << tensor.label << ": gk.sharding must be a list such as [\"data\", unit]";
  Shape shape = shapeOf(tensor.type);
  if (axes.size() != shape.size()) {
    return refuse(graph) << tensor.label << " has the shape " << toString(shape)
                         << ", so its sharding needs " << shape.size() << " entries, not "
                         << axes.size();
  }
  for (auto [entry, extent] : llvm::zip(axes, shape)) {
    auto name = dyn_cast<StringAttr>(entry);
    if (!name) continue;
    if (llvm::none_of(mesh, [&](const MeshAxis& axis) { return axis.name == name.strref(); })) {
      return refuse(graph) << tensor.label << " is split along '" << name.strref()
                           << "', which is no axis of the mesh";
    }
    bool isMeasured = false;
    extent.walk([&](const AtomData& atom) {
      isMeasured |= atom.kind == AtomData::Kind::kSymbol && !isSizeOfAnInput(graph, atom.name);
    });
    if (isMeasured)
      return refuse(graph) << tensor.label
                           << " cannot be split along an axis whose size data decide";
    if (llvm::count(axes, name) > 1)
      return refuse(graph) << tensor.label << " is split along '" << name.strref() << "' twice";
  }
  return success();
}

}  // namespace

Mesh meshOf(func::FuncOp graph) {
  Mesh mesh;
  auto axes = graph->getAttrOfType<ArrayAttr>(kMeshAttr);
  if (!axes) return mesh;
  for (DictionaryAttr axis : axes.getAsRange<DictionaryAttr>()) {
    mesh.push_back(
        {axis.begin()->getName().str(), cast<IntegerAttr>(axis.begin()->getValue()).getInt()});
  }
  return mesh;
}

int64_t countRanks(const Mesh& mesh) {
  int64_t ranks = 1;
  for (const MeshAxis& axis : mesh) ranks *= axis.size;
  return ranks;
}

SmallVector<ShardedTensor> shardedTensors(func::FuncOp graph) {
  SmallVector<ShardedTensor> tensors;
  for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes())) {
    if (Attribute sharding = graph.getArgAttr(position, kShardingAttr))
      tensors.push_back({"input '" + inputName(graph, position) + "'", type, sharding});
  }
  for (WeightOp weight : graph.getOps<WeightOp>()) {
    if (Attribute sharding = weight->getDiscardableAttr(kShardingAttr))
      tensors.push_back({"weight '" + sourceName(weight) + "'", weight.getType(), sharding});
  }
  for (auto [position, type] : llvm::enumerate(graph.getResultTypes())) {
    if (Attribute sharding = graph.getResultAttr(position, kShardingAttr))
      tensors.push_back({"output '" + outputName(graph, position) + "'", type, sharding});
  }
  return tensors;
}

LogicalResult verifySharding(func::FuncOp graph) {
  if (graph->hasAttr(kMeshAttr) && failed(verifyMesh(graph))) return failure();
  Mesh mesh = meshOf(graph);
  for (const ShardedTensor& tensor : shardedTensors(graph)) {
    if (failed(verifyTensor(graph, mesh, tensor))) return failure();
  }
  for (unsigned position = 0; position < graph.getNumResults(); ++position) {
    std::optional<unsigned> input = updatedInput(graph, position);
    Attribute own = graph.getResultAttr(position, kShardingAttr);
    if (!own || !input || *input >= graph.getNumArguments()) continue;
    if (own != graph.getArgAttr(*input, kShardingAttr)) {
      return refuse(graph) << "output '" << outputName(graph, position) << "' lives in input '"
                           << inputName(graph, *input) << "', so both need the same sharding";
    }
  }
  return success();
}

SmallVector<std::string> splitSizeNames(func::FuncOp graph) {
  SmallVector<std::string> names;
  for (const ShardedTensor& tensor : shardedTensors(graph)) {
    for (auto [entry, extent] : llvm::zip(cast<ArrayAttr>(tensor.sharding), shapeOf(tensor.type))) {
      if (!isa<StringAttr>(entry)) continue;
      extent.walk([&](const AtomData& atom) {
        if (atom.kind == AtomData::Kind::kSymbol && !llvm::is_contained(names, atom.name))
          names.push_back(atom.name);
      });
    }
  }
  return names;
}

LogicalResult GKDialect::verifyOperationAttribute(Operation* op, NamedAttribute attribute) {
  auto graph = dyn_cast<func::FuncOp>(op);
  if (graph && attribute.getName() == kMeshAttr) return verifySharding(graph);
  if (attribute.getName() == kShardingAttr && !isa<WeightOp>(op))
    return op->emitOpError("cannot have a sharding: only inputs, weights and outputs can");
  return success();
}

LogicalResult CollectiveOp::verify() {
  Routine kind = getRoutine();
  bool isInPlace = kind == Routine::AllReduce || kind == Routine::Wait;
  auto fits = [&](Value tensor) {
    return shapeOf(tensor).size() == 1 && elementOf(tensor) == elementOf(getOperand(0));
  };
  auto counts = [](std::optional<SizesAttr> parts, Value tensor) {
    Expr total;
    for (const Expr& part : parts ? parts->getValues() : ArrayRef<Expr>()) total = total + part;
    return parts && total == elementCount(tensor);
  };
  if (kind < Routine::AllReduce || kind > Routine::Wait || getInputs().empty() ||
      !llvm::all_of(getInputs(), fits) || !llvm::all_of(getOutputs(), fits) ||
      (isInPlace ? getOperandTypes() != getResultTypes()
                 : getNumOperands() != 1 || getNumResults() != 1)) {
    return emitOpError("has the wrong tensors for ") << stringifyRoutine(kind);
  }
  auto graph = (*this)->getParentOfType<func::FuncOp>();
  auto mesh = graph ? graph->getAttrOfType<ArrayAttr>(kMeshAttr) : nullptr;
  if (!mesh || getAxis() >= mesh.size()) return emitOpError("needs that axis in its graph's mesh");
  if (getCombiner().has_value() != (kind == Routine::AllReduce || kind == Routine::ReduceScatter))
    return emitOpError("needs a combiner if it combines, and otherwise none");
  if (!isInPlace && ((kind != Routine::AllGather && !counts(getSent(), getOperand(0))) ||
                     (kind != Routine::ReduceScatter && !counts(getReceived(), getResult(0))))) {
    return emitOpError("has parts that do not add up to its tensors");
  }
  return success();
}

}  // namespace ingot::gk
