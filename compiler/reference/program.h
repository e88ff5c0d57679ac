/*!
 * \file program.h
 * \brief Computes nodes at any offsets, a batch at a time, without storing what lies between.
 *
 * Note [Two sweeps]
 * A batch first goes from the roots towards the inputs, turning each list of offsets into those
 * that the operands of views, concatenations and gathers are needed at. It then goes the other way
 * and computes each node once for each list. Neither sweep recurses.
 */
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "compiler/reference/nodes.h"

namespace ingot::reference {

/*! \brief The most offsets at once. A dozen values of this length fit the first-level cache. */
inline constexpr int64_t kBatch = 256;

/*! \brief The steps that compute some nodes of equal length from inputs and stored nodes. */
class Program {
 public:
  /*!
   * \brief Sets `Node::stored` on whatever the program reads rather than computes.
   * \param defining The stored node whose own elements this computes, if any.
   */
  Program(std::vector<Node>& nodes, std::span<const NodeId> roots, NodeId defining = -1);

  /*! \brief Whether any run has met an index that is surely out of range. */
  bool metBadIndex() const { return *badIndex_; }

 private:
  friend class Evaluator;

  /*! \brief One node at one list of offsets. */
  struct Step {
    NodeId node;
    int list;
    int operandList = 0;  //!< For a concatenation, the first of one for each operand.
    bool loads = false;
    llvm::SmallVector<int, 3> operands;  //!< Steps.
    int slot = 0;
  };

  void assignSlots();

  const std::vector<Node>& nodes_;
  std::vector<Step> steps_;  //!< Users before their operands.
  std::vector<int> roots_;
  int lists_ = 1;
  int slots_ = 0;
  std::unique_ptr<std::atomic<bool>> badIndex_ = std::make_unique<std::atomic<bool>>(false);
};

/*! \brief One thread's memory for running a program. */
class Evaluator {
 public:
  explicit Evaluator(const Program& program);

  /*! \brief Where the caller puts the offsets of the next batch. */
  int64_t* offsets() { return offsets_.get(); }

  /*! \brief Computes the roots at the first `count` offsets, and returns the first root. */
  const Element* run(int64_t count);
  /*! \brief The same at consecutive offsets. */
  const Element* runFrom(int64_t first, int64_t count);

  const Element* root(size_t position) const { return valuesOf(program_.roots_[position]); }

 private:
  using Step = Program::Step;

  std::span<int64_t> list(int id) const { return {&offsets_[id * kBatch], lengths_[id]}; }
  Element* valuesOf(int step) const { return &values_[program_.steps_[step].slot * kBatch]; }

  void mapOffsets(const Step& step);
  void compute(const Step& step);

  const Program& program_;
  std::vector<size_t> lengths_;
  std::unique_ptr<int64_t[]> offsets_;
  std::unique_ptr<Element[]> values_;
};

}  // namespace ingot::reference
