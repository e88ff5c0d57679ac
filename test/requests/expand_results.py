"""The reply to each composite gives the composite's own outputs and updates."""

# RUN: env PYTHONPATH=%S/Inputs:%S/../Inputs %python %s %t

import json

import numpy as np
from command_line import enter_scratch_folder, ingot
from graph_builder import compare, integers, normal
from properties import library_ops
from replies import describe, evaluate, expand, flatten, names, request, run

# These need a running sum, a scattered sum or a remainder, which no primitive gives.
DECLINED = {"CumSum", "CumProd", "TensorScatterAdd", "UnsortedSegmentSum", "FloorDiv", "FloorMod"}


class Case:
    """An output is a shape with the type of the first input, or a whole descriptor."""

    def __init__(self, name, inputs, outputs, **attributes):
        self.name, self.inputs = name, inputs
        operands = [describe(x.shape, x.dtype) for x in inputs]
        results = [y if isinstance(y, dict) else describe(y, inputs[0].dtype) for y in outputs]
        self.request = request(name, operands, results, **attributes)


def float_cases(dtype):
    def x(*shape):
        return normal(*(shape or (5, 7)), dtype=dtype)

    def positive(*shape):
        return np.abs(x(*shape)) + dtype(0.5)

    def scalars(*values):
        return [np.array([value], dtype) for value in values]

    s = [5, 7]
    unary = "Square Erfc ReLU Sigmoid Softsign SiLU GeLU GeluExt Identity OnesLike Sign"
    binary = """AssignAdd SquaredDifference ReluGrad SigmoidGrad TanhGrad SiLUGrad GeluGradExt
                SigmoidCrossEntropyWithLogits"""
    ternary = "AddN FusedMulAdd GeLUGrad SigmoidCrossEntropyWithLogitsGrad"
    for count, family in enumerate((unary, binary, ternary), 1):
        for name in family.split():
            yield Case(name, [x() for _ in range(count)], [s])
    yield Case("SqrtGrad", [positive(), x()], [s])
    yield Case("ClipByNormNoDivSum", [positive(), *scalars(1, 1, 0.75)], [s])
    for name in "MaximumGrad", "MinimumGrad":
        yield Case(name, [x(5, 1), x(7), x()], [[5, 1], [7]])
    yield Case("GkDropout", [x(), normal(5, 7)], [s, s], keep_prob=0.7)
    yield Case("DropoutGrad", [x(), (x() > 0).astype(dtype)], [s], keep_prob=0.7)

    yield Case("ReduceMean", [x(3, 4, 5)], [[4]], axis=[0, -1], keep_dims=False)
    yield Case("ReduceMean", [x()], [[1, 1]], axis=[], keep_dims=True)
    yield Case("SquareSumV1", [x()], [[7]], axis=0)
    yield Case("SquareSumAll", [x(), x(2, 3)], [[1], [1]])
    yield Case("EqualCount", [x().round(), x().round()], [[1]])
    yield Case("Softmax", [x()], [s], axis=[-1])
    yield Case("LogSoftmax", [x()], [s], axis=0)
    yield Case("LogSoftmaxGrad", [x(), x()], [s], axis=-1)
    yield Case("SoftmaxGradExt", [x(), x(), x(1)], [s], axis=[1])
    yield Case("SoftmaxCrossEntropyWithLogits", [x(), np.eye(5, 7, dtype=dtype)], [[5], s])

    image, c = [2, 3, 4, 5], describe([3])
    yield Case("BiasAdd", [x(*image), x(3)], [image], format="NCHW")
    yield Case("BiasAdd", [x(*image), x(5)], [image], format="NHWC")
    yield Case("BiasAddGrad", [x(2, 3, 4)], [[3]])
    for training in True, False:
        how = {"is_training": training, "epsilon": 1e-5}
        state = [normal(3), normal(3), normal(3), np.abs(normal(3)) + 1]
        yield Case("BatchNorm", [x(*image), *state], [image, c, c, c, c], momentum=0.1, **how)
        inputs = [x(*image), x(*image), *state[1:], normal(3)]
        yield Case("BatchNormGrad", inputs, [image, c, c], **how)
    axes = {"begin_norm_axis": 1, "begin_params_axis": 1}
    yield Case("LayerNorm", [x(), x(7), x(7)], [s, [5, 1], [5, 1]], epsilon=1e-5, **axes)
    yield Case("LayerNormGrad", [x(), x(), positive(5, 1), x(5, 1), x(7)], [s, [7], [7]], **axes)
    yield Case("RmsNorm", [x(), x(7)], [s, describe([5, 1])])
    yield Case("RmsNormGrad", [x(), x(), np.abs(normal(5, 1)), x(7)], [s, describe([7])])

    def state():
        return x(), x(), positive()

    decay = scalars(0.9, 0.1, 0.99, 0.01, 1e-3)
    yield Case("FusedAdam", [*decay, *scalars(0.1), *state(), x()], [s])
    yield Case("FusedAdamWeightDecay", [*decay, *scalars(0.1), *state(), x(), x(1)], [s])
    inputs = [x(), positive(), x(), x(), *decay, *scalars(3, 1, 0.01)]
    yield Case("LambApplyOptimizerAssign", inputs, [s, s, s])
    yield Case("LambApplyWeightAssign", [*scalars(5, 2, 0.1), x(), x()], [s])
    inputs = [*state(), *scalars(0.8, 0.9, 0.1, 0.9, 0.99, 1e-3), x()]
    yield Case("Adam", inputs, [s, s, s], use_nesterov=True)
    yield Case("AdamWeightDecay", [*state(), *scalars(0.1, 0.9, 0.99, 1e-3, 0.1), x()], [s, s, s])
    yield Case("ApplyMomentum", [x(), x(), *scalars(0.1), x(), *scalars(0.9)], [s])

    formats = {"left_format": "DefaultFormat", "right_format": "DefaultFormat"}
    for a in False, True:
        for b in False, True:
            left, right = (4, 3) if a else (3, 4), (5, 4) if b else (4, 5)
            how = {"transpose_a": a, "transpose_b": b, **formats}
            yield Case("MatMul", [x(*left), x(*right)], [[3, 5]], **how)
            yield Case("BatchMatMul", [x(2, *left), x(2, *right)], [[2, 3, 5]], **how)
    how = {"transpose_a": False, "transpose_b": True, "dst_type": "float32", **formats}
    yield Case("MatMul", [x(3, 1), x(5, 1)], [describe([3, 5])], **how)
    yield Case("BatchMatMul", [x(2, 3, 4), x(5, 4)], [describe([2, 3, 5])], **how)
    how = {"format": "NHWC", "kernel_size": [3, 2], "pad_mode": "pad", "group": 1, "groups": 1}
    how |= {"stride": [1, 1, 2, 1], "dilation": [1, 1, 1, 2], "pad_list": [1, 2, 0, 1]}
    yield Case("Conv2D", [x(2, 6, 5, 3), x(4, 3, 2, 3)], [[2, 4, 4, 4]], **how)
    for kind in "max", "avg":
        how = {"kernel_size": [3, 2], "strides": [2, 2], "pad": [1, 0, 1, 0], "round_mode": True}
        yield Case("Pool2D", [x(1, 2, 5, 5) - 4], [[1, 2, 3, 3]], pool_type=kind, **how)


