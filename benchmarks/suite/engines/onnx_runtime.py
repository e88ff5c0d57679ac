"""ONNX Runtime with all its optimisations, and its inputs and outputs bound ahead of the call."""

import functools
from typing import Any

import numpy as np
import onnx
import onnxruntime
from case import Case
from formulas import Array
from tensors import aligned_copy

from engines import Prepared
from engines.onnx_graph import Graph, Value, element_type

VERSION = f"ONNX Runtime {onnxruntime.__version__}"
OPSET = 23


def model_of(case: Case, inputs: list[Array]) -> Any:
    graph = Graph(case.dtype)
    values = [Value(graph, f"input{i}") for i in range(len(inputs))]
    results = case.workload.compute(graph, *values)
    described = [
        onnx.helper.make_tensor_value_info(value.name, element_type(x.dtype), x.shape)
        for value, x in zip(values, inputs, strict=True)
    ]
    outputs = [onnx.ValueInfoProto(name=result.name) for result in results]
    body = onnx.helper.make_graph(graph.nodes, case.name, described, outputs, graph.constants)
    model = onnx.helper.make_model_gen_version(
        body, opset_imports=[onnx.helper.make_opsetid("", OPSET)]
    )
    return onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True)


def array_for(output: Any) -> Any:
    tensor = output.type.tensor_type
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    return aligned_copy(np.zeros([dim.dim_value for dim in tensor.shape.dim], dtype))


def prepare(engine: str, case: Case, inputs: list[Array], threads: int) -> Prepared:
    model = model_of(case, inputs)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    outputs = inputs[: case.updates] + list(map(array_for, model.graph.output[case.updates :]))
    binding = session.io_binding()
    for bind, values, arrays in (
        (binding.bind_input, model.graph.input, inputs),
        (binding.bind_output, model.graph.output, outputs),
    ):
        for value, x in zip(values, arrays, strict=True):
            bind(value.name, "cpu", 0, element_type(x.dtype), x.shape, x.ctypes.data)
    return Prepared(functools.partial(session.run_with_iobinding, binding), lambda _: outputs)
