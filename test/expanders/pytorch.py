# RUN: %torch_python %s
# RUN: %on_gpu %torch_python %s
"""Every composite against PyTorch in float64, and each gradient against autograd.

Given a file name, it instead saves the float32 cases there, for Inputs/compare_mindspore.py.
"""

import copy
import json
import pickle
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("Inputs")))

import pointwise_cases
import reduction_cases
import structure_cases
import torch
from cases import Maker, as_json, run, to_numpy
from graph_builder import expect_refusal, ingot, run_tests
from properties import library_ops

FAMILIES = pointwise_cases.FAMILIES + reduction_cases.FAMILIES + structure_cases.FAMILIES
DECLARED = {op["name"]: op for op in json.loads(ingot("ops", "--json").stdout)["ops"]}
torch.set_num_threads(1)


def cases_of(family, dtype):
    torch.manual_seed(0)
    return list(family(Maker(dtype)))


def all_cases():
    return [case for family in FAMILIES for case in cases_of(family, torch.float32)]


def check(cases, form):
    for case, results in zip(cases, run(cases, form) if cases else [], strict=True):
        for position, actual in enumerate(results):
            case.compare(position, actual)


def test_every_composite_has_a_reference():
    assert {case.name for case in all_cases()} | library_ops() == DECLARED.keys()


def test_values():
    for dtype, form in [
        (torch.float32, "static"),
        (torch.float16, "static"),
        (torch.bfloat16, "gk"),
        (torch.float64, "dynamic"),
    ]:
        for family in FAMILIES:
            check(cases_of(family, dtype), form)


def test_aliases():
    renamed = []
    for case in {case.name: case for case in all_cases()}.values():
        for alias in DECLARED[case.name]["aliases"]:
            renamed.append(copy.copy(case))
            renamed[-1].name = alias
    assert "RMSNorm" in {case.name for case in renamed}
    check(renamed, "static")


def test_each_wrong_argument_is_named():
    def refuses(graph, cause):
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(graph, file)
            file.flush()
            expect_refusal(ingot("compile", file.name, "--emit", "gk"), file.name, cause)

    for case in {case.name: case for case in reversed(all_cases())}.values():
        declared = DECLARED[case.name]
        for position, entry in enumerate(declared["inputs"][: len(case.inputs)]):
            if entry["elements"] != "any type":
                graph = as_json({"c": case})
                graph["input_desc"][position][0]["data_type"] = "bool"
                refuses(graph, f"needs {entry['elements']} for {entry['name']}")
        for entry in declared["attributes"]:
            # In JSON, the output's descriptor takes the place of these.
            if entry["name"] not in ("dst_type", "output_type"):
                wrong = copy.copy(case)
                wrong.attributes = {**case.attributes, entry["name"]: ["?"]}
                refuses(as_json({"c": wrong}), f"attribute '{entry['name']}' must be")


def save_cases(path):
    cases = all_cases()
    saved = [
        {
            "name": case.name,
            "attributes": case.attributes,
            "format": case.format,
            "inputs": list(map(to_numpy, case.inputs)),
            "updated": case.updated,
            "results": list(map(to_numpy, results)),
        }
        for case, results in zip(cases, run(cases, "static"), strict=True)
    ]
    Path(path).write_bytes(pickle.dumps(saved))


if len(sys.argv) > 1:
    save_cases(sys.argv[1])
else:
    run_tests(globals())
