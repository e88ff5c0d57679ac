# RUN: %python %s
# RUN: %on_gpu %python %s
"""The inputs on which MindSpore's own expansions are weak or wrong, with the accurate values."""

import math

import numpy as np
from graph_builder import Graph, normal, run_tests

INF, NAN = np.inf, np.nan
HALF = np.float16


def gives(name, inputs, *expected, dtype=np.float32, updates=(), **details):
    """Checks one op. Lists become arrays of `dtype`; `updates` pairs a position with its value."""

    def array(values):
        return values if isinstance(values, np.ndarray) else np.array(values, dtype)

    g = Graph()
    tensors = [g.input(array(values)) for values in inputs]
    g.op(name, tensors, tuple(map(array, expected)), **details)
    for position, value in updates:
        g.updates(tensors[position], value)
    g.check()


def test_erfc():
    gives("Erfc", [[3, 4]], [2.2090497e-5, 1.5417258e-8])


def test_gelu_keeps_its_negative_tail():
    gives("GeLU", [[-5, -6]], [-2.2917962e-7, -8.4396467e-11])
    tail = np.array([-5.0, -6, -9])
    cdf = np.vectorize(math.erfc)(-tail / math.sqrt(2)) / 2
    density = np.exp(-(tail**2) / 2) / math.sqrt(2 * math.pi)
    gives("GeluExt", [list(tail)], tail * cdf)
    gives("GeluGradExt", [[1, 1, 1], list(tail)], cdf + tail * density)


def test_gelu_exponentiates_no_positive_number():
    for dtype in HALF, np.float32:
        x = [4.5, 10.5, 100]
        gives("GeLU", [x], x if dtype is HALF else [4.4999949, 10.5, 100], dtype=dtype)
        gives("GeLUGrad", [[1, 1], x[1:], x[1:]], [1, 1], dtype=dtype)


def test_gelu_gradient():
    k, c, x = math.sqrt(2 / math.pi), 0.044715, np.array([-1.5, 1, 2])
    t = np.tanh(k * (x + c * x**3))
    slope = (1 + t) / 2 + x * (1 - t * t) * k * (1 + 0.134145 * x * x) / 2
    gives("GeLUGrad", [np.ones(3), x, x], slope)
    far = [256, -256, 60000, INF, -INF, NAN]
    gives("GeLUGrad", [[1] * 6, far, far], [1, 0, 1, 1, 0, NAN], dtype=HALF)
    for name in "GeluGradExt", "SiLUGrad":
        gives(name, [[1] * 6, far], [1, 0, 1, 1, 0, NAN], dtype=HALF)


def test_sigmoid():
    gives("Sigmoid", [[-12, 12, -INF, INF]], [6.1441746e-6, 1, 0, 1], dtype=HALF)
    gives("Sigmoid", [[-80]], [1.8048514e-35])


def test_masks_select():
    gives("ReLU", [[-INF, -1, -0.0, INF, NAN]], [0, 0, 0, INF, NAN], match="exact")
    gives("ReluGrad", [[INF, NAN, -3], [0, 0, 1]], [0, 0, -3], match="exact")
    a, b, dy = [1, 2, 3, NAN], [2, 1, 3, 0], [INF, INF, 5, 7]
    gives("MaximumGrad", [a, b, dy], [0, INF, 5, 0], [INF, 0, 0, 7], match="exact")
    gives("MinimumGrad", [a, b, dy], [INF, 0, 5, 0], [0, INF, 0, 7], match="exact")


def test_tanh_gradient():
    # The square of this y is not a float32.
    gives("TanhGrad", [[1 - 2**-13], [1]], [2**-12 - 2**-26], match="exact")


def test_softsign():
    gives("Softsign", [[INF, -INF, NAN, -0.0]], [1, -1, NAN, -0.0], match="exact")


def test_sigmoid_cross_entropy():
    gives("SigmoidCrossEntropyWithLogits", [[20, -20], [1, 0]], [2.0611536e-9] * 2)
    gives("SigmoidCrossEntropyWithLogitsGrad", [[20], [1], [1]], [-2.0611536e-9])


def test_softmax_cross_entropy():
    x, t = [[0, 100], [0, -INF]], [[1, 0], [1, 0]]
    gives("SoftmaxCrossEntropyWithLogits", [x, t], [100, 0], [[-1, 1], [0, 0]])


