/*!
 * \file load.h
 * \brief Reads a graph from a file in any of the formats that Ingot knows.
 */
#pragma once

#include <map>
#include <memory>
#include <string>

#include "dialects/gk.h"
#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot {

/*! \brief A verified graph, and the context that it lives in. */
struct LoadedGraph {
  /*! \brief Has no module yet. */
  static LoadedGraph withContext();

  LoadedGraph() = default;
  LoadedGraph(LoadedGraph&&) noexcept = default;
  LoadedGraph& operator=(LoadedGraph&& other) noexcept;

  std::unique_ptr<mlir::MLIRContext> context;  //!< Single-threaded, with gk and func loaded.
  mlir::OwningOpRef<mlir::ModuleOp> module;

  mlir::func::FuncOp function() const;
};

/*!
 * \brief Reads ONNX (`.onnx`), graph-kernel JSON (`.json`, `.info`) or gk text (`.mlir`).
 *
 * `dims` fixes named sizes. Every size that stays dynamic is, alone, an extent of some input.
 * Inputs have distinct names, and outputs with equal names are the same value. Errors start with
 * the path.
 */
llvm::Expected<LoadedGraph> loadGraph(llvm::StringRef path,
                                      const std::map<std::string, int64_t>& dims = {});

/*! \brief As `loadGraph`, but errors omit the path. */
llvm::Expected<LoadedGraph> importFile(llvm::StringRef path,
                                       const std::map<std::string, int64_t>& dims);

/*! \brief Fixes named sizes, and verifies the graph. */
mlir::LogicalResult specialize(mlir::func::FuncOp graph,
                               const std::map<std::string, int64_t>& dims);

inline constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/*! \brief The text of a file, which is not blank, after any byte-order mark. Errors omit the path.
 */
llvm::Expected<std::string> readSource(llvm::StringRef path);

/*! \brief As `loadGraph`, for graph-kernel JSON that is already in memory. */
llvm::Expected<LoadedGraph> importJson(llvm::StringRef text);
llvm::Expected<LoadedGraph> importMlirText(const std::string& text);

}  // namespace ingot
