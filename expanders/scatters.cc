/*!
 * \file scatters.cc
 * \brief Ops that write or combine at the positions that indices give.
 */
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

std::optional<Combiner> reductionOf(const Call& call) {
  return gk::symbolizeCombiner(call.options.text("reduction"));
}

/*! \brief (x, indices [..., D], updates). Indices of rank 1 are positions along the first axis. */
Tensor scatterTuples(const Call& call, std::optional<Combiner> combiner) {
  auto [rows, depth] = selectRows(call[0], call[1].rank() == 1 ? insertAxis(call[1], 1) : call[1]);
  return scatterAt(combiner, call[0], depth, rows, call[2]);
}

Results expandPutAlongAxis(const Call& call) {
  auto [x, indices, updates] = call.take<3>();
  int64_t axis = call.options.axis("axis", x);
  Tensor positions = positionsAlong(x, fromFront(indices, x.extent(axis)), axis);
  return scatterAt(reductionOf(call), x, x.rank(), positions,
                   broadcastTo(updates, indices.shape()));
}

Results expandScatterUpdate(const Call& call) {
  call[0].axis(0);
  return scatterAt(std::nullopt, call[0], 1, call[1], call[2]);
}

/*! \brief (x, ids shaped as the leading axes of x). A negative id drops its slice. */
template <Combiner How>
Results expandUnsortedSegments(const Call& call) {
  const Tensor& x = call[0];
  int64_t segments = call.options.sizes("num_segments", 1)[0];
  call.scope.require(segments > 0, "attribute 'num_segments' must be positive, not 0");
  int64_t idRank = std::min(call[1].rank(), x.rank());
  Tensor ids = flatten(conform(call[1], extentsBefore(x, idRank), "ids"));
  Tensor rows = asMatrix(x, idRank);
  Tensor nothing = call.scope.fill(How == Combiner::Sum   ? 0
                                   : How == Combiner::Max ? lowestOf(x.element())
                                                          : highestOf(x.element()),
                                   x.element());
  Tensor combined = scatter(How, broadcastTo(nothing, {segments, rows.extent(1)}), maximum(ids, 0),
                            where(insertAxis(ids < 0, 1), nothing, rows));
  return reshape(combined, joined({segments}, extentsFrom(x, idRank)));
}

Composite segments(llvm::StringRef name, llvm::StringRef summary, Results (*formula)(const Call&)) {
  return {.name = name,
          .inputs = {{"x", Elements::kReals}, {"ids", Elements::kIntegers}},
          .outputs = {{"y"}},
          .options = {Option::integer("num_segments").needed().orOperand(2)},
          .summary = summary,
          .formula = formula};
}

}  // namespace

Family scatters() {
  auto inputs = [](Elements elements, bool updated = false) -> std::vector<Input> {
    return {{.name = "x", .elements = elements, .updated = updated},
            {"indices", Elements::kIntegers},
            {.name = "updates", .elements = elements, .typeOf = "x"}};
  };
  const Option reduction =
      Option::text("reduction", {"none", "sum", "prod", "max", "min"}).byDefault("none");
  return {
      {.name = "TensorScatterAdd",
       .inputs = inputs(Elements::kReals),
       .outputs = {{"y"}},
       .summary = "x, with updates added to the slices that GatherNd would select",
       .formula = [](const Call& call) -> Results { return scatterTuples(call, Combiner::Sum); }},
      {.name = "TensorScatterUpdate",
       .inputs = inputs(Elements::kAny),
       .outputs = {{"y"}},
       .options = {reduction},
       .summary =
           "x, with updates combined into those slices; without a reduction, the last one wins",
       .formula = [](const Call& call) -> Results {
         return scatterTuples(call, reductionOf(call));
       }},
      {.name = "PutAlongAxis",
       .inputs = inputs(Elements::kAny),
       .outputs = {{"y"}},
       .options = {Option::integer("axis").byDefault(-1), reduction},
       .summary = "The same for the elements that TakeAlongAxis would select",
       .formula = expandPutAlongAxis},
      {.name = "ScatterUpdate",
       .inputs = inputs(Elements::kAny, /*updated=*/true),
       .outputs = {{"x"}},
       .summary = "x[indices] ← updates, of which the last one wins",
       .formula = expandScatterUpdate},
      segments("UnsortedSegmentSum",
               "The sum of the slices of x for each id; a negative id drops its slice",
               expandUnsortedSegments<Combiner::Sum>),
      segments("UnsortedSegmentMax", "Their maximum; of no slices, −∞ or the lowest integer",
               expandUnsortedSegments<Combiner::Max>),
      segments("UnsortedSegmentMin", "Their minimum; of no slices, ∞ or the highest integer",
               expandUnsortedSegments<Combiner::Min>),
  };
}

}  // namespace ingot::expanders
