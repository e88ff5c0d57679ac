"""`ingot run`: where its inputs come from, and where its outputs go."""

# RUN: %python %s %t

import numpy as np
from command_line import (
    check_row_sums,
    contents,
    enter_scratch_folder,
    graph,
    ingot,
    op,
    row_sums,
    row_sums_inputs,
    save_graph,
    save_tensors,
    tensor,
)

enter_scratch_folder()
sums = save_graph("sums.json", row_sums())
inputs = row_sums_inputs()
save_tensors("in", **inputs)

# A folder, or a file for each input.
assert ingot("run", sums, "--target", "cpu", "--inputs", "in", "--outputs", "new/out") == ""
check_row_sums("new/out", **inputs)
ingot("run", "--input", "bias=in/bias.npy", "--input", "x=in/x.npy", sums, "--outputs", "named")
assert contents("named") == contents("new/out")

# A seed gives a graph and its artifact the same inputs.
ingot("compile", sums, "-o", "sums.ingot")
assert ingot("run", sums) == ingot("run", "sums.ingot", "--seed", 0)
assert ingot("run", sums, "--seed", 1) != ingot("run", sums, "--seed", 2)

# Without --outputs, a line for each output.
half, minus = tensor("half", [4], "float16"), tensor("minus", [4], "float16")
negate = save_graph("negate.json", graph([half], [op("Neg", [half], minus)], [minus]))
save_tensors("in", half=np.array([1, np.nan, -4, 1.5], np.float16))
assert (
    ingot("run", negate, "--inputs", "in")
    == "minus: float16[4], min -1.5, max 4, mean 0.5, 1 NaN\n"
)

# An update is written under both of its names, and names are percent-encoded.
weight, twice, assigned = (tensor(name, [3]) for name in ("net/w=1", "twice", "100%"))
ops = [op("Add", [weight, weight], twice), op("Assign", [weight, twice], assigned)]
update = save_graph("update.json", graph([weight], ops, [assigned]))
save_tensors("in", **{"net%2Fw=1": np.array([1, 2, 3], np.float32)})
before = contents("in")
ingot("run", update, "--inputs", "in", "--outputs", "updated")
assert set(contents("updated")) == {"net%2Fw=1.npy", "100%25.npy"}
for name in contents("updated"):
    assert np.load("updated/" + name).tolist() == [2, 4, 6]
assert contents("in") == before
ingot("run", update, "--input", "net/w=1=in/net%2Fw=1.npy", "--outputs", "again")
assert contents("again") == contents("updated")
