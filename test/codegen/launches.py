# RUN: %python %s
# RUN: %on_gpu %python %s
"""Training steps take as few launches as they should, and members that share code get it right."""

import os
import tempfile

import numpy as np
from graph_builder import TARGET, Graph, normal, run_tests

SHAPES = [(i + 2, 3 + i % 5) if i % 3 else (97 * i + 20,) for i in range(161)]
MACHINES = [(), ("--cpu", "x86-64-v3") if TARGET == "cpu" else ("--gpu", "sm_80")]


def launches(g, *flags):
    return len(g.explain("--target", TARGET, *flags)["kernels"])


def most_launches(g):
    return max(launches(g, *machine) for machine in MACHINES)


def functions(g):
    code = g.compile("--target", TARGET, "--emit", "llvm")
    # On a GPU the bodies of a launch are inlined in one entry, and each asks for its thread.
    return code.count("\ndefine " if TARGET == "cpu" else "call range(i32 0, 256)")


def test_adam():
    g = Graph()
    settings = [g.input(np.float32([value])) for value in (0.81, 0.99, 0.01, 0.9, 0.999, 1e-8)]
    power1, power2, rate, beta1, beta2, epsilon = (setting.wide for setting in settings)
    for shape in SHAPES:
        w, m, gradient = (g.input(normal(*shape)) for _ in range(3))
        v = g.input(normal(*shape) ** 2)
        new_m = beta1 * m.wide + (1 - beta1) * gradient.wide
        new_v = beta2 * v.wide + (1 - beta2) * gradient.wide**2
        step = rate * np.sqrt(1 - power2) / (1 - power1) * new_m / (np.sqrt(new_v) + epsilon)
        results = (w.wide - step, new_m, new_v)
        g.op("Adam", [w, m, v, *settings, gradient], results, match="scaled")
        for tensor, result in zip((w, m, v), results, strict=True):
            g.updates(tensor, result, "scaled")
    g.check("--threads", 3)
    assert most_launches(g) == 1
    assert functions(g) == 1
    assert launches(g, "--fusion", "vertical") == len(SHAPES)
    assert launches(g, "--fusion", "none") > 5 * len(SHAPES)


def test_clip_by_global_norm():
    g = Graph()
    tensors = [g.input(normal(*shape)) for shape in SHAPES]
    sums = []
    for x in tensors:
        square = g.op("Square", [x], x.wide**2, output=False)
        sums.append(g.op("ReduceSum", [square], (x.wide**2).sum(), axis=[], output=False))
    total = g.op("AddN", sums, sum(each.wide for each in sums), output=False)
    scale = g.op("Rsqrt", [total], total.wide**-0.5, output=False)
    for x in tensors:
        g.op("Mul", [x, scale], x.wide * scale.wide)
    g.check("--threads", 3)
    assert most_launches(g) <= 3
    assert functions(g) <= 4


def test_members_with_dynamic_sizes():
    g = Graph()
    for name, rows in (("a", 0), ("b", 1), ("c", 5000), (7, 7)):
        x = g.input(normal(rows, 24), [name, 24])
        g.op("ReduceSum", [x], x.wide.sum(0), axis=[0], match="scaled")
    g.check("--threads", 3)
    assert most_launches(g) == 1
    # A GPU splits a dynamic length, which adds the body that merges.
    assert functions(g) <= (2 if TARGET == "cpu" else 3)


def test_members_take_only_their_own_sizes():
    def artifact_bytes(count):
        g = Graph()
        for i in range(count):
            x = g.input(normal(i), [f"n{i}" if i != 3 else "extent"])
            g.op("Neg", [x], -x.array, match="exact")
        g.check("--threads", 3)
        with tempfile.NamedTemporaryFile(suffix=".ingot") as file:
            g.compile("-o", file.name)
            return os.path.getsize(file.name)

    assert artifact_bytes(400) < 5 * artifact_bytes(100)


def test_equal_members():
    g = Graph()
    for rows in (40, 40, 40, 24):
        x = g.input(normal(rows, 32))
        g.op("Transpose", [x], x.array.T, perm=[1, 0])
    g.check()
    (launch,) = g.explain("--target", TARGET)["kernels"]
    assert len({member["code"] for member in launch["members"]}) == functions(g) == 2


def test_softmax_cross_entropy():
    for shape in [(32, 2), (999, 3), (256, 10), (64, 128), (512, 1000)]:
        g = Graph()
        x, t = g.input(normal(*shape)), g.input(normal(*shape))
        logs = x.wide - np.log(np.exp(x.wide).sum(1, keepdims=True))
        results = (-(t.wide * logs).sum(1), np.exp(logs) - t.wide)
        g.op("SoftmaxCrossEntropyWithLogits", [x, t], results, match="scaled")
        g.check()
        assert most_launches(g) == 1, shape


def normalisation_gradients(x, dy, gamma, axes, others):
    """The mean, the variance, and the gradients of x, gamma and beta."""
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    inverse = (variance + 1e-5) ** -0.5
    h, q = (x - mean) * inverse, gamma * dy
    dx = inverse * (q - q.mean(axes, keepdims=True) - h * (q * h).mean(axes, keepdims=True))
    return mean, variance, (dx, (dy * h).sum(others), dy.sum(others))


def test_layer_norm_gradient():
    for shape in [(32, 10), (77, 131), (9000, 40), (2048, 768)]:
        g = Graph()
        x, dy, gamma = (g.input(normal(*each)) for each in (shape, shape, shape[1:]))
        mean, variance, results = normalisation_gradients(x.wide, dy.wide, gamma.wide, 1, 0)
        moments = [g.input(np.float32(moment)) for moment in (variance, mean)]
        g.op("LayerNormGrad", [x, dy, *moments, gamma], results, match="scaled", epsilon=1e-5)
        g.check("--threads", 3)
        assert most_launches(g) <= 2, shape
    assert "rowcolumn" in g.compile("--target", TARGET, "--emit", "kernels", *MACHINES[1])


def test_batch_norm_gradient():
    for layout, shape, axes in [
        ("NCHW", (8, 32, 14, 14), (0, 2, 3)),
        ("NHWC", (8, 14, 14, 32), (0, 1, 2)),
    ]:
        g = Graph()
        dy, x, gamma = (g.input(normal(*each)) for each in (shape, shape, (32,)))
        spread = np.expand_dims(gamma.wide, axes)
        mean, variance, results = normalisation_gradients(x.wide, dy.wide, spread, axes, axes)
        saved = [g.input(np.float32(each.ravel())) for each in (mean, (variance + 1e-5) ** -0.5)]
        operands = [dy, x, gamma, *saved, gamma]
        g.op("BatchNormGrad", operands, results, match="scaled", is_training=True, format=layout)
        g.check()
        assert most_launches(g) <= 2, layout


run_tests(globals())
