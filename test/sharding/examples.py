# RUN: rm -rf %t && %python %examples/sharding/write_models.py %t
# RUN: env PYTHONPATH=%examples/sharding:%S/../Inputs:%build/python %python %s %t
"""The three examples of docs/sharding.md, at 2, 3 and 4 ranks, against one rank."""

import json
import subprocess
import sys
from pathlib import Path

import data_parallel
import numpy as np
import onnx
from graph_builder import ingot, normal, run_tests
from onnx_models import assert_close, model_of
from ranks import mpirun

FOLDER = Path(sys.argv[1])
COLUMNS, ROWS = [None, "model"], ["model", None]
BLOCK = dict.fromkeys(("query", "key", "value", "up"), COLUMNS) | {"out": ROWS, "down": ROWS}


def plan(mesh, tensors):
    (FOLDER / "plan.json").write_text(json.dumps({"mesh": mesh, "tensors": tensors}))
    return FOLDER / "plan.json"


def outputs_of(model, ranks=1, *flags):
    places = "--inputs", FOLDER, "--outputs", FOLDER / f"out{ranks}"
    result = mpirun(ranks, "ingot", "run", FOLDER / model, *places, *flags)
    assert result.returncode == 0, result.stderr
    return np.load(FOLDER / f"out{ranks}/y.npy")


def collectives_of(model, sharding):
    report = ingot("explain", FOLDER / model, "--sharding", sharding, "--json")
    return json.loads(report.stdout)["collectives"]


def bytes_of(model, *flags):
    result = ingot("compile", FOLDER / model, "-o", FOLDER / "part.ingot", "--rank", 0, *flags)
    assert result.returncode == 0
    return (FOLDER / "part.ingot").stat().st_size


def test_data_parallel():
    x, target, weights, biases = data_parallel.make_problem()
    expected = [data_parallel.step(x, target, weights, biases) for _ in range(5)]
    for ranks in 2, 3, 4:
        result = mpirun(ranks, sys.executable, data_parallel.__file__)
        losses = [float(line.split()[-1]) for line in result.stdout.splitlines()]
        np.testing.assert_allclose(losses, expected, atol=0.01, err_msg=result.stderr)


def test_tensor_parallel():
    np.save(FOLDER / "x.npy", normal(3, 9, 768))
    expected = outputs_of("block.onnx")
    for ranks in 2, 3, 4:
        sharding = plan({"model": ranks}, BLOCK)
        assert_close(outputs_of("block.onnx", ranks, "--sharding", sharding), expected)
        assert [one["kind"] for one in collectives_of("block.onnx", sharding)] == ["allreduce"] * 2
    assert bytes_of("block.onnx", "--sharding", sharding) < bytes_of("block.onnx") / 3.9
    both = plan({"data": 2, "model": 2}, BLOCK | {"x": ["data", None, None]})
    assert_close(outputs_of("block.onnx", 4, "--sharding", both), expected)


def test_embedding_table():
    np.save(FOLDER / "ids.npy", np.array([[0, 100_002, 33_334], [50_001, 50_002, -1]]))
    expected = outputs_of("embedding.onnx")
    for ranks in 2, 3, 4:
        sharding = plan({"model": ranks}, {"table": ROWS})
        assert_close(outputs_of("embedding.onnx", ranks, "--sharding", sharding), expected)
    assert bytes_of("embedding.onnx", "--sharding", sharding) < bytes_of("embedding.onnx") / 3.9


def test_the_state_of_a_loop_as_a_split_output():
    body = """count = Constant<value = int64 {4}>()
        y = Loop(count, "", x) <body = round (i, go, last) => (again, next) {
            again = Identity(go) next = Add(last, last) }>"""
    np.save(FOLDER / "x.npy", x := normal(7))
    onnx.save(model_of(body, {"x": x}), FOLDER / "loop.onnx")
    assert_close(outputs_of("loop.onnx", 2, "--sharding", plan({"r": 2}, {"y": ["r"]})), 16 * x)


def test_a_mesh_far_larger_than_the_machine():
    sharding = plan({"data": 1024, "model": 12}, BLOCK | {"x": ["data", None, None]})
    first, second, gather = collectives_of("block.onnx", sharding)
    assert (first["ranks"], first["bytes"], second["axis"]) == (12, 1024 * 768 * 4, "model")
    assert gather["ranks"] == 1024 and gather["predicted_us"] > first["predicted_us"] > 0
    text = subprocess.check_output(
        ["ingot", "explain", FOLDER / "block.onnx", "--sharding", sharding]
    )
    assert b"allreduce sum over model (12 ranks): 1 tensor, 3.1 MB" in text, text


run_tests(globals())
