"""Each kind of bad input gives status 1, one message that names its cause, and no file."""

# RUN: %python %s %t

from pathlib import Path

import numpy as np
from command_line import (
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
good = save_graph("good.json", row_sums())


def refuses_graph(path, *causes):
    refuses("run", path, "--outputs", "out", saying=[path, *causes])
    refuses("compile", path, "-o", "out.ingot", saying=[path, *causes])
    refuses("bench", path, saying=[path, *causes])


def refuses_inputs(*arguments, saying):
    refuses("run", good, *arguments, "--outputs", "out", saying=saying)


refuses_graph("absent.json", "No such file")
for name, length, cause in ("empty.json", 0, "is empty"), ("cut.json", 300, "invalid JSON"):
    Path(name).write_bytes(Path(good).read_bytes()[:length])
    refuses_graph(name, cause)

x, y, z = (tensor(name, [3, 5]) for name in "xyz")
for ops, causes in [
    ([op("Frobnicate", [x], y)], ["Frobnicate", "unknown"]),
    ([op("Add", [x, z], y)], ["Add", "'z' is never defined"]),
    ([op("Add", [x, z], y), op("Neg", [y], z)], ["cycle"]),
    ([op("Transpose", [x], y, perm=[1, 0])], ["Transpose", "[5, 3]", "[3, 5]"]),
]:
    refuses_graph(save_graph("bad.json", graph([x], ops, [y])), *causes)

save_tensors("in", **row_sums_inputs())
refuses_inputs("--inputs", "absent", saying=["absent/x.npy"])
refuses_inputs("--input", "x=in/x.npy", saying=["no --input", "'bias'"])
refuses_inputs("--input", "w=in/x.npy", saying=["no input 'w'"])
refuses_inputs("--input", "x=in/x.npy", "--input", "x=in/x.npy", saying=["'x' is given twice"])
refuses("run", good, "--inputs", "in", "--outputs", good + "/out", saying=[good + "/out"])
for values, causes in [
    (np.zeros((5, 3), np.float32), ["[5, 3]", "[3, 5]"]),
    (np.zeros(15, np.float32), ["[15]", "[3, 5]"]),
    (np.zeros((3, 5), np.float64), ["float64", "float32"]),
]:
    save_tensors("in", x=values)
    refuses_inputs("--inputs", "in", saying=[good, "'x'", *causes])
Path("in/x.npy").write_bytes(Path("in/x.npy").read_bytes()[:-1])
refuses_inputs("--inputs", "in", saying=["in/x.npy", "cut off"])

indices, picked = tensor("indices", [2], "int32"), tensor("picked", [2, 5])
gather = graph([x, indices], [op("Gather", [x, indices], picked, axis=0)], [picked])
save_graph("gather.json", gather)
save_tensors("in", x=np.zeros((3, 5), np.float32), indices=np.array([0, 3], np.int32))
refuses("run", "gather.json", "--inputs", "in", "--outputs", "out", saying=["gather.json", "index"])

ingot("compile", good, "-o", "good.ingot")
artifact = Path("good.ingot").read_bytes()
for damaged, cause in [
    (b"", "is empty"),
    (artifact[: len(artifact) // 2], "cut off"),
    (artifact[:-1] + bytes([artifact[-1] ^ 1]), "checksum"),
    (Path(good).read_bytes(), "not an Ingot artifact"),
]:
    Path("bad.ingot").write_bytes(damaged)
    refuses("run", "bad.ingot", "--outputs", "out", saying=["bad.ingot", cause])
    refuses("bench", "bad.ingot", saying=["bad.ingot", cause])

# A failure leaves an earlier result as it was.
refuses("compile", "cut.json", "-o", "good.ingot", saying=["cut.json"])
assert Path("good.ingot").read_bytes() == artifact
