"""The driver checks each engine, times it in a process of its own, and writes its tables."""

# RUN: %python %suite/run.py --classes small --workloads tiny_chain adamw --rounds 2 --threads 1 \
# RUN:   --engines ingot dynamic --baseline %S/Inputs/baseline --out %t
# RUN: %python %s %t
# RUN: not %python %suite/run.py --baseline %t 2>&1 | FileCheck %s
# CHECK: does not hold the package `ingot`

import json
import sys
from pathlib import Path

(run,) = json.loads(Path(sys.argv[1], "times.json").read_text())
assert ["of yesterday" in version for version in run["versions"]] == [False, True]
assert list(run["workloads"]) == ["tiny_chain", "adamw"]
assert run["workloads"]["tiny_chain"]["bytes"] == 3 * 256 * 4
assert run["workloads"]["adamw"]["bytes"] == 7 * 65536 * 4
for row in run["workloads"].values():
    assert not row["failures"] and [len(times) for times in row["samples"].values()] == [2] * 3
assert "| adamw | " in Path(sys.argv[1], "tables.md").read_text(encoding="utf-8")
