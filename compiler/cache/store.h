/*!
 * \file store.h
 * \brief A folder of compiled plans that any number of processes share, without a lock.
 */
#pragma once

#include <filesystem>
#include <optional>

#include "compiler/cache/key.h"
#include "runtime/plan.h"

namespace ingot::cache {

/*! \brief Nothing here fails: an entry that cannot be read is absent, and one that cannot be
 * written is dropped. */
class Store {
 public:
  Store(std::filesystem::path folder, uint64_t maxBytes)
      : folder_(std::move(folder)), maxBytes_(maxBytes) {}

  std::optional<runtime::Plan> find(const Key& key) const;
  /*! \brief Makes room by removing the entries that were used longest ago. */
  void add(const Key& key, const runtime::Plan& plan) const;

 private:
  std::filesystem::path pathOf(const Key& key) const;
  uint64_t trim() const;

  std::filesystem::path folder_;
  uint64_t maxBytes_;
};

}  // namespace ingot::cache
