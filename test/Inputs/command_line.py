"""Runs `ingot` as a user would, and builds the small graphs that its tests share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np


def enter_scratch_folder():
    """Makes the folder that is the script's argument the empty working folder."""
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os.makedirs(sys.argv[1])
    os.chdir(sys.argv[1])


def attempt(*arguments):
    return subprocess.run(["ingot", *map(str, arguments)], capture_output=True, text=True)


def ingot(*arguments):
    """The output of a command that succeeds and has nothing to complain of."""
    done = attempt(*arguments)
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout


def refuses(*arguments, saying, status=1):
    """Checks for the status, one message that holds all of `saying`, and no other trace."""
    before = set(Path().rglob("*"))
    done = attempt(*arguments)
    assert (done.returncode, done.stdout) == (status, ""), done
    assert len(done.stderr.splitlines()) == 1, done
    assert all(words in done.stderr for words in saying), (saying, done)
    assert set(Path().rglob("*")) == before, done


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def save_tensors(folder, **tensors):
    os.makedirs(folder, exist_ok=True)
    for name, values in tensors.items():
        np.save(Path(folder, name + ".npy"), values)


def save_graph(path, description):
    Path(path).write_text(json.dumps(description, indent=1))
    return path


def tensor(name, shape, dtype="float32"):
    """A tensor's description. A string in `shape` is a dynamic size."""
    sizes = [-1 if isinstance(size, str) else size for size in shape]
    symbols = {"symbolic_shape": list(map(str, shape))} if -1 in sizes else {}
    return {"tensor_name": name, "shape": sizes, "data_type": dtype, **symbols}


def op(name, inputs, output, **attributes):
    return {
        "name": name,
        "attr": [{"name": key, "value": value} for key, value in attributes.items()],
        "input_desc": [[operand] for operand in inputs],
        "output_desc": [output],
    }


def graph(inputs, ops, outputs):
    return {
        "op": "example",
        "input_desc": [[operand] for operand in inputs],
        "op_desc": ops,
        "output_desc": outputs,
    }


def row_sums(rows=3, columns=5):
    """`y = tanh(x + bias)`, and `total`, which sums each row of `y`."""
    x, biased, y = (tensor(name, [rows, columns]) for name in ("x", "biased", "y"))
    bias, total = tensor("bias", [columns]), tensor("total", [rows])
    ops = [
        op("Add", [x, bias], biased),
        op("Tanh", [biased], y),
        op("ReduceSum", [y], total, axis=[1], keep_dims=False),
    ]
    return graph([x, bias], ops, [y, total])


def row_sums_inputs(rows=3, columns=5):
    random = np.random.default_rng(rows * columns)
    return {
        "x": random.standard_normal((rows, columns), np.float32),
        "bias": random.standard_normal(columns, np.float32),
    }


def check_row_sums(folder, x, bias):
    y = np.tanh(x.astype(np.float64) + bias)
    for name, expected, terms in ("y", y, 1), ("total", y.sum(axis=1), len(bias)):
        actual = np.load(Path(folder, name + ".npy"))
        assert (actual.dtype, actual.shape) == (np.float32, expected.shape), name
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-6 * terms)
