"""`ingot check`: files and folders, failures, and the progress bar."""

# RUN: %python %s %t

import os
import pty
import subprocess
from pathlib import Path

from command_line import attempt, enter_scratch_folder, ingot, refuses, row_sums, save_graph

enter_scratch_folder()
os.makedirs("graphs/deeper")
os.makedirs("empty")
static = save_graph("graphs/static.json", row_sums())
dynamic = save_graph("graphs/deeper/dynamic.info", row_sums("n", 19))
ingot("compile", static, "--emit", "gk", "-o", "graphs/text.mlir")
Path("graphs/notes.txt").write_text("not a graph")

assert ingot("check", static, "--seed", 3, "--threads", 2) == "passed 1 of 1\n"
assert ingot("check", dynamic, "--dim", "n=70") == "passed 1 of 1\n"
assert ingot("check", "graphs", static) == "passed 4 of 4\n"
refuses("check", "empty", saying=["empty", "holds no"])

# On a terminal, stderr shows the progress.
screen, terminal = pty.openpty()
subprocess.run(["ingot", "check", static], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
assert b"0 of 1" in os.read(screen, 4096)

# Bad graphs are reported in order, and stop nothing.
for name in "graphs/z.json", "graphs/a.json":
    Path(name).write_text("{")
done = attempt("check", "graphs", "absent.json")
assert (done.returncode, done.stdout) == (1, "passed 3 of 6\n"), done
blamed = [line.split(": ")[1] for line in done.stderr.splitlines()]
assert blamed == ["graphs/a.json", "graphs/z.json", "absent.json"], done
