/*!
 * \file pack.h
 * \brief Kernels on their way to one launch: whether it pays, and the code that they can share.
 */
#pragma once

#include <map>

#include "dialects/kernel/form.h"
#include "passes/estimate/estimator.h"

namespace ingot::passes {

/*! \brief The `code` number of each form and schedule, for all launches of a graph. */
using SharedCode = std::map<std::pair<gk::Form, const void*>, int64_t>;

class Pack {
 public:
  Pack(gk::KernelOp kernel, const gk::Target& target) : members_{{kernel}}, target_(&target) {}

  /*! \brief Takes the members of an independent pack, or gives the reason not to. */
  std::optional<llvm::StringRef> absorb(Pack& other);
  /*! \brief Marks the members as one launch, and gives each its part of the predicted time. */
  void finish(SharedCode& code);

  llvm::SmallVector<gk::KernelOp> kernels() const;

 private:
  struct Member {
    gk::KernelOp kernel;
    Demand demand;
    std::optional<gk::Form> form;
    gk::Expr outermost;
  };

  /*! \brief Prices a pack of one. Most kernels never meet another, so this waits until one does. */
  void weigh();
  void study(Member& member) const;
  std::optional<llvm::StringRef> objectionOnGpu(const Pack& other) const;
  void shareCode(llvm::ArrayRef<Member*> alike, SharedCode& code) const;

  std::vector<Member> members_;
  const gk::Target* target_;
  bool weighed_ = false;
  Demand demand_;
  int64_t words_ = 0;       //!< The most parameters that the members take on a GPU.
  double traffic_ = 0;      //!< Bytes read and written.
  double temporaries_ = 0;  //!< Bytes written for later kernels.
};

}  // namespace ingot::passes