def other_cases():
    yield Case("ExpandDims", [normal(5, 7)], [[1, 5, 7, 1]], axis=[0, -1])
    yield Case("Squeeze", [normal(1, 5, 1)], [[5]], axis=[])
    yield Case("Conv", [normal(2, 3, 9), normal(4, 3, 2)], [[2, 4, 8]])
    yield Case("Slice", [normal(5, 7)], [[2, 4]], begin=[1, 3], size=[2, -1])
    yield Case("Tile", [normal(2, 1)], [[3, 4, 5]], multiples=[3, 2, 5])
    yield Case("Gather", [normal(3, 5, 2), integers(0, 5, 4, 2)], [[3, 4, 2, 2]], axis=1)
    yield Case("Gather", [normal(3, 5), integers(0, 5, 1)], [[3]], axis=1)
    yield Case("GatherNd", [normal(3, 4, 2), integers(0, 3, 5, 2)], [[5, 2]])
    yield Case("ArgMax", [normal(5, 11).round()], [describe([5], "int32")], axis=1)
    inputs = [integers(-1, 12, 9), normal(1), normal(1)]
    yield Case("OneHot", inputs, [describe([9, 11])], depth=11, axis=-1)
    layouts = {"src_format": "NCHW", "dst_format": "NCHW2c"}
    yield Case("LayoutTransform", [normal(2, 4, 3, 5)], [[2, 2, 3, 5, 2]], **layouts)

    def z(*shape):
        return normal(*shape) + 1j * normal(*shape)

    yield Case("CAbs", [z(6)], [describe([6])])
    for name in "CAdd", "CSub", "CMul", "CDiv", "CRealDiv":
        yield Case(name, [z(2, 6), z(6)], [[2, 6]])
    yield Case("CRealDiv", [z(6), normal(6)], [[6]])
    yield Case("CRealDiv", [normal(6), z(6)], [describe([6], "complex64")])

    # The primitives that Ingot reads, but that no reply may hold.
    edges = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 3e38], np.float32)
    for name in "IsNan", "IsInf", "IsFinite":
        yield Case(name, [edges], [describe([8], "bool")])
    for name in "Less", "NotEqual":
        yield Case(name, [edges, edges[:, None]], [describe([8, 8], "bool")])
    yield Case("Minimum", [edges, edges[:, None]], [[8, 8]])
    for dtype in np.int32, np.uint8:
        extremes = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 5], dtype)
        yield Case("Minimum", [extremes, extremes[:, None]], [[4, 4]])
        yield Case("ReduceMin", [extremes.reshape(2, 2)], [[2]], axis=0, keep_dims=False)
    flags = np.array([False, True])
    yield Case("LogicalNot", [flags], [[2]])
    for name in "LogicalAnd", "LogicalOr":
        yield Case(name, [flags, flags[:, None]], [[2, 2]])
    for name in "ReduceAll", "ReduceAny":
        yield Case(name, [np.tri(3, 2, -1, bool)], [[3]], axis=1, keep_dims=False)
    yield Case("Transpose", [normal(2, 3, 4, 5)], [[2, 4, 3, 5]], perm=[0, 2, 1, 3])
    yield Case("Concat", [normal(2, 3), edges.reshape(2, 4), normal(2, 1)], [[2, 8]], axis=1)
    yield Case("Pad", [normal(2)], [[5]], paddings=[1, 2], value="nan")
    yield Case("StridedSlice", [normal(7)], [[4]], begin=[6], end=[-8], strides=[-2])


