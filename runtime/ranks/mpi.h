/*!
 * \file mpi.h
 * \brief Open MPI, which is opened by the first plan with a mesh.
 */
#pragma once

#include <deque>
#include <memory>
#include <span>

#include "runtime/ranks/transport.h"

namespace ingot::runtime {

/*! \brief A plan's own communicators: one of all its ranks, and one for each axis of its mesh. */
class Mpi : public Transport {
 public:
  /*! \brief All ranks of the `MPI_Comm`, or else of the world, call it. It starts MPI if need be.
   */
  static Result<std::unique_ptr<Mpi>> join(const Plan& plan, void* communicator);
  ~Mpi() override;

  Status run(const Transfer& transfer, void* stream) override;
  Status advance() override;

  /*! \brief Whether every rank gives these numbers. All must give equally many. */
  Result<bool> allHave(std::span<const int64_t> numbers) const;
  /*! \brief Gives the ranks along an axis the bytes of the first of them. */
  Status broadcast(size_t axis, void* bytes, int count) const;
  /*! \brief This rank's place along an axis. */
  int coordinate(size_t axis) const { return groups_[axis].coordinate; }
  [[noreturn]] void abort() const;

 private:
  Mpi() = default;
  /*! \brief The ranks along one axis of the mesh. */
  struct Group {
    void* communicator = nullptr;
    int coordinate = 0;
    int64_t ranks = 0;
    /*! \brief For pending all-reduces, which the ranks start at different points among their other
     * collectives. Null if the ranks share memory. */
    void* background = nullptr;
  };
  /*! \brief A part of a pending all-reduce. */
  struct Piece {
    size_t launch;
    std::byte* data;
    int count;
    void* type;
    void* combiner;
    void* communicator;
    void* request = nullptr;  //!< Null until it is started.
  };

  Status divide(const Plan& plan, void* communicator);
  Status addGroup(int colour, int coordinate, int64_t ranks);
  Status allReduce(const Transfer& transfer);
  Status wait(size_t launch);
  Status startPieces();

  void* all_ = nullptr;
  std::vector<Group> groups_;
  std::deque<Piece> pieces_;
};

/*!
 * \brief Shuts MPI down, if Ingot started it. `exit(0)` does this too.
 *
 * It waits for the other ranks. So a process that has failed must not call it, and `mpirun` then
 * ends the job.
 */
void finishMpi();

}  // namespace ingot::runtime
