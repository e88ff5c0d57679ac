"""The benchmark's workloads give float64's results in every form, at small and ragged sizes."""

# RUN: %python %s %t %suite

import dataclasses
import json
import sys
from pathlib import Path

import numpy as np
from command_line import enter_scratch_folder
from expectations import raises

sys.path.insert(0, sys.argv[2])
from case import Case
from engines import ours
from tensors import made_odd
from workloads import WORKLOADS

enter_scratch_folder()
FILE = Path("tensors")


@dataclasses.dataclass(frozen=True)
class Ragged(Case):
    @property
    def tensors(self):
        return self.workload.tensors(*made_odd(self.workload.small, self.random()))


def check(case, engine, **options):
    inputs, expected = case.read(FILE)
    function = ours.traced(engine, case, **options)
    kernels = json.loads(function.explain(*inputs, format="json"))["kernels"]
    results = function.compile(*inputs)(*inputs)
    try:
        case.check(list(map(ours.as_numpy, results)), expected)
    except ValueError as error:
        raise AssertionError((case, engine, options)) from error
    return len(kernels)


for name in WORKLOADS:
    for case in Case(name, "small", "float32", 0), Ragged(name, "small", "bfloat16", 1):
        case.write(FILE)
        launches = [check(case, engine) for engine in ("ingot", "primitives", "dynamic")]
        assert launches == [3 if name == "clip_global_norm" else 1] * 3, (case, launches)
        check(case, "ingot", cpu="x86-64-v3")
        check(case, "ingot", target="cuda-sim")

# The check is fine enough to miss neither a skipped update nor a softmax beside its label.
for name, spoil in (
    ("adamw", lambda inputs, right: [inputs[0], *right[1:]]),
    ("softmax_cross_entropy", lambda inputs, right: [right[0], np.minimum(right[1], 0)]),
):
    case = Case(name, "small", "bfloat16", 0)
    case.write(FILE)
    inputs, expected = case.read(FILE)
    with raises(ValueError, "times the tolerance"):
        case.check(spoil(inputs, expected), expected)
