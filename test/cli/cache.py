"""The compile cache: what makes an entry of its own, and that it never changes a result."""

# RUN: %python %s %t

import json
import os
import subprocess
from pathlib import Path

from command_line import enter_scratch_folder, ingot, refuses, row_sums, save_graph

enter_scratch_folder()
cache = Path("new folder/cache")
os.environ["INGOT_CACHE_DIR"] = str(cache)
del os.environ["INGOT_CACHE_BYTES"]


def entries(folder=cache):
    return {entry.name: entry.stat().st_ino for entry in folder.glob("*.entry")}


def artifact(*arguments):
    ingot("compile", *arguments, "-o", "out.ingot")
    return Path("out.ingot").read_bytes()


def variant(name, old, new):
    Path(name).write_text(Path("graph.json").read_text().replace(old, new))
    return name


graph = save_graph("graph.json", row_sums("rows"))
for micros in 0.8001, 0.8002:
    Path(f"{micros}.json").write_text(
        json.dumps({"version": 1, "device": "cpu", "wake_us": micros})
    )
distinct = [
    [graph],
    [graph, "--dim", "rows=3"],
    [graph, "--fusion", "none"],
    [graph, "--cpu", "x86-64-v3"],
    [graph, "--machine", "0.8001.json"],
    [graph, "--machine", "0.8002.json"],
    [graph, "--gpu", "sm_80"],
    [graph, "--gpu", "sm_90"],
    [graph, "--gpu", "sm_90", "--tf32"],
    [graph, "--target", "cuda-sim"],
    [variant("op.json", "Tanh", "Exp")],
    [variant("input.json", '"bias"', '"b"')],
    [variant("inner.json", '"biased"', '"inner"')],
    [variant("size.json", '"rows"', '"n"')],
    [variant("type.json", "float32", "float16")],
]
for count, arguments in enumerate(distinct):
    expected = artifact(*arguments, "--no-cache")
    assert len(entries()) == count
    assert artifact(*arguments) == expected
    stored = entries()
    assert len(stored) == count + 1, arguments
    assert artifact(*arguments) == expected and entries() == stored, arguments
assert cache.stat().st_mode & 0o077 == 0

# Neither the file's name, its blanks nor the number of threads is part of the key.
ingot("run", variant("same.json", "\n", "\r\n  "), "--dim", "rows=3", "--threads", 1)
assert entries() == stored

expected = artifact(graph)
for entry in cache.glob("*.entry"):
    entry.write_bytes(entry.read_bytes()[:-1] + b"?")
command = ["ingot", "compile", graph, "-o"]
racers = [subprocess.Popen([*command, f"{i}.ingot"]) for i in range(6)]
assert all(racer.wait() == 0 for racer in racers)
assert all(Path(f"{i}.ingot").read_bytes() == expected for i in range(6))

os.environ["INGOT_CACHE_BYTES"] = "40000"
artifact(graph, "--dim", "rows=4")
assert 0 < sum(entry.stat().st_size for entry in cache.glob("*.entry")) <= 40000
os.environ["INGOT_CACHE_BYTES"] = "1G"
refuses("compile", graph, "-o", "none.ingot", saying=["INGOT_CACHE_BYTES", "'1G'"])
del os.environ["INGOT_CACHE_BYTES"]

os.environ["INGOT_CACHE_DIR"] = "graph.json/cache"
assert artifact(graph) == expected
del os.environ["INGOT_CACHE_DIR"]
os.environ["XDG_CACHE_HOME"] = os.path.abspath("xdg")
assert artifact(graph) == expected and len(entries(Path("xdg/ingot"))) == 1
