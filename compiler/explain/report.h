/*!
 * \file report.h
 * \brief What the compiler decided for a graph and why, as plain data. See docs/explain.md.
 *
 * Names are the bytes of the source file, which need not be UTF-8.
 */
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ingot::explanation {

/*! \brief Counts are floats, because tensors with many dynamic sizes could overflow an integer. */
struct Figures {
  double predictedMicros = 0;
  double bytesRead = 0;
  double bytesWritten = 0;
  double operations = 0;
};

/*! \brief A tensor in memory: an input, or what a kernel stores. */
struct Tensor {
  std::string name;
  std::string dtype;
  std::vector<std::variant<int64_t, std::string>> shape;  //!< A dynamic extent is a formula.
  std::optional<size_t> writer;                           //!< A kernel; none for an input.
  bool isOutput = false;
};

struct Read {
  size_t tensor = 0;
  std::vector<size_t> ops;  //!< Those of the member that use it.
  std::string reason;       //!< Why it is loaded rather than computed; empty for an input.
};

struct Write {
  size_t tensor = 0;
  size_t op = 0;
};

struct Schedule {
  std::string skeleton;
  int64_t lanes = 0;
  int64_t grain = 0;
  bool split = false;
  bool stream = false;
  int64_t team = 0;
};

/*! \brief One fused body. Its edges, reads and writes give ops as positions in `ops`. */
struct Member {
  std::vector<std::string> ops;  //!< In the order of the source.
  std::vector<std::pair<size_t, size_t>> edges;
  std::vector<Read> reads;
  std::vector<Write> writes;
  std::vector<Schedule> schedules;  //!< One for each nest of loops.
  size_t code = 0;                  //!< Equal for the members of a launch that share their code.
  Figures figures;
};

/*! \brief A launch that exchanges tensors with the ranks along an axis of the mesh. */
struct Collective {
  size_t kernel = 0;
  std::string kind;
  std::string combiner;  //!< Empty if it only moves.
  std::string axis;
  int64_t ranks = 0;
  size_t tensors = 0;
  double bytes = 0;  //!< Of this rank's operands or of its results, whichever are more.
  double predictedMicros = 0;
  bool overlaps = false;  //!< Later kernels run until a `wait`.
};

/*! \brief One launch. */
struct Kernel {
  std::string name;
  std::string skeleton;
  std::vector<std::string> ops;  //!< Those of all members, each once.
  std::vector<Member> members;
  std::string apart;  //!< Why it is not part of the launch before it, if that was considered.
  Figures figures;
};

struct Machine {
  std::string target;  //!< `cpu` or `cuda`.
  std::string name;
  int64_t cores = 0;
  double peakOperationsPerMicro = 0;
  double memoryBytesPerMicro = 0;
};

struct Report {
  std::string name;
  Machine machine;
  std::string fusion;
  std::vector<std::pair<std::string, int64_t>> sizes;  //!< What the figures take dynamic sizes for.
  std::vector<std::pair<std::string, int64_t>> mesh;
  int64_t rank = 0;  //!< Whose part of a sharded graph this is.
  std::vector<Collective> collectives;
  std::vector<Tensor> tensors;
  std::vector<Kernel> kernels;
  std::vector<std::string> removedOps;  //!< Those that simplification left in no kernel.
  Figures total;
};

}  // namespace ingot::explanation
