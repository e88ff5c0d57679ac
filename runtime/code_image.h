/*!
 * \file code_image.h
 * \brief A plan's code in executable memory.
 */
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

/*! \brief A page-aligned copy of `Plan::code` that is never writable and executable at once. */
class CodeImage {
 public:
  CodeImage() = default;
  /*! \brief Maps the code. If INGOT_PERF_MAP is set, names its kernels in /tmp/perf-PID.map. */
  static Result<CodeImage> map(const Plan& plan);

  const uint8_t* data() const { return pages_.get(); }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(uint8_t* pages) const;
  };

  std::unique_ptr<uint8_t, Unmap> pages_;
};

}  // namespace ingot::runtime
