"""The driver checks each engine, times it in a process of its own, and writes its tables."""

# RUN: %python %suite/run.py --classes small --workloads tiny_chain adamw --rounds 2 --threads 1 \
# RUN:   --engines ingot dynamic --out %t
# RUN: %python %s %t

import json
import sys
from pathlib import Path

(run,) = json.loads(Path(sys.argv[1], "times.json").read_text())
assert list(run["workloads"]) == ["tiny_chain", "adamw"]
assert run["workloads"]["tiny_chain"]["bytes"] == 3 * 256 * 4
assert run["workloads"]["adamw"]["bytes"] == 7 * 65536 * 4
for row in run["workloads"].values():
    assert not row["failures"] and [len(times) for times in row["samples"].values()] == [2, 2]
assert "| adamw | " in Path(sys.argv[1], "tables.md").read_text(encoding="utf-8")
