"""Small ONNX models, written in ONNX's own text form, and the target that tests run them on."""

import json
import os
import tempfile

import ingot
import numpy as np
import onnx
import onnx.parser

TARGET = os.environ.get("INGOT_TEST_TARGET", "cpu")


def model_of(body, inputs, outputs=("y",), *, opset=20, weights=None, shapes=None, functions=""):
    """`inputs` and `weights` map names to arrays. `shapes` may give an input named sizes."""
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1, "local": 1]>'
    model = onnx.parser.parse_model(f"{header} model () => () {{ {body} }} {functions}")
    for name, array in inputs.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        shape = (shapes or {}).get(name, array.shape)
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, shape))
    for name, array in (weights or {}).items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), name))
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    return model


def through_file(function, model, **options):
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, file.name)
        return function(file.name, **{"target": TARGET} | options)


def compiled(model, **options):
    return through_file(ingot.compile, model, **options)


def skeletons(model, **options):
    report = json.loads(through_file(ingot.explain, model, format="json", **options))
    return [kernel["skeleton"] for kernel in report["kernels"]]


def normal(*shape):
    return np.random.default_rng([len(shape), *shape]).standard_normal(shape, np.float32)


def assert_close(actual, expected, label="", tolerance=1e-5):
    """Within a share of the largest finite element."""
    assert actual.shape == expected.shape, (label, actual.shape, expected.shape)
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, 0, tolerance * largest, err_msg=str(label))
