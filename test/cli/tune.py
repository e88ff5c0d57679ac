"""`--tune`: right results, one search for each cache entry, and what cannot be tuned."""

# RUN: %python %s %t

import os
from pathlib import Path

from command_line import (
    check_row_sums,
    enter_scratch_folder,
    ingot,
    refuses,
    row_sums,
    row_sums_inputs,
    save_graph,
    save_tensors,
)

enter_scratch_folder()
graph = save_graph("graph.json", row_sums("rows", 1000))
inputs = row_sums_inputs(300, 1000)
save_tensors("in", **inputs)
fixed = [graph, "--dim", "rows=300"]

refuses("run", graph, "--tune", saying=["graph.json", "fixed sizes", "'rows'"])
refuses("run", *fixed, "--tune", "--target", "cuda-sim", saying=["only code for the CPU"])
refuses(
    "compile", *fixed, "--tune", "--cpu", "armv8-a", "-o", "a", saying=["cannot tune", "AArch64"]
)
refuses("compile", *fixed, "--tune", "--emit", "asm", saying=["--tune", "--emit"], status=2)

os.environ["INGOT_CACHE_DIR"] = "cache"
del os.environ["INGOT_CACHE_BYTES"]


def entries():
    return {entry.name: entry.stat().st_ino for entry in Path("cache").glob("*.entry")}


ingot("compile", *fixed, "-o", "usual.ingot")
ingot("compile", *fixed, "--tune", "-o", "tuned.ingot")
stored = entries()
assert len(stored) == 2
for source in ["tuned.ingot"], [*fixed, "--tune"]:
    ingot("run", *source, "--inputs", "in", "--outputs", "out")
    check_row_sums("out", **inputs)
assert entries() == stored
refuses("run", "tuned.ingot", "--tune", saying=["already compiled", "--tune"])
