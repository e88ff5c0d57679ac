# RUN: %python %s %t
"""The commands with a GPU target, on a machine where no GPU can be seen."""

import json
from pathlib import Path

from command_line import (
    check_row_sums,
    contents,
    enter_scratch_folder,
    ingot,
    refuses,
    row_sums,
    row_sums_inputs,
    save_graph,
    save_tensors,
)

enter_scratch_folder()
graph = save_graph("sums.json", row_sums("rows", 300))
inputs = row_sums_inputs(70, 300)
save_tensors("in", **inputs)

# A graph and its artifact give the same bits, and the artifact knows its own target.
ingot("run", graph, "--target", "cuda-sim", "--inputs", "in", "--outputs", "direct")
check_row_sums("direct", **inputs)
ingot("compile", graph, "--target", "cuda-sim", "-o", "sim.ingot")
ingot("run", "sim.ingot", "--inputs", "in", "--outputs", "saved")
assert contents("saved") == contents("direct")
refuses("run", "sim.ingot", "--target", "cpu", saying=["sim.ingot", "cuda-sim, not cpu"])
refuses("run", "sim.ingot", "--gpu", "sm_80", saying=["sim.ingot", "--gpu"])
assert ingot("check", graph, "--target", "cuda-sim") == "passed 1 of 1\n"

# Compiling needs no GPU, and gives the same file each time. Running needs one.
ingot("compile", graph, "--gpu", "sm_80", "-o", "a.ingot")
ingot("compile", graph, "--target", "cuda", "--gpu", "sm_80", "-o", "b.ingot")
assert Path("a.ingot").read_bytes() == Path("b.ingot").read_bytes()
assert b".target sm_80" in Path("a.ingot").read_bytes()
assert ".target sm_90" in ingot("compile", graph, "--emit", "ptx")
refuses("run", "a.ingot", "--outputs", "none", saying=["a.ingot", "GPU"])
refuses("run", graph, "--target", "cuda", "--outputs", "none", saying=["sums.json", "GPU"])

report = json.loads(ingot("bench", graph, "--target", "cuda-sim", "--dim", "rows=2", "--json"))
assert (report["target"], report["gpu"]) == ("cuda-sim", "sm_90")
assert report["host_us"] > 0 and report["kernels"][0]["bytes"] == report["call"]["bytes"]
assert "simulator" in ingot("bench", "sim.ingot", "--dim", "rows=2")
