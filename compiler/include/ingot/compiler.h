/*!
 * \file compiler.h
 * \brief Compiles a graph to an artifact, which `ingot/runtime.h` runs. See docs/cpp.md.
 */
#pragma once

#include <memory>
#include <span>

#include "ingot/graph.h"
#include "ingot/options.h"
#include "ingot/result.h"

#pragma GCC visibility push(default)

namespace ingot {

/*! \brief A compiled graph. Its copies share its bytes. */
class Artifact {
 public:
  /*! \brief The contents of a `.ingot` file, as `ingot_model_load_memory` takes them. */
  std::span<const uint8_t> bytes() const { return bytes_; }
  /*! \brief Writes the whole file, or leaves `path` as it was. */
  [[nodiscard]] std::optional<Diagnostic> save(const std::string& path) const;

 private:
  friend struct detail::Access;
  Artifact(std::shared_ptr<const void> owner, std::span<const uint8_t> bytes)
      : owner_(std::move(owner)), bytes_(bytes) {}

  std::shared_ptr<const void> owner_;
  std::span<const uint8_t> bytes_;
};

/*! \brief Several threads may compile at once, each its own graph. */
Result<Artifact> compile(const Graph& graph, const CompileOptions& options = {});

enum class Format : uint8_t { kText, kJson, kHtml };

/*! \brief The kernels of a graph, and why each boundary is there. See docs/explain.md. */
Result<std::string> explain(const Graph& graph, const CompileOptions& options = {},
                            Format format = Format::kText);

}  // namespace ingot

#pragma GCC visibility pop
