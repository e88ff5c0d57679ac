"""`ingot.compile`, `load`, `explain`, and the calls of a model."""

# RUN: %python %s %t %examples

import json
import sys
from pathlib import Path

import ingot
import numpy as np
from command_line import enter_scratch_folder, row_sums, row_sums_inputs, save_graph
from expectations import assert_same, raises

enter_scratch_folder()
examples = Path(sys.argv[2])
path = save_graph(Path("größe 1.json"), row_sums("rows", 5))
x, bias = row_sums_inputs(7).values()


def check(outputs, x, bias):
    y = np.tanh(np.asarray(x, np.float32) + np.asarray(bias, np.float32))
    assert_same(outputs, [y, y.sum(1)], "row sums", floor=5)


class Foreign:
    """An array of another library, which speaks nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Immutable(Foreign):
    """As JAX's are."""

    at = None


model = ingot.compile(path, target="cpu", threads=2)
assert (model.name, model.target) == ("example", "cpu")
assert model.inputs[0] == ingot.TensorSpec("x", "float32", ("rows", 5), None)
assert [(spec.name, spec.shape) for spec in model.outputs] == [
    ("y", ("rows", 5)),
    ("total", ("rows",)),
]
for outputs in model(x, bias), model(x, bias=bias), model(bias=bias, x=x), model.run((x, bias)):
    check(outputs, x, bias)
assert ingot.compile(str(path), dims={"rows": 7}).inputs[0].shape == (7, 5)

model.save(Path("model.ingot"))
assert_same(ingot.load("model.ingot", threads=1)(x, bias), model(x, bias), "loaded", ulps=0)
assert len(json.loads(ingot.explain(path, format="json"))["kernels"]) == 1
assert len(json.loads(ingot.explain(path, format="json", fusion="none"))["kernels"]) == 3
assert "ReduceSum" in ingot.explain(path, target="cuda", gpu="sm_80")

# Every layout.
frozen = x.copy()
frozen.flags.writeable = False
records = np.zeros(x.shape, [("tag", "u1"), ("value", "f4")])
records["value"] = x
misaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(x.shape)
layouts = [x[::-2], np.asfortranarray(x), x[:0], np.broadcast_to(x[0], (9, 5)), frozen]
for given in [*layouts, x.astype(">f4"), records["value"], misaligned]:
    check(model(given, bias[::-1]), given, bias[::-1])
for given in layouts:
    check(model(Foreign(given), Foreign(bias)), given, bias)

# The caller's own outputs.
wide = np.zeros((7, 6), np.float32)
y, total = model.run([x, bias], [wide[:, :5], wide[:, 5]])
check([wide[:, :5], wide[:, 5]], x, bias)
assert y.base is wide and model.run([x, bias], [None, total])[1] is total

for kind, words, call in [
    (TypeError, "input 'bias' is missing", lambda: model(x)),
    (TypeError, "got 3 inputs, expected 2", lambda: model(x, bias, x)),
    (TypeError, "input 'x' is given twice", lambda: model(x, bias, x=x)),
    (TypeError, "no input is named 'b'", lambda: model(x, b=bias)),
    (TypeError, "'x' has type float64, expected float32", lambda: model(x.astype(float), bias)),
    (TypeError, "'x' has type int32, expected", lambda: model(Foreign(x.view(np.int32)), bias)),
    (TypeError, "must be a NumPy or DLPack array, not list", lambda: model(x, [1.0] * 5)),
    (TypeError, "masked array", lambda: model(np.ma.masked_less(x, 0), bias)),
    (ValueError, "has shape [5, 7], expected [rows, 5]", lambda: model(x.T, bias)),
    (ValueError, "'y' is written, but overlaps input 'x'", lambda: model.run([x, bias], [x])),
    (ValueError, "is read-only", lambda: model.run([x, bias], [frozen])),
    (ValueError, "is read-only", lambda: model.run([x, bias], [Foreign(frozen)])),
    (ValueError, "is read-only", lambda: model.run([x, bias], [Immutable(x.copy())])),
    (ValueError, "has no streams", lambda: model.run([x, bias], stream=0)),
    (MemoryError, "cannot allocate", lambda: model(np.broadcast_to(x[0], (2**40, 5)), bias)),
    (FileNotFoundError, "none.json", lambda: ingot.compile("none.json")),
    (FileNotFoundError, "none.ingot", lambda: ingot.load("none.ingot")),
    (ValueError, "größe 1.json: not an Ingot artifact", lambda: ingot.load(path)),
    (ValueError, "model.ingot: not a graph", lambda: ingot.compile("model.ingot")),
    (ValueError, "no size is named 'n'", lambda: ingot.compile(path, dims={"n": 1})),
    (
        ValueError,
        "target must be one of cpu, cuda, cuda-sim",
        lambda: ingot.compile(path, target="tpu"),
    ),
    (ValueError, "threads must be from 1", lambda: ingot.compile(path, threads=0)),
    (TypeError, "'thread'", lambda: ingot.compile(path, thread=1)),
    (RuntimeError, "", lambda: ingot.compile(path, target="cuda")),
    (OSError, "cannot write", lambda: model.save("no/model.ingot")),
]:
    with raises(kind, words):
        call()

# An update reaches the caller's array, and a number stands for one element.
adam = ingot.compile(examples / "fused_adam.json")
updated = {spec.updates for spec in adam.outputs} - {None}
arrays = {spec.name: np.full(spec.shape, 0.5, spec.dtype) for spec in adam.inputs}
numbers = {name: 0.5 if array.size == 1 else array.copy() for name, array in arrays.items()}
for spec, output in zip(adam.outputs, adam(**arrays), strict=True):
    assert spec.updates is None or output is arrays[spec.updates]
adam(**numbers)
assert updated and any((arrays[name] != 0.5).all() for name in updated)
assert all((arrays[name] == numbers[name]).all() for name in updated)

# On a stream, outputs stay on the device.
simulated = ingot.compile(path, target="cuda-sim")
check(simulated(x, bias), x, bias)
y, total = simulated.run([x, bias], stream=0)
assert (type(y), y.shape, y.dtype) == (ingot.Array, (7, 5), "float32")
check([np.from_dlpack(y), np.asarray(total)], x, bias)
again = simulated(y, bias)
del simulated
check(list(map(np.asarray, again)), y, bias)
with raises(ValueError, "is on a GPU"):
    model(y, bias)
