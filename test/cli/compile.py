"""`ingot compile`: artifacts, and stages as text."""

# RUN: %python %s %t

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
graph = save_graph("graph.json", row_sums())
inputs = row_sums_inputs()
save_tensors("in", **inputs)

assert ingot("compile", graph, "-o", "first.ingot") == ""
ingot("run", "first.ingot", "--inputs", "in", "--outputs", "out")
check_row_sums("out", **inputs)
ingot("compile", graph, "-o", "second.ingot", "--cpu", "native")
assert Path("first.ingot").read_bytes() == Path("second.ingot").read_bytes()

for stage, sign in ("gk", "gk.tanh"), ("kernels", "gk.kernel"), ("llvm", "define"), ("asm", "ret"):
    text = ingot("compile", graph, "--emit", stage)
    assert sign in text, text
    assert ingot("compile", graph, "--emit", stage, "-o", "-") == text
    assert ingot("compile", graph, "--emit", stage, "-o", stage + ".mlir") == ""
    assert Path(stage + ".mlir").read_text() == text

# The text of the first stage is a graph again.
ingot("run", "gk.mlir", "--inputs", "in", "--outputs", "again")
check_row_sums("again", **inputs)

wide = save_graph("wide.json", row_sums(64, 256))
assert "zmm" in ingot("compile", wide, "--emit", "asm", "--cpu", "skylake-avx512")
assert "zmm" not in ingot("compile", wide, "--emit", "asm", "--cpu", "haswell")

refuses("compile", graph, "-o", "a.ingot", "--cpu", "abacus", saying=["abacus"])
refuses("compile", graph, "-o", "absent/a.ingot", saying=["absent/a.ingot"])
refuses("compile", graph, "-o", "absent/a.s", "--emit", "asm", saying=["absent/a.s"])
refuses("compile", "first.ingot", "-o", "a.ingot", saying=["first.ingot", "not a graph"])
refuses("run", "first.ingot", "--dim", "n=2", saying=["no dynamic size named 'n'"])
refuses("run", "first.ingot", "--cpu", "haswell", saying=["first.ingot", "--cpu"])
