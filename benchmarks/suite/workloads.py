"""The twenty workloads: what each computes, and the tensors that it takes."""

from collections.abc import Callable
from dataclasses import dataclass

from formulas import Array, Formulas
from tensors import Shape, Tensor, activation, indices, resnet_shapes, state


@dataclass(frozen=True)
class Workload:
    name: str
    compute: Callable[..., list[Array]]
    tensors: Callable[..., list[Tensor]]
    large: Shape
    small: Shape
    has_batch: bool = True
    """Whether its first size grows fourfold on a GPU."""


WORKLOADS: dict[str, Workload] = {}
Compute = Callable[..., list[Array]]


def workload(
    large: Shape, small: Shape, tensors: Callable[..., list[Tensor]], has_batch: bool = True
) -> Callable[[Compute], Compute]:
    """The first results replace the tensors that are marked as updated, in order."""

    def register(compute: Compute) -> Compute:
        name = compute.__name__
        WORKLOADS[name] = Workload(name, compute, tensors, large, small, has_batch)
        return compute

    return register


@workload((4096, 3072), (42, 3072), lambda r, c: [activation(r, c), activation(c)])
def bias_gelu(o: Formulas, x: Array, bias: Array) -> list[Array]:
    return [o.narrow(o.gelu(o.wide(x) + o.wide(bias)))]


@workload((4096, 3072), (28, 3072), lambda r, c: [activation(r, c)] * 2)
def gelu_bias_grad(o: Formulas, dy: Array, x: Array) -> list[Array]:
    dx = o.gelu_grad(o.wide(dy), o.wide(x))
    return [o.narrow(dx), o.reduce("sum", dx, (0,), False)]


@workload(
    (8192, 1024),
    (60, 1024),
    lambda r, c: [Tensor((r, c), "mask"), *[activation(r, c)] * 2, *[activation(c)] * 2],
)
def dropout_add_layernorm(
    o: Formulas, mask: Array, x: Array, residual: Array, gamma: Array, beta: Array
) -> list[Array]:
    total = o.wide(x) * o.wide(mask) * (1 / 0.9) + o.wide(residual)
    return [o.narrow(o.layer_norm(total, o.wide(gamma), o.wide(beta))), o.narrow(total)]


@workload(
    (8192, 1024),
    (84, 1024),
    lambda r, c: [*[activation(r, c)] * 2, state(r, 1), state(r, 1, positive=True), activation(c)],
)
def layernorm_grad(
    o: Formulas, dy: Array, x: Array, mean: Array, variance: Array, gamma: Array
) -> list[Array]:
    dx, *others = o.layer_norm_grad(o.wide(dy), o.wide(x), mean, variance, o.wide(gamma))
    return [o.narrow(dx), *others]


@workload((4096, 4096), (16, 4096), lambda r, c: [*[activation(r, c)] * 2, activation(c)])
def add_rmsnorm(o: Formulas, x: Array, residual: Array, gamma: Array) -> list[Array]:
    total = o.wide(x) + o.wide(residual)
    return [o.narrow(o.rms_norm(total, o.wide(gamma))), o.narrow(total)]


@workload(
    (8, 12, 512, 512),
    (2, 4, 128, 128),
    lambda b, h, q, k: [activation(b, h, q, k), Tensor((b, 1, 1, k), "padding")],
)
def masked_softmax(o: Formulas, x: Array, mask: Array) -> list[Array]:
    return [o.narrow(o.softmax(o.wide(x) * 0.125 + o.wide(mask)))]


@workload((1024, 32000), (4, 32000), lambda r, c: [activation(r, c), indices(r, below=c)])
def softmax_cross_entropy(o: Formulas, x: Array, labels: Array) -> list[Array]:
    loss, dx = o.cross_entropy(o.wide(x), labels)
    return [loss, o.narrow(dx)]


@workload(
    (32, 64, 56, 56),
    (2, 64, 32, 32),
    lambda n, c, h, w: [
        state(c, updated=True),
        state(c, positive=True, updated=True),
        activation(n, c, h, w),
        *[state(c)] * 2,
    ],
)
def batchnorm_relu(
    o: Formulas, means: Array, variances: Array, x: Array, gamma: Array, beta: Array
) -> list[Array]:
    y, *running = o.batch_norm(o.wide(x), gamma, beta, means, variances)
    return [*running, o.narrow(o.relu(y))]


@workload(
    (32, 56, 56, 64),
    (2, 26, 26, 64),
    lambda n, h, w, c: [*[activation(n, h, w, c)] * 2, *[state(c)] * 2, state(c, positive=True)],
)
def batchnorm_grad(
    o: Formulas, dy: Array, x: Array, gamma: Array, mean: Array, rstd: Array
) -> list[Array]:
    dx, *others = o.batch_norm_grad(o.wide(dy), o.wide(x), gamma, mean, rstd)
    return [o.narrow(dx), *others]


