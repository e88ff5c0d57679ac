# RUN: %python %s
"""Each kind of graph that contradicts itself gets one message that names the cause."""

import copy

import numpy as np
from graph_builder import Graph, Tensor, constant, integers, normal, run_tests

X = normal(2, 3)


def refuses(cause, name, operands, result=X, **details):
    """Checks a graph of one op. Arrays among the operands become inputs."""
    g = Graph()
    tensors = [x if isinstance(x, Tensor) else g.input(x) for x in operands]
    g.op(name, tensors, result, **details)
    g.check_refused("graph.json: ", f"{name}({name}_0_0): ", cause)


def refuses_edit(cause, path, value):
    """Checks a sound graph of two ops, after one entry of its JSON is replaced."""
    g = Graph()
    negated = g.op("Neg", [g.input(X)], -X, output=False)
    g.op("Abs", [negated], abs(X))
    description = copy.deepcopy(g.describe())
    *parents, key = path
    entry = description
    for parent in parents:
        entry = entry[parent]
    entry[key] = value
    g.describe = lambda: description
    g.check_refused("graph.json: ", cause)


def test_unsupported():
    refuses("unknown op 'Frobnicate'", "Frobnicate", [X])
    refuses("takes 4 operands, not 1", "CSRMV", [X])
    refuses("embed Python source", "Custom", [X])
    refuses_edit("'aicore' are not supported", ["process"], "aicore")
    refuses_edit("tiled format FRACTAL_NZ", ["input_desc", 0, 0, "format"], "FRACTAL_NZ")
    refuses(
        "'end_mask' must be 0, not 1", "StridedSlice", [X], begin=0, end=1, strides=1, end_mask=1
    )
    refuses("must be constant, not 'reflect'", "Pad", [X], padding=[0, 0], mode="reflect")
    refuses("at most 2 pairs, not 3 integers", "Pad", [X], padding=[0, 0, 0])
    for tiled in "NC1HWC0", "FRACTAL_Z", "C1HWNCoC0":
        refuses_edit(f"tiled format {tiled}", ["op_desc", 0, "input_desc", 0, 0, "format"], tiled)
    refuses("must be NCHW or NHWC, not 'NC1HWC0'", "BiasAdd", [X, X[0]], format="NC1HWC0")
    refuses("'left_format' must be NCHW, ", "MatMul", [X, X.T], left_format="FRACTAL_NZ")


def test_wrong_json_types():
    tensor = ["input_desc", 0, 0]
    refuses_edit("'op_desc' must be a list, not a string", ["op_desc"], "ops")
    refuses_edit("op 1 must be an object, not a number", ["op_desc", 1], 3)
    refuses_edit("op 0: 'name' must be a string, not null", ["op_desc", 0, "name"], None)
    refuses_edit("op 0 (Neg): 'output_desc' is empty", ["op_desc", 0, "output_desc"], [])
    refuses_edit("Neg(Neg_0_0): 'attr' must be a list", ["op_desc", 0, "attr"], 1)
    refuses_edit("each tensor of 'input_desc' must be an object", tensor, [[]])
    refuses_edit("tensor 'input_0': 'shape' must be a list", [*tensor, "shape"], 6)
    refuses_edit("must be an integer, not a float", [*tensor, "shape"], [2.5])
    refuses_edit("unknown data type 'float33'", [*tensor, "data_type"], "float33")
    refuses("'axis' must be an integer or a list of integers", "ReduceSum", [X], axis="last")
    refuses("attribute 'perm' is missing", "Transpose", [X])


def test_absurd_sizes():
    shape = ["input_desc", 0, 0, "shape"]
    refuses_edit("size 18446744073709551615 is past the limit", shape, [2**64 - 1])
    refuses_edit("input 'input_0': shape [4294967296, 4294967296] is past", shape, [2**32] * 2)
    refuses_edit("rank 33 is past the limit of 32", shape, [1] * 33)
    refuses_edit("size -2 is negative", shape, [-2])
    refuses_edit("says 5 where 'shape' says 3", [*shape[:-1], "symbolic_shape"], ["2", "5"])
    refuses("is past the limit", "Tile", [X], multiples=[2**44, 2**44])
    refuses("must be between 0 and", "PadAkg", [X], head=[0, 2**63 - 1], tail=[0, 0])


