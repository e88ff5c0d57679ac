"""One artifact runs at several sizes, and gives the same bits at every thread count."""

# RUN: %python %s %t

import numpy as np
from command_line import (
    check_row_sums,
    contents,
    enter_scratch_folder,
    graph,
    ingot,
    op,
    refuses,
    row_sums,
    row_sums_inputs,
    save_graph,
    save_tensors,
    tensor,
)

enter_scratch_folder()
sums = save_graph("sums.json", row_sums("rows", "columns"))
ingot("compile", sums, "-o", "sums.ingot")

x, down, whole = tensor("x", ["rows", "columns"]), tensor("down", ["columns"]), tensor("whole", [1])
ops = [
    op("ReduceSum", [x], down, axis=[0], keep_dims=False),
    op("ReduceSum", [x], whole, axis=[], keep_dims=False),
]
ingot("compile", save_graph("totals.json", graph([x], ops, [down, whole])), "-o", "totals.ingot")

for shape in (0, 5), (1, 1), (3, 17), (20_011, 33), (2, 300_007), (701, 1003):
    inputs = row_sums_inputs(*shape)
    save_tensors("in", **inputs)
    for name in "sums", "totals":
        results = []
        for threads in 1, 2, 7:
            ingot("run", name + ".ingot", "--inputs", "in", "--outputs", name, "--threads", threads)
            results.append(contents(name))
        assert results[0] == results[1] == results[2], (name, shape)
    check_row_sums("sums", **inputs)
    exact = inputs["x"].astype(np.float64)
    np.testing.assert_allclose(np.load("totals/down.npy"), exact.sum(axis=0), atol=1e-6 * shape[0])
    np.testing.assert_allclose(np.load("totals/whole.npy"), [exact.sum()], atol=1e-6 * exact.size)

# --dim sizes the seeded inputs of an artifact, and fixes the size of a graph.
assert "y: float32[6, 9]" in ingot("run", "sums.ingot", "--dim", "rows=6", "--dim", "columns=9")
refuses("run", "sums.ingot", "--inputs", "in", "--dim", "rows=6", saying=["'rows' is 701"])
ingot("compile", sums, "--dim", "rows=6", "-o", "fixed.ingot")
assert "total: float32[6]" in ingot("run", "fixed.ingot")
refuses("run", "fixed.ingot", "--inputs", "in", saying=["'x'", "[701, 1003]"])
refuses("run", sums, "--dim", "depth=2", saying=[sums, "'depth'"])

save_tensors("in", bias=np.zeros(4, np.float32))
refuses("run", "sums.ingot", "--inputs", "in", "--outputs", "out", saying=["'columns'", "'bias'"])