def optimizer_tensors(shapes: list[Shape]) -> list[Tensor]:
    return [
        *[state(*shape, updated=True) for shape in shapes * 2],
        *[state(*shape, positive=True, updated=True) for shape in shapes],
        *[activation(*shape) for shape in shapes],
    ]


@workload((8 << 20,), (1 << 16,), lambda n: optimizer_tensors([(n,)]))
def adamw(o: Formulas, *tensors: Array) -> list[Array]:
    return o.adamw(*tensors)


@workload(
    (64, 1000), (3, 50), lambda *sizes: optimizer_tensors(resnet_shapes(*sizes)), has_batch=False
)
def adamw_many(o: Formulas, *tensors: Array) -> list[Array]:
    return o.adamw(*tensors)


@workload(
    (64, 1000),
    (6, 100),
    lambda *sizes: [activation(*shape, updated=True) for shape in resnet_shapes(*sizes)],
    has_batch=False,
)
def clip_global_norm(o: Formulas, *gradients: Array) -> list[Array]:
    return o.clip(*gradients)


@workload((2048, 5504), (16, 5504), lambda r, half: [activation(r, 2 * half)])
def swiglu(o: Formulas, x: Array) -> list[Array]:
    gate, value = o.split(o.wide(x), 2)
    return [o.narrow(o.silu(gate) * value)]


@workload(
    (4, 32, 512, 64),
    (2, 4, 128, 64),
    lambda b, h, s, half: [activation(b, h, s, 2 * half), *[activation(s, 2 * half)] * 2],
)
def rope(o: Formulas, x: Array, cos: Array, sin: Array) -> list[Array]:
    return [o.narrow(o.rotate(o.wide(x), o.wide(cos), o.wide(sin)))]


@workload((8 << 20,), (1 << 17,), lambda n: [activation(n)])
def erfc_chain(o: Formulas, x: Array) -> list[Array]:
    return [o.narrow(o.log_normal_cdf(o.wide(x)))]


@workload(
    (32, 256, 28, 28),
    (2, 256, 16, 16),
    lambda n, c, h, w: [activation(n, c, h, w), *[activation(c)] * 2],
)
def transpose_scale(o: Formulas, x: Array, scale: Array, shift: Array) -> list[Array]:
    return [o.narrow(o.transpose(o.wide(x), (0, 2, 3, 1)) * o.wide(scale) + o.wide(shift))]


@workload(
    (8192, 768, 30522, 512),
    (128, 768, 30522, 64),
    lambda r, c, words, places: [
        *[indices(r, below=rows) for rows in (words, places, 2)],
        *[Tensor((rows, c), "table", rows_read=r) for rows in (words, places, 2)],
        *[activation(c)] * 2,
    ],
)
def embed_layernorm(o: Formulas, *tensors: Array) -> list[Array]:
    words, places, kinds = (o.wide(o.rows(tensors[i + 3], tensors[i])) for i in range(3))
    return [o.narrow(o.layer_norm(words + places + kinds, *map(o.wide, tensors[6:])))]


@workload((4 << 20,), (52 << 10,), lambda n: [activation(n, 2)] * 2)
def complex_mul_abs(o: Formulas, x: Array, y: Array) -> list[Array]:
    return [o.narrow(o.product_magnitude(o.wide(x), o.wide(y)))]


@workload((2048, 1024), (36, 1024), lambda r, c: [activation(r, 4 * c), activation(r, c)])
def lstm_cell(o: Formulas, gates: Array, cell: Array) -> list[Array]:
    i, f, g, out = o.split(o.wide(gates), 4)
    cell = o.apply("sigmoid", f) * o.wide(cell) + o.apply("sigmoid", i) * o.apply("tanh", g)
    return [o.narrow(o.apply("sigmoid", out) * o.apply("tanh", cell)), o.narrow(cell)]


@workload((256,), (256,), lambda n: [activation(n)] * 2, has_batch=False)
def tiny_chain(o: Formulas, x: Array, y: Array) -> list[Array]:
    x, y = o.wide(x), o.wide(y)
    z = o.apply("tanh", (x + y) * 0.5 - x * y)
    return [o.narrow(o.apply("sqrt", o.apply("abs", z) + 1) * x - y)]


def stream(o: Formulas, x: Array) -> list[Array]:
    return [-x]


STREAM = Workload("stream", stream, lambda n: [state(n)], (32 << 20,), (32 << 20,))
"""Not one of the twenty: the fastest engine's rate on this is taken as the memory's limit."""
