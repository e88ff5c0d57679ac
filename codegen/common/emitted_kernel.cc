/*!
 * \file emitted_kernel.cc
 * \brief Checks a kernel's schedules before it is emitted.
 */
#include "codegen/common/emitted_kernel.h"

namespace ingot::codegen {

using namespace mlir;

FailureOr<SmallVector<gk::Schedule, 1>> schedulesOf(gk::KernelOp kernel,
                                                    ArrayRef<gk::Space> spaces) {
  ArrayAttr attributes = kernel.getSchedulesAttr();
  if (!attributes || attributes.size() != spaces.size()) {
    return kernel.emitOpError("needs ") << spaces.size() << " schedules";
  }
  SmallVector<gk::Schedule, 1> schedules;
  for (auto [space, attribute] : llvm::zip(spaces, attributes)) {
    schedules.push_back(gk::Schedule::from(cast<gk::ScheduleAttr>(attribute)));
    if (!llvm::is_contained(gk::skeletonsFor(space), schedules.back().skeleton)) {
      return kernel.emitOpError("does not fit the skeleton ")
             << stringifySkeleton(schedules.back().skeleton);
    }
  }
  return schedules;
}

}  // namespace ingot::codegen
