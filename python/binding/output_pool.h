/*!
 * \file output_pool.h
 * \brief Keeps the memory of outputs that Python has dropped, whose pages are already mapped.
 */
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/buffer.h"

namespace ingot::python {

/*! \brief It keeps at most twice the bytes that were ever in use at once. The GIL guards it. */
class OutputPool : public std::enable_shared_from_this<OutputPool> {
 public:
  struct Loan {
    void* data;
    nanobind::object owner;  //!< The memory comes back when this dies.
  };

  Loan lend(int64_t bytes);

 private:
  struct Block {
    runtime::Buffer buffer;
    std::weak_ptr<OutputPool> pool;
    uint64_t returnedAt = 0;
  };

  void takeBack(std::unique_ptr<Block> block);
  void dropOldest();

  std::unordered_map<int64_t, std::vector<std::unique_ptr<Block>>> idle_;  //!< By size.
  uint64_t returns_ = 0;
  int64_t idleBytes_ = 0;
  int64_t lentBytes_ = 0;
  int64_t peakBytes_ = 0;
};

}  // namespace ingot::python
