/*!
 * \file ordering.cc
 * \brief Orders the tasks of a sharded graph.
 *
 * The *round* of a task counts the all-reduces on the longest way to it, so those of one round are
 * independent. An op comes as late as it can, to fuse with its readers. Only products come early,
 * where they overlap with the buckets that have started.
 */
#include <map>

#include "dialects/kernel/launch.h"
#include "dialects/routines.h"
#include "passes/shard/agenda.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace gk;
using Bucket = SmallVector<TaskId, 1>;

// More buckets overlap better, and each pays the latency again.
constexpr double kMostFullBuckets = 6;
constexpr double kLeastTimeOverLatency = 100;

class Orderer {
 public:
  Orderer(Agenda& agenda, const Target& target, bool merge)
      : agenda_(agenda),
        tasks_(agenda.tasks),
        target_(target),
        merge_(merge),
        isListed_(tasks_.size()) {}

  void run() {
    for (const auto& [number, stage] : findStages()) {
      std::map<int64_t, SmallVector<TaskId>> rounds;
      for (TaskId id : stage) {
        if (tasks_[id].move || tasks_[id].value.getDefiningOp<MatMulOp>())
          rounds[rounds_[id]].push_back(id);
      }
      for (const auto& [round, leaders] : rounds) listRound(leaders);
      for (TaskId id : stage) list(id);
    }
  }

 private:
  /*! \brief As in `gk::stagesOf`. A move stays with its tensor, and so outside later loops. */
  std::map<unsigned, SmallVector<TaskId>> findStages() {
    std::map<unsigned, SmallVector<TaskId>> stages;
    SmallVector<unsigned> numbers;
    unsigned current = 0;
    for (auto [id, task] : llvm::enumerate(tasks_)) {
      int64_t round = 0;
      for (const Source& source : task.sources)
        round = std::max(round, rounds_[source.task] + (tasks_[source.task].isAllReduce() ? 1 : 0));
      rounds_.push_back(round);
      if (task.move) {
        numbers.push_back(numbers[task.sources[0].task]);
      } else if (isBarrier(task.value.getDefiningOp())) {
        numbers.push_back(current + 1);
        current += 2;
      } else {
        numbers.push_back(current);
      }
      stages[numbers.back()].push_back(id);
    }
    // Any other collective waits for its first reader, so that a gathered weight lives briefly.
    SmallVector<int64_t> firstRead(tasks_.size(), INT64_MAX);
    for (TaskId id = tasks_.size(); id-- > 0;) {
      if (tasks_[id].move && !tasks_[id].isAllReduce() && firstRead[id] != INT64_MAX)
        rounds_[id] = firstRead[id];
      for (const Source& source : tasks_[id].sources)
        firstRead[source.task] = std::min(firstRead[source.task], rounds_[id]);
    }
    return stages;
  }

  double assumedBytesOf(TaskId id) const {
    const Task& task = tasks_[id];
    return assumedBytes(withElement(task.value.getType(), combinedType(elementOf(task.value)))) *
           largestShare(task.layout);
  }

  /*! \brief By the last task in each. */
  std::map<TaskId, Bucket> fillBuckets(ArrayRef<TaskId> round) const {
    std::map<TaskId, Bucket> buckets;
    std::map<std::tuple<size_t, Combiner, std::string>, Bucket> kinds;
    for (TaskId id : round) {
      const Task& task = tasks_[id];
      if (!task.isAllReduce()) continue;
      if (merge_ && cast<ShapedType>(task.value.getType()).hasStaticShape()) {
        kinds[{task.move->axis, *task.move->combiner,
               dtypeName(combinedType(elementOf(task.value)))}]
            .push_back(id);
      } else {
        buckets[id] = {id};
      }
    }
    for (const auto& [kind, all] : kinds) {
      double total = 0;
      for (TaskId id : all) total += assumedBytesOf(id);
      double enough =
          std::max(total / kMostFullBuckets,
                   kLeastTimeOverLatency * target_.linkMicros * target_.linkBytesPerMicro);
      Bucket open;
      double bytes = 0;
      for (TaskId id : all) {
        open.push_back(id);
        bytes += assumedBytesOf(id);
        if (bytes < enough && id != all.back()) continue;
        buckets[id] = std::exchange(open, {});
        bytes = 0;
      }
    }
    return buckets;
  }

  void listRound(ArrayRef<TaskId> leaders) {
    std::map<TaskId, Bucket> buckets = fillBuckets(leaders);
    SmallVector<Bucket> pending;
    for (TaskId id : leaders) {
      if (!tasks_[id].isAllReduce()) {
        list(id);
        continue;
      }
      list(tasks_[id].sources[0].task);
      auto full = buckets.find(id);
      if (full == buckets.end()) continue;
      // After the last, there is nothing to overlap with.
      bool waits = !merge_ || id == leaders.back();
      agenda_.order.push_back(
          {waits ? Entry::Kind::kAllReduce : Entry::Kind::kStart, full->second});
      if (!waits) pending.push_back(full->second);
      for (TaskId member : full->second) isListed_[member] = true;
    }
    for (Bucket& bucket : pending) agenda_.order.push_back({Entry::Kind::kWait, std::move(bucket)});
  }

  /*! \brief Lists a task after all that it needs. The all-reduces among those have ended. */
  void list(TaskId last) {
    SmallVector<TaskId> found;
    for (SmallVector<TaskId> next = {last}; !next.empty();) {
      TaskId id = next.pop_back_val();
      if (isListed_[id]) continue;
      isListed_[id] = true;
      found.push_back(id);
      for (const Source& source : tasks_[id].sources) next.push_back(source.task);
    }
    llvm::sort(found);
    for (TaskId id : found) agenda_.order.push_back({Entry::Kind::kTask, {id}});
  }

  Agenda& agenda_;
  const std::vector<Task>& tasks_;
  const Target& target_;
  bool merge_;
  std::vector<bool> isListed_;
  SmallVector<int64_t> rounds_;
};

}  // namespace

void orderTasks(Agenda& agenda, const Target& target, bool merge) {
  Orderer(agenda, target, merge).run();
}

}  // namespace ingot::passes::shard
