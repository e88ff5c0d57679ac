/*!
 * \file thread_loads.cc
 * \brief The evaluator's loads on a GPU, where the lanes are those of one thread.
 *
 * A GPU has no masked or gathering load, and a wide one faults unless it is aligned. So lanes that
 * are not known to be aligned neighbours are loaded one by one, and the cache joins them up.
 */
#include "codegen/common/elements.h"
#include "codegen/common/evaluator.h"

namespace ingot::codegen {

using namespace mlir;

Value Evaluator::loadInThread(const gk::Node& node) {
  int64_t width = lanes().width;
  int64_t parts = gk::isComplex(gk::elementOf(node.value)) ? 2 : 1;
  Pointer start = source(node);
  Value exists = node.guard == 1 ? Value() : b_.compare(Ir::Predicate::ne, index(node.guard), 0);
  auto orZero = [&](Value condition, int64_t count, function_ref<Value()> load) {
    if (!condition) return load();
    Type type = withLanes(start.element, count);
    return b_.choose(
        condition, type, [&] { return Values{load()}; }, [&] { return Values{b_.zero(type)}; })[0];
  };

  auto alignmentOf = [&](const gk::Expr& at) {
    return gk::alignmentOf(space_, at, lanes().dim, width);
  };
  auto holdsWholeVectors = [&](const gk::LaneAccess::Range& range) {
    return width == 1 || (range.stride == 1 && alignmentOf(range.first) == width &&
                          exactDiv(range.extent, width));
  };
  std::optional<gk::LaneAccess> access = analyze(node.offset);
  bool together = access && (width == 1 || access->stride == 0 || access->stride == 1) &&
                  !lanes().count && llvm::all_of(access->ranges, holdsWholeVectors);
  if (together) {
    for (const gk::LaneAccess::Range& range : access->ranges) {
      Value inside = b_.compare(Ir::Predicate::ult, index(range.first), index(range.extent));
      exists = b_.both(exists, inside);
    }
    Pointer first = start.at(b_, index(access->first * parts));
    if (access->stride != 1) {
      Pointer own = first.at(b_, b_.index(node.part));
      return b_.splat(orZero(exists, 0, [&] { return own.load(b_, 0); }), width);
    }
    Value all = orZero(exists, width * parts, [&] {
      return first.loadAligned(b_, width * parts, alignmentOf(access->first) * parts);
    });
    return b_.shuffle(all, all, width, [&](int64_t i) { return parts * i + node.part; });
  }

  // These offsets are clamped to their tensors, except beyond the end of the loop.
  Value offsets = offset(node.offset * parts + node.part, true).value;
  Values elements;
  for (int64_t lane = 0; lane < width; ++lane) {
    Value inside = lanes().count ? b_.less(b_.index(lane), lanes().count) : Value();
    elements.push_back(orZero(b_.both(exists, inside), 0,
                              [&] { return start.at(b_, b_.lane(offsets, lane)).load(b_, 0); }));
  }
  return b_.fromLanes(elements);
}

}  // namespace ingot::codegen
