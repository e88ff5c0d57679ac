# RUN: %python %s
# RUN: %on_gpu %python %s
"""The node tests that come with ONNX, for every op and type that Ingot takes.

A refusal must be of a kind that docs/onnx.md states. An input that decides a shape is given as a
constant.
"""

import collections
import re
from pathlib import Path

import numpy as np
import onnx
from onnx_models import compiled

STATED_LIMITS = (
    "unsupported ops|opset . is not supported|tensors of .* are not supported"
    "|only tensors are supported|training mode|only the inference form|Indices is not supported"
)
FEWEST_PASSES = 1058


def read(folder, kind):
    files = sorted(
        folder.glob(f"test_data_set_0/{kind}_*.pb"), key=lambda x: int(x.stem.split("_")[1])
    )
    return [onnx.numpy_helper.to_array(onnx.load_tensor(file)) for file in files]


def with_constants(model, inputs):
    """Integer vectors and scalars of any type become initializers."""
    for declared, array in zip(model.graph.input, inputs, strict=True):
        if array.ndim == 0 or (array.ndim == 1 and array.dtype.kind == "i"):
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, declared.name))
    return model


def run(folder):
    proto = onnx.load(folder / "model.onnx")
    try:
        model = compiled(proto)
    except ValueError as error:
        if "decides a shape" not in str(error):
            raise
        model = compiled(with_constants(proto, read(folder, "input")))
    inputs = dict(zip((x.name for x in proto.graph.input), read(folder, "input"), strict=False))
    results = model(*(inputs[spec.name] for spec in model.inputs))
    for actual, expected in zip(results, read(folder, "output"), strict=True):
        assert (str(actual.dtype), actual.shape) == (expected.dtype.name, expected.shape)
        # The expected values of 16 bits were rounded after each step.
        rtol = {"bfloat16": 2**-6, "float16": 2**-8}.get(expected.dtype.name, 1e-3)
        if expected.dtype.kind in "iub":
            np.testing.assert_array_equal(actual, expected)
        else:
            np.testing.assert_allclose(
                np.asarray(actual, float), expected.astype(float), rtol, 1e-6
            )


outcomes = collections.Counter()
for folder in sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir()):
    try:
        run(folder)
        outcomes["passed"] += 1
    except (ValueError, AssertionError, IndexError, TypeError) as error:
        is_stated = isinstance(error, ValueError) and re.search(STATED_LIMITS, str(error))
        outcomes["refused" if is_stated else "failed"] += 1
        if not is_stated:
            print(folder.name, repr(error)[:300], flush=True)
print(dict(outcomes))
assert outcomes["failed"] == 0
assert outcomes["passed"] >= FEWEST_PASSES