def renamed(reply, prefix, outer):
    for op in reply["op_desc"]:
        for tensor in flatten(op["input_desc"]) + op["output_desc"]:
            tensor["tensor_name"] = outer.get(tensor["tensor_name"], prefix + tensor["tensor_name"])
    return reply["op_desc"]


def check(cases):
    """Joins all cases into one graph of composites and one of replies, which saves compiling."""
    original = {"input_desc": [], "output_desc": [], "op_desc": []}
    steps, tensors = [], {}
    for number, case in enumerate(cases):
        op, prefix = json.loads(json.dumps(case.request)), f"{case.name}_{number}_"
        signature = flatten(op["input_desc"]) + op["output_desc"]
        for position, tensor in enumerate(signature):
            tensor["tensor_name"] = f"{prefix}{position}"
        tensors |= zip(names(flatten(op["input_desc"])), case.inputs, strict=True)
        original["input_desc"] += op["input_desc"]
        original["output_desc"] += op["output_desc"]
        original["op_desc"].append(op)
        reply = expand(case.request)
        inner = names(flatten(reply["input_desc"]) + reply["output_desc"])
        assert len(set(inner)) == len(inner), case.name
        steps += renamed(reply, prefix, dict(zip(inner, names(signature), strict=True)))
    expanded = {**original, "op_desc": steps}
    expected = run([original], tensors)
    for actual in run([expanded], tensors), evaluate(expanded, tensors):
        for name, values in expected.items():
            compare(name, actual[name], values, "scaled")


enter_scratch_folder()
singles, others = list(float_cases(np.float32)), list(other_cases())
listed = {op["name"] for op in json.loads(ingot("ops", "--json"))["ops"]}
assert listed - library_ops() - {case.name for case in singles + others} == DECLINED
with np.errstate(all="ignore"):
    for cases in singles, list(float_cases(np.float16)), others:
        check(cases)
