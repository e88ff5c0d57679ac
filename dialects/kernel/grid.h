/*!
 * \file grid.h
 * \brief How a schedule spreads a space over the blocks and threads of a GPU.
 *
 * The estimator and the emitters both take their tiling from here. On a GPU, `lanes` counts the
 * neighbours that one thread loads at once, and `grain` the elements of one block.
 */
#pragma once

#include "dialects/kernel/schedule.h"
#include "dialects/kernel/transposition.h"

namespace ingot::gk {

/*! \brief Every block has this many threads, so that any kernels can share a launch. */
inline constexpr int64_t kBlockThreads = 256;
inline constexpr int64_t kWarpThreads = 32;
/*! \brief The widest load or store. Every buffer starts at a multiple of it. */
inline constexpr int64_t kAccessBytes = 16;
/*! \brief The 8-byte parameters that a launch can take, from PTX 8.1 on. */
inline constexpr int64_t kMaxLaunchWords = 32764 / 8;

/*! \brief The largest power of two, up to `most`, that is known to divide an extent. */
int64_t dividingLanes(const Expr& extent, int64_t most);

/*! \brief The same nodes and stores over one dimension, so that a vector may span rows. */
Space flatten(Space space);

/*! \brief Some dimensions in memory order, counted in vectors along the last of them. */
struct Run {
  llvm::SmallVector<unsigned> dims;
  int64_t lanes = 0;  //!< Zero if vectors run along another dimension.
  Expr count;         //!< Of whole vectors.
  Expr rest;          //!< The elements after those. Only a space of one dimension has any.

  Run() = default;
  Run(const Space& space, llvm::ArrayRef<unsigned> dims, int64_t mostLanes);
};

/*! \brief The loop skeleton's blocks, each a stretch of the results. */
struct LoopGrid {
  bool flat = false;  //!< Rows would cut vectors short, so the space is flattened first.
  int64_t lanes = 1;
  int64_t unroll = 1;  //!< The vectors of each thread.
  Expr blocks;

  LoopGrid(const Space& space, const Schedule& schedule);
};

/*! \brief The transpose skeleton's blocks. Each turns one tile in shared memory. */
struct TileGrid {
  Transposition turned;
  llvm::SmallVector<unsigned> others;  //!< The dimensions outside the tile.
  int64_t height = 0;                  //!< Along `turned.across`.
  int64_t width = 0;                   //!< Along the innermost dimension.
  int64_t readLanes = 1;
  int64_t writeLanes = 1;
  int64_t sharedBytes = 0;
  Expr down;
  Expr along;
  Expr blocks;

  TileGrid(const Space& space, const Schedule& schedule);
  /*! \brief Whether the smallest tile of each turned value leaves room for other blocks. */
  bool fits() const { return sharedBytes <= int64_t{48} << 10; }
};

/*! \brief Which threads of a block work on the same results. */
struct TeamShape {
  int64_t size = 1;
  bool adjacent = false;  //!< Its members are neighbours, and otherwise a row of teams apart.

  int64_t teams() const { return kBlockThreads / size; }
  int64_t stride() const { return adjacent ? 1 : teams(); }
};

/*!
 * \brief The blocks of a reduction or a scan. A team of threads takes the terms of one vector of
 * results in turn, and a block holds several teams. Split, a block takes one chunk of the terms.
 */
struct TeamGrid {
  /*! \brief The most terms that one float32 accumulator takes before it is added to a wider one. */
  static constexpr int64_t kBlockTrips = 256;
  TeamShape team;  //!< Where its members are adjacent, vectors run along the terms.
  bool split = false;
  Run results;
  Run terms;
  int64_t unroll = 1;  //!< How many trips of a thread have their loads under way together.
  Expr chunk;          //!< In vectors of terms.
  Expr trips;          //!< Of a thread through a chunk.
  Expr parts;          //!< The number of chunks.
  Expr rounds;         //!< How many results a team takes in turn; 1 but for row + column.
  Expr tiles;          //!< The number of blocks for each chunk.

  TeamGrid(const Space& space, const Schedule& schedule);
  int64_t lanes() const { return team.adjacent ? terms.lanes : results.lanes; }
  Expr blocks() const { return tiles * parts; }
  /*! \brief Whether a thread has so many terms that it adds them up block by block. */
  bool sumsInBlocks() const { return !isNonNegative(kBlockTrips - trips); }
  /*! \brief `unroll`, or all the trips if they are known to be fewer. */
  int64_t unrolledTrips() const {
    return std::clamp<int64_t>(trips.asConstant().value_or(unroll), 1, unroll);
  }
};

/*! \brief The teams that merge so many partial values for each result. */
TeamShape mergingTeam(const Expr& results, const Expr& parts);

/*! \brief The scatter skeleton's warps. Each owns some rows of one strip of the columns. */
struct ScatterGrid {
  int64_t lanes = 1;
  Expr strips;
  Expr rows;  //!< Of one warp.
  Expr warps;

  ScatterGrid(const Space& space, const Schedule& schedule);
  Expr blocks() const { return ceilDiv(warps, kBlockThreads / kWarpThreads); }
};

/*! \brief The side of the contraction skeleton's tile, and the depth that it loads at a time. */
inline constexpr int64_t kProductTile = 64;
inline constexpr int64_t kProductDepth = 16;

/*! \brief The 32-bit registers that one element of a node takes. */
int64_t registersOf(const Node& node);

/*! \brief How many vectors a thread should load before it uses any, to keep memory busy. */
int64_t unrollFor(const Space& space, unsigned dim, int64_t lanes);

}  // namespace ingot::gk