def test_wiring():
    read = ["op_desc", 0, "input_desc", 0, 0, "tensor_name"]
    written = ["op_desc", 1, "output_desc", 0, "tensor_name"]
    refuses_edit("Neg(Neg_0_0): tensor 'ghost' is never defined", read, "ghost")
    lost = {"tensor_name": "c", "data_type": "float32", "shape": [1], "value": None}
    refuses_edit("the value of constant 'c' is null; write a number", read[:-1], lost)
    refuses_edit("the graph has a cycle: tensor 'Neg_0_0' depends on itself", read, "Abs_1_0")
    refuses_edit("tensor 'Neg_0_0' is already defined by an earlier Neg", written, "Neg_0_0")
    refuses_edit("'input_0' is already defined by the graph's inputs", written, "input_0")
    refuses_edit("output 'Abs_1_0' is never defined", written, "other")
    refuses_edit("the graph has no outputs", ["output_desc"], [])
    refuses_edit(
        "'input_0' is listed twice", ["input_desc", 0], [Tensor("input_0", X).describe()] * 2
    )
    refuses("takes 2 operands, not 1", "Add", [X])
    refuses("has 1 output, not 2", "Neg", [X], (X, X))


def test_contradictions():
    refuses("is float32[2, 3], but is described as float32[3, 2]", "Neg", [X], X.T)
    refuses("is float32[2, 3], but is described as float16[2, 3]", "Neg", [X], dtype=np.float16)
    refuses_edit(
        "output 'Abs_1_0': tensor 'Abs_1_0' is float32[2, 3], but is described as float32[6]",
        ["output_desc", 0, "shape"],
        [6],
    )
    refuses("is float16[2, 3], but is described as float32", "Cast", [X], dst_type="float16")
    refuses("cannot broadcast [2, 3] with [2]", "Add", [X, normal(2)])
    refuses("one type, not float32[2, 3] and int32[3]", "Mul", [X, integers(0, 2, 3)])
    refuses("needs floats, not int32[3]", "Exp", [integers(0, 2, 3)])
    refuses("needs bools for the condition", "Select", [X, X, X])
    refuses("cannot reshape [2, 3] to [5]", "Reshape", [X], normal(5))
    refuses("cannot infer more than one extent", "Reshape", [X], dims=[-1, -1])
    refuses("axis 2 is out of range for rank 2", "ReduceSum", [X], axis=[2])
    refuses("axis 1 is named twice", "Transpose", [X], perm=[1, -1])
    refuses("cannot multiply [2, 3] by [2, 3]", "MatMul", [X, X])
    refuses("'begin' 1 and 'size' 3 do not fit in axis 1", "Slice", [X], begin=[0, 1], size=[2, 3])
    refuses("a stride is 0", "StridedSlice", [X], begin=0, end=1, strides=0)
    refuses("do not add up to extent 3", "Split", [X], (X, X), axis=1, size_splits=[1, 1])
    refuses("needs a constant for 'axis'", "ReduceSum", [X, integers(0, 1, 1)])
    too_large = Tensor("large", np.array([300]), data_type="int8", constant=True)
    refuses("int8 cannot hold the constant 300", "Neg", [too_large])


def test_updates():
    refuses("can update only an input of the graph", "Assign", [constant(1, np.float32), X])
    refuses("needs shape [2, 3] for the assigned value, not [3]", "Assign", [X, normal(3)])
    g = Graph()
    x, y = g.input(X), g.input(X)
    g.op("Assign", [x, y], X)
    g.op("Assign", [x, y], X)
    g.check_refused("input 'input_0' is already updated by Assign(Assign_0_0)")
    g.inputs.remove(x)
    g.check_refused("Assign(Assign_0_0): tensor 'input_0' is never defined")


run_tests(globals())
