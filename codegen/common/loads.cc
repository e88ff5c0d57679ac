/*!
 * \file loads.cc
 * \brief The evaluator's loads: the cheapest form that the offset allows.
 */
#include "codegen/common/elements.h"
#include "codegen/common/evaluator.h"

namespace ingot::codegen {
namespace {

using namespace mlir;
using gk::Expr;

int64_t partsOf(const gk::Node& node) { return gk::isComplex(gk::elementOf(node.value)) ? 2 : 1; }

/*! \brief Whether the stride is that of a dynamic extent under a broadcast: 0 or 1. */
bool isFlag(const Expr& stride) {
  const gk::AtomData* atom = stride.asAtom();
  return atom && atom->kind == gk::AtomData::Kind::kMin && (atom->lhs == 1 || atom->rhs == 1) &&
         isNonNegative(stride);
}

}  // namespace

Pointer Evaluator::buffer(unsigned position, Type element) {
  Value& address = buffers_[position];
  if (!address) address = once([&] { return arguments_.buffer(position); });
  return {address, storageType(element)};
}

Pointer Evaluator::source(const gk::Node& load) {
  return buffer(cast<BlockArgument>(load.value).getArgNumber(), load.element());
}

std::optional<gk::LaneAccess> Evaluator::analyze(const Expr& offset) const {
  return analyzeLanes(space_, offset, lanes().dim, lanes().aligned ? lanes().width : 1);
}

Mask Evaluator::maskOf(const Expr& guard, const std::optional<gk::LaneAccess>& access) {
  Mask mask = tailMask();
  int64_t width = lanes().width;
  auto spread = [&](const Expr& expr) {
    return b_.splat(b_.resize(index(expr), laneOffsetType()), width);
  };
  if (guard != 1) {
    mask.bits = b_.both(mask.bits, b_.splat(b_.compare(Ir::Predicate::ne, index(guard), 0), width));
  }
  if (!access) return mask;
  for (const gk::LaneAccess::Range& range : access->ranges) {
    if (!space_.narrow && range.stride == 1 && !b_.target().isGpu()) {
      mask.bits = b_.both(mask.bits, b_.equal(lanesBelowZero(range.first).value, 0));
      mask.bits = b_.both(mask.bits, lanesBelowZero(range.first - range.extent).value);
      continue;
    }
    Value steps = b_.mul(b_.iota(laneOffsetType(), width), spread(range.stride));
    Value position = b_.add(steps, spread(range.first));
    mask.bits = b_.both(mask.bits, b_.compare(Ir::Predicate::ult, position, spread(range.extent)));
  }
  return mask;
}

void Evaluator::prefetch(const gk::Node& load, Value ahead) {
  std::optional<gk::LaneAccess> access = analyze(load.offset);
  if (!access || access->stride != 1) return;
  Pointer first = source(load).at(b_, b_.mul(b_.add(index(access->first), ahead), partsOf(load)));
  int64_t perLine = kCacheLine / gk::bytesOf(load.element());
  for (int64_t i = 0; i < lanes().width * partsOf(load); i += perLine)
    first.at(b_, b_.index(i)).prefetch(b_);
}

Placed Evaluator::load(const gk::Node& node) {
  if (!variesByLane(node.offset)) return loadScalar(node);
  return placement_.emitAt(placement_.depth(), [&] {
    Value stored = b_.target().isGpu() ? loadInThread(node) : loadLanes(node);
    return decode(b_, stored, node.element());
  });
}

Placed Evaluator::loadScalar(const gk::Node& node) {
  Pointer start = source(node);
  Placed position = scalar(node.offset * partsOf(node) + node.part);
  Placed guard = scalar(node.guard);
  return placement_.emitAt(std::max(position.level, guard.level), [&] {
    Value stored = b_.choose(
        b_.equal(guard.value, 0), start.element, [&] { return Values{b_.zero(start.element)}; },
        [&] { return Values{start.at(b_, position.value).load(b_, 0)}; })[0];
    return decode(b_, stored, node.element());
  });
}

Placed Evaluator::lookUp(const gk::Node& node, unsigned dim, Pointer entries) {
  Placed position = scalar(space_.variable(dim));
  int64_t width = variesByLane(space_.variable(dim)) ? lanes().width : 0;
  return placement_.emitAt(position.level, [&] {
    Value entry = entries.at(b_, position.value).load(b_, width);
    return entries.element == registerType(node.element()) ? entry
                                                           : decode(b_, entry, node.element());
  });
}

Value Evaluator::gatherLanes(const gk::Node& node, const Mask& mask) {
  Value offsets = offset(node.offset * partsOf(node) + node.part, true).value;
  return source(node).at(b_, offsets).gather(b_, mask);
}

Value Evaluator::permuteLanes(const gk::Node& node, const gk::LaneWindow& window) {
  int64_t perRegister = b_.target().vectorBytes / 4;
  Value offsets = offset(node.offset, true).value;
  Value floors = offset(window.floor, true).value;
  Value total = index(gk::elementCount(node.value));
  Values registers;
  for (int64_t lane = 0; lane < lanes().width; lane += perRegister) {
    Value floor = lanesOf(floors) == 0 ? floors : b_.resize(b_.lane(floors, lane), b_.getI64Type());
    Value some = b_.shuffle(offsets, offsets, perRegister, [&](int64_t i) { return lane + i; });
    some = b_.sub(some, b_.splat(b_.resize(floor, b_.getI32Type()), perRegister));
    registers.push_back(source(node).at(b_, floor).permute(b_, some, b_.sub(total, floor)));
  }
  for (size_t i = 0; i + 1 < registers.size(); i += 2) {
    registers.push_back(b_.shuffle(registers[i], registers[i + 1], 2 * lanesOf(registers[i]),
                                   [](int64_t j) { return j; }));
  }
  return registers.back();
}

bool Evaluator::isWholeVectors(const Expr& first) const {
  return lanes().aligned && alignmentOf(space_, first, lanes().dim, lanes().width) == lanes().width;
}

Value Evaluator::loadLanes(const gk::Node& node) {
  int64_t width = lanes().width;
  std::optional<gk::LaneAccess> access = analyze(node.offset);
  if (!access) {
    int64_t perRegister = b_.target().vectorBytes / 4;
    std::optional<gk::LaneWindow> window = findWindow(space_, node, lanes().dim, perRegister);
    bool permutes = window && space_.narrow && width >= perRegister && !lanes().skip;
    return permutes ? permuteLanes(node, *window) : gatherLanes(node, maskOf(node.guard, access));
  }
  if (access->ranges.size() != 1 || access->ranges.front().stride != 1)
    return loadAccess(node, *access);
  return loadPart(node, *access);
}

/*! \brief Most vectors lie wholly inside or outside a part of a concatenation, and need no mask. */
Value Evaluator::loadPart(const gk::Node& node, const gk::LaneAccess& access) {
  int64_t width = lanes().width;
  const gk::LaneAccess::Range& range = access.ranges.front();
  bool neverStraddles = isWholeVectors(range.first) && isWholeVectors(range.first - range.extent);
  bool hasQuickMask =
      b_.target().hasMasks || (!b_.target().isAArch64 && gk::bytesOf(node.element()) >= 4);
  if (hasQuickMask && space_.narrow && !neverStraddles) return loadAccess(node, access);
  Type type = withLanes(storageType(node.element()), width);
  auto branch = [&](const gk::LaneAccess& chosen) {
    Placement::Guard scope(placement_, lanes().level);
    return Values{loadAccess(node, chosen)};
  };
  auto nothing = [&] { return Values{b_.zero(type)}; };
  Value first = index(range.first);
  Value extent = index(range.extent);
  Value inside = b_.bitAnd(b_.less(b_.index(-1), first), b_.less(b_.add(first, width - 1), extent));
  return b_.choose(
      inside, type, [&] { return branch({access.first, access.stride}); },
      [&] {
        if (neverStraddles) return nothing();
        Value meets = b_.bitAnd(b_.less(b_.index(-width), first), b_.less(first, extent));
        return b_.choose(meets, type, [&] { return branch(access); }, nothing);
      })[0];
}

Value Evaluator::loadAccess(const gk::Node& node, const gk::LaneAccess& access) {
  int64_t width = lanes().width;
  int64_t parts = partsOf(node);
  Mask mask = maskOf(node.guard, access);
  Pointer first = source(node).at(b_, index(access.first * parts));
  Pointer own = first.at(b_, b_.index(node.part));
  auto uniform = [&] { return b_.splat(own.load(b_, 0), width); };
  auto adjacent = [&] {
    if (parts == 1 || mask.bits) return own.loadStrided(b_, width, parts, mask);
    Value both = first.load(b_, 2 * width, {mask.count ? b_.mul(mask.count, 2) : Value()});
    return b_.shuffle(both, both, width, [&](int64_t i) { return 2 * i + node.part; });
  };
  if (std::optional<int64_t> stride = access.stride.asConstant()) {
    if (*stride == 1) return adjacent();
    if (*stride == 0 && !mask.bits) return uniform();
    bool near = *stride != 0 && std::abs(*stride * parts) <= gk::kMaxShuffledStride;
    return near ? own.loadStrided(b_, width, *stride * parts, mask) : gatherLanes(node, mask);
  }
  auto ifStride = [&](int64_t stride, function_ref<Value()> then, function_ref<Value()> otherwise) {
    return b_.choose(
        b_.equal(index(access.stride), stride), withLanes(own.element, width),
        [&] { return Values{then()}; }, [&] { return Values{otherwise()}; })[0];
  };
  auto scattered = [&] {
    Placement::Guard branch(placement_, lanes().level);
    return gatherLanes(node, mask);
  };
  return ifStride(1, adjacent, [&] {
    if (isFlag(access.stride)) return mask.bits ? scattered() : uniform();
    if (parts != 1 || !access.stride.asAtom()) return scattered();
    // A column of pairs, such as the real parts of complex numbers.
    return ifStride(2, [&] { return own.loadStrided(b_, width, 2, mask); }, scattered);
  });
}

}  // namespace ingot::codegen
