"""Help, the version, and command lines that are refused with status 2."""

# RUN: %python %s %t

import re
import subprocess

from command_line import enter_scratch_folder, ingot, refuses, row_sums, save_graph

enter_scratch_folder()
graph = save_graph("graph.json", row_sums())

assert re.fullmatch(r"ingot \d+\.\d+\.\d+\n", ingot("--version"))
for command in "run", "compile", "check", "bench":
    assert command in ingot("--help")
    assert "--threads" in ingot(command, "--help")
    refuses(command, saying=["GRAPH"], status=2)

with open("/dev/full", "w") as full:
    done = subprocess.run(["ingot", "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
assert done.returncode == 1 and "cannot write to stdout" in done.stderr, done

for arguments, cause in [
    ([], "expected a command"),
    (["walk", graph], "or estimate, not 'walk'"),
    (["run", graph, "--inputs", ""], "empty string"),
    (["run", graph, "--outputs", ""], "empty string"),
    (["compile", graph, "-o", "./" + graph], "would overwrite the graph"),
    (["compile", graph, "-o", "-"], "needs --emit"),
    (["run", graph, "--fast"], "--fast"),
    (["run", graph, graph], graph),
    (["run", graph, "--threads", "0"], "--threads"),
    (["run", graph, "--threads", "two"], "two"),
    (["run", graph, "--seed", "-1"], "--seed"),
    (["run", graph, "--dim", "n"], "NAME=SIZE"),
    (["run", graph, "--dim", "n=-3"], "-3"),
    (["run", graph, "--dim", "n=1", "--dim", "n=2"], "twice"),
    (["run", graph, "--input", "x.npy"], "NAME=FILE"),
    (["run", graph, "--input", "x=x.npy", "--inputs", "."], "excludes"),
    (["run", graph, "--target", "tpu"], "tpu"),
    (["compile", graph], "-o or --emit"),
    (["compile", graph, "--emit", "c"], "--emit"),
    (["run", graph, "--target", "cpu", "--gpu", "sm_90"], "--gpu needs"),
    (["run", graph, "--target", "cuda-sim", "--cpu", "znver4"], "--cpu needs"),
    (["run", graph, "--tf32"], "--tf32 needs"),
    (["compile", graph, "--target", "cpu", "--emit", "ptx"], "--emit ptx needs"),
]:
    refuses(*arguments, saying=[cause], status=2)
