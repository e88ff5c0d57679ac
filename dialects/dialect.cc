/*!
 * \file dialect.cc
 * \brief Registers the gk dialect; its attributes, and those of a graph's signature.
 */
#include "dialects/expr_parser.h"
#include "dialects/mesh.h"

namespace ingot::gk::detail {

struct SizesAttrStorage : mlir::AttributeStorage {
  using KeyTy = llvm::ArrayRef<Expr>;
  explicit SizesAttrStorage(KeyTy key) : values(key) {}
  bool operator==(KeyTy key) const { return key == KeyTy(values); }
  static SizesAttrStorage* construct(mlir::AttributeStorageAllocator& allocator, KeyTy key) {
    return new (allocator.allocate<SizesAttrStorage>()) SizesAttrStorage(key);
  }
  Shape values;
};

}  // namespace ingot::gk::detail

#include "dialects/dialect.cc.inc"
#include "dialects/enums.cc.inc"
#include "dialects/interfaces.cc.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/attributes.cc.inc"

namespace ingot::gk {

using namespace mlir;

void GKDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/attributes.cc.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/ops.cc.inc"
      >();
}

ArrayRef<Expr> SizesAttr::getValues() const { return getImpl()->values; }

Attribute SizesAttr::parse(AsmParser& parser, Type) {
  SizesAttr sizes;
  if (parser.parseLess() || parseSizes(parser, sizes) || parser.parseGreater()) return {};
  return sizes;
}

void SizesAttr::print(AsmPrinter& printer) const { printer << '<' << toString(getValues()) << '>'; }

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError, Skeleton,
                                   int64_t lanes, int64_t grain, bool, bool, int64_t team) {
  if (lanes < 1 || lanes > 64 || !llvm::isPowerOf2_64(lanes)) {
    return emitError() << "lanes must be a power of two from 1 to 64, not " << lanes;
  }
  if (team != 0 && (team > 256 || !llvm::isPowerOf2_64(team))) {
    return emitError() << "team must be a power of two up to 256, not " << team;
  }
  if (grain < 1) return emitError() << "grain must be positive, not " << grain;
  return success();
}

LogicalResult GKDialect::verifyRegionArgAttribute(Operation* op, unsigned, unsigned,
                                                  NamedAttribute attribute) {
  if (attribute.getName() == kNameAttr && isa<StringAttr>(attribute.getValue())) return success();
  // Its form is verified with the mesh.
  if (attribute.getName() == kShardingAttr && op->hasAttr(kMeshAttr)) return success();
  return op->emitError("unexpected attribute ")
         << attribute.getName() << " = " << attribute.getValue();
}

LogicalResult GKDialect::verifyRegionResultAttribute(Operation* op, unsigned region,
                                                     unsigned position, NamedAttribute attribute) {
  auto graph = dyn_cast<func::FuncOp>(op);
  auto input = dyn_cast<IntegerAttr>(attribute.getValue());
  if (attribute.getName() != kUpdatesAttr || !graph || !input) {
    return verifyRegionArgAttribute(op, region, position, attribute);
  }
  uint64_t target = input.getValue().getLimitedValue();
  if (target >= graph.getNumArguments() ||
      graph.getArgumentTypes()[target] != graph.getResultTypes()[position]) {
    return op->emitError("result ") << position << " updates no argument of its own type";
  }
  return success();
}

std::string inputName(func::FuncOp graph, unsigned position) {
  auto name = graph.getArgAttrOfType<StringAttr>(position, kNameAttr);
  return name ? name.str() : "input_" + std::to_string(position);
}

std::string outputName(func::FuncOp graph, unsigned position) {
  auto name = graph.getResultAttrOfType<StringAttr>(position, kNameAttr);
  return name ? name.str() : "output_" + std::to_string(position);
}

std::optional<unsigned> updatedInput(func::FuncOp graph, unsigned position) {
  auto input = graph.getResultAttrOfType<IntegerAttr>(position, kUpdatesAttr);
  return input ? std::optional<unsigned>(input.getValue().getZExtValue()) : std::nullopt;
}

std::string sourceName(Operation* op) {
  if (auto name = op->getLoc()->findInstanceOf<NameLoc>()) return name.getName().str();
  std::string text = op->getName().stripDialect().str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>()) {
    text += " (line " + std::to_string(place.getLine()) + ")";
  }
  return text;
}

}  // namespace ingot::gk