def test_maximum_past_float16():
    x, low = [[100000, 100001]], 1 / (1 + math.e)
    gives("Softmax", [x], [[low, 1 - low]])
    gives("LogSoftmax", [x], np.log([[low, 1 - low]]))


def test_long_float16_sums():
    ones = np.ones((1, 70000), HALF)
    gives("ReduceMean", [ones], [1], dtype=HALF, axis=[], match="exact")
    gives("LayerNorm", [ones, ones[0], ones[0]], ones, [[1]], [[0]], dtype=HALF)
    gives("SquareSumV1", [ones / 2], [17500], dtype=HALF, axis=[])
    gives("BiasAddGrad", [ones.T / 2], [35000], dtype=HALF)
    gives("RmsNorm", [ones * 300, ones[0]], ones, np.float32([[1 / 300]]))


def test_equal_count():
    count = 2**24 + 1
    g = Graph()
    many = np.broadcast_to(np.int32(7), (count,))
    same = g.op("BroadcastTo", [g.input(np.int32([7]))], many, output=False)
    g.op("EqualCount", [same, same], np.int32([count]))
    g.check()
    pair = [[[1, 2], [3, NAN]], [[1, 0], [3, NAN]]]
    gives("EqualCount", pair, [2])
    gives("EqualCount", pair, [[2]])


def test_layer_norm_gradient_has_the_forward_epsilon():
    inputs = [[[3, 3]], [[1, -1]], [[0]], [[3]], [1, 1]]
    r = 1e-7**-0.5
    for dtype in HALF, np.float32:
        gives("LayerNormGrad", inputs, [[r, -r]], [0, 0], [1, -1], dtype=dtype)


def test_batch_norm_of_one_element():
    inputs = [[[[[5]]]], [2], [3], [1], [1]]
    outputs = [[[[3]]]], [1.4], [0.9], [5], [1e-5**-0.5]
    gives("BatchNorm", inputs, *outputs, updates=[(3, [1.4]), (4, [0.9])], is_training=True)


def test_bias_gradient_of_rank_3():
    dy = np.arange(18, dtype=np.float32).reshape(2, 3, 3)
    gives("BiasAddGrad", [dy], dy.sum((0, 2)))
    g = Graph()
    g.op("BiasAddGrad", [g.input(dy, format="NHWC")], dy.sum((0, 1)))
    g.check()


def test_axis_0():
    gives("SquareSumV1", [[[1, 2], [3, 4]]], [10, 20], axis=0)
    dy, y = [[1, 2], [3, 6]], [[0.5, 0.25], [0.5, 0.75]]
    gives("SoftmaxGradExt", [dy, y, [2]], [[-1, -1.5], [1, 1.5]], axis=0)


def test_squeeze_and_slice():
    x = normal(2, 3)
    gives("Slice", [x], x[1:, 1:], begin=[1, 1], size=[-1, -1])
    for dims, cause in (None, "axis 0 of float32[2, 3] does not have"), (["n", 3], "Squeeze("):
        g = Graph()
        g.op("Squeeze", [g.input(x, dims)], x[0], axis=[0])
        g.check_refused(cause)


def test_complex_numbers_are_scaled():
    x = np.complex64([3e19 + 4e19j, 3e-30 + 4e-30j])
    gives("CAbs", [x], [5e19, 5e-30])
    for name in "CDiv", "CRealDiv":
        gives(name, [x, x], np.complex64([1, 1]))
    gives("CRealDiv", [[25], np.complex64([3 + 4j])], np.complex64([3 - 4j]))


def test_lamb_bias_correction():
    # Rounding the square of this beta to float32 would move 1 - beta^2 by a part in 10^4.
    beta = 1 - 3 * 2**-14
    inputs = [[0], [0.75], [1], [0], [beta], [0], [0.5], [0], [0], [2], [0], [0]]
    u = beta / (1 - beta**2) / math.sqrt(0.5)
    updates = [(1, [0.375]), (2, [beta])]
    gives("LambApplyOptimizerAssign", inputs, [u], [0.375], [beta], updates=updates)


def test_lamb_trust_ratio():
    for dtype in HALF, np.float32:
        for norms, w in (([1], [2]), 0.95), (([5], [0]), 0.9), (([0], [5]), 0.9):
            inputs = [*norms, [0.1], [1], [1]]
            gives("LambApplyWeightAssign", inputs, [w], dtype=dtype, updates=[(4, [w])])


run_tests(globals())
