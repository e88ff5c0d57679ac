/*!
 * \file mesh.h
 * \brief The attributes that split a graph among ranks.
 *
 * A graph's `gk.mesh = [{data = 2}, {model = 4}]` arranges the ranks in row-major order. On an
 * argument, a result or a `gk.weight`, `gk.sharding = ["data", unit]` gives each axis of the tensor
 * an axis of the mesh to be split along, or none.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::gk {

inline constexpr llvm::StringLiteral kMeshAttr = "gk.mesh";
inline constexpr llvm::StringLiteral kShardingAttr = "gk.sharding";
/*! \brief The unit attribute of a graph whose ranks all take and give whole tensors. */
inline constexpr llvm::StringLiteral kWholeAttr = "gk.whole";
/*! \brief The integer attribute of a graph that is already the part of that rank. */
inline constexpr llvm::StringLiteral kRankAttr = "gk.rank";
/*! \brief And of that part, a number that is equal on the ranks that can work together. */
inline constexpr llvm::StringLiteral kFingerprintAttr = "gk.fingerprint";

/*!
 * \brief On a `gk.gather` from flattened axes: those that the indices have too, and keep to.
 *
 * Each takes three sizes: its extent, its stride along the gathered axis, and its stride in the
 * indices. What an index finds outside its own place on such an axis is never used.
 */
inline constexpr llvm::StringLiteral kBatchesAttr = "gk.batches";

inline constexpr int64_t kMaxMeshAxes = 8;
inline constexpr int64_t kMaxAxisRanks = 4096;
inline constexpr int64_t kMaxRanks = int64_t{1} << 20;

struct MeshAxis {
  std::string name;
  int64_t size = 1;
};
using Mesh = llvm::SmallVector<MeshAxis, 2>;

/*! \brief Of a verified graph. It is empty unless the graph is sharded. */
Mesh meshOf(mlir::func::FuncOp graph);
int64_t countRanks(const Mesh& mesh);

/*! \brief An input, a weight or an output, and how it is to be split. */
struct ShardedTensor {
  std::string label;  //!< Such as `input 'x'`.
  mlir::Type type;
  mlir::Attribute sharding;
};
llvm::SmallVector<ShardedTensor> shardedTensors(mlir::func::FuncOp graph);

/*! \brief Checks the mesh, and every sharding against it and against its tensor. */
mlir::LogicalResult verifySharding(mlir::func::FuncOp graph);

/*! \brief The named sizes in extents that are to be split. Compiling needs their values. */
llvm::SmallVector<std::string> splitSizeNames(mlir::func::FuncOp graph);

}  // namespace ingot::gk
