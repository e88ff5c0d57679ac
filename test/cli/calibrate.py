"""`ingot calibrate`, `--machine` and `--gpu`: what they accept, but not how fast anything is."""

# RUN: %python %s %t %S/../../examples

import json
import sys
from pathlib import Path

from command_line import attempt, enter_scratch_folder, ingot, refuses, row_sums, save_graph

enter_scratch_folder()
sums = save_graph("sums.json", row_sums(4096, 1024))


def machine(path="machine.json", **keys):
    return save_graph(path, {"version": 1, "device": "cpu", **keys})


def kernels(*options, graph=sums):
    return json.loads(ingot("explain", graph, "--json", *options))["kernels"]


def predicted(*options):
    return sum(kernel["predicted_us"] for kernel in kernels(*options))


done = attempt("calibrate", "-o", "here.json", "--threads", 1, "--cpu", "x86-64-v3")
assert (done.returncode, done.stdout) == (0, "") and "here.json" in done.stderr, done
here = json.loads(Path("here.json").read_text())
assert (here["version"], here["device"], here["cpu"], here["cores"]) == (1, "cpu", "x86-64-v3", 1)
assert json.loads(ingot("bench", sums, "--json", "--machine", "here.json"))["cpu"] == "x86-64-v3"
refuses("calibrate", "-o", "missing/here.json", saying=["missing/here.json"])
refuses("calibrate", "-o", "other.json", "--cpu", "z80", saying=["'z80'"])

# The numbers of a description reach the prediction, however the file was saved.
rates = {key: value / 2 for key, value in here.items() if key.endswith("_per_us")}
slow = predicted("--machine", machine(**{**here, **rates}))
assert 1.99 < slow / predicted("--machine", "here.json") < 2.01
text = json.dumps(dict(reversed(here.items())), indent=1)
Path("saved.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
assert kernels("--machine", "saved.json") == kernels("--machine", "here.json")
assert kernels("--machine", machine()) == kernels()
assert predicted("--machine", machine(cores=16)) < predicted("--machine", machine(cores=1)) / 4

for key, value in [
    ("version", 2),
    ("version", "1"),
    ("device", "tpu"),
    ("cpu", 7),
    ("corse", 4),
    ("threads_per_core", 2048),
    ("cores", 0),
    ("cores", 2.5),
    ("cores", "4"),
    ("cores", True),
    ("cores", 10**9),
    ("wake_us", -1),
    ("wake_us", None),
    ("memory_read_bytes_per_us", 0),
    ("memory_read_bytes_per_us", 1e300),
    ("shared_cache_bytes", [1]),
]:
    bad = machine("bad.json", **{key: value})
    refuses("compile", sums, "-o", "out.ingot", "--machine", bad, saying=["bad.json", key])
for text in "", "{", "[]", "{}", "[" * 50000, "\0":
    Path("bad.json").write_text(text)
    refuses("run", sums, "--machine", "bad.json", saying=["bad.json"])
refuses("run", sums, "--machine", "absent.json", saying=["absent.json", "cannot read"])
refuses("run", sums, "--machine", machine(cpu="z80"), saying=["machine.json", "'z80'"])

# A GPU is described by its architecture, or by a file.
plan = "explain", sums
assert kernels("--target", "cuda") == kernels("--gpu", "sm_90")
assert predicted("--gpu", "sm_90") < predicted("--gpu", "sm_80") < predicted("--gpu", "sm_86")
card = machine("card.json", device="cuda", gpu="sm_89")
assert kernels("--machine", card) == kernels("--gpu", "sm_89")
for name in "sm_12", "sm_75", "sm_90a", "hopper":
    refuses(*plan, "--gpu", name, saying=[f"'{name}'", "sm_90"])
for name, known in ("sm_87", "sm_86"), ("sm_89", "sm_89"), ("sm_100", "sm_90"), ("sm_120", "sm_90"):
    assert f".target {known}\n" in ingot("compile", plan[1], "--gpu", name, "--emit", "ptx"), name
refuses(*plan, "--gpu", "sm_80", "--machine", card, saying=["card.json", "sm_89", "sm_80"])
refuses("run", sums, "--machine", card, saying=["sums.json", "GPU"])
refuses(*plan, "--target", "cuda", "--machine", "here.json", saying=["here.json", "device"])

for name in "batch_norm", "batch_norm_nhwc", "fused_adam", "gelu", "layer_norm", "softmax":
    for cores in 2, 8, 64:
        example = Path(sys.argv[2], name + ".json")
        [launch] = kernels("--machine", machine(cores=cores), graph=example)
        assert len(launch["members"]) == 1, (name, cores)
