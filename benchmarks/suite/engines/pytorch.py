"""PyTorch: eager with its fused ops, and the same program under Inductor."""

import functools
from typing import Any

import formulas as f
import torch
import torch._inductor.cpu_vec_isa
from case import Case
from formulas import Array, Axes, Formulas
from tensors import numpy_type
from torch.nn import functional

from engines import Prepared

VERSION = f"PyTorch {torch.__version__}"
aten = torch.ops.aten


@functools.cache
def step_on(device: Any) -> Any:
    return torch.tensor(float(f.STEP), device=device)


def quarters(tensors: tuple[Array, ...]) -> list[list[Array]]:
    many = len(tensors) // 4
    return [list(tensors[i * many : (i + 1) * many]) for i in range(4)]


class Compiled(Formulas):
    xp = torch

    def apply(self, function: str, *operands: Array) -> Array:
        clamps = {"maximum": "clamp_min", "minimum": "clamp_max"}
        return super().apply(clamps.get(function, function), *operands)

    def cast(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(torch, dtype))

    def reduce(self, how: str, x: Array, axes: Axes | None, keep: bool = True) -> Array:
        return getattr(torch, "amax" if how == "max" else how)(x, dim=axes, keepdim=keep)

    def split(self, x: Array, parts: int) -> list[Array]:
        return list(x.chunk(parts, -1))

    def transpose(self, x: Array, order: Axes) -> Array:
        return x.permute(order).contiguous()

    def rows(self, table: Array, indices: Array) -> Array:
        return functional.embedding(indices, table)

    def is_label(self, labels: Array, x: Array) -> Array:
        return labels[:, None] == torch.arange(x.shape[1], device=x.device)

    def gelu(self, x: Array) -> Array:
        return functional.gelu(x)

    def gelu_grad(self, dy: Array, x: Array) -> Array:
        return aten.gelu_backward(dy, x, approximate="tanh")

    def silu(self, x: Array) -> Array:
        return functional.silu(x)

    def softmax(self, x: Array) -> Array:
        return x.softmax(-1)

    def layer_norm(self, x: Array, gamma: Array, beta: Array) -> Array:
        return functional.layer_norm(x, gamma.shape, gamma, beta, f.EPSILON)

    def rms_norm(self, x: Array, gamma: Array) -> Array:
        return functional.rms_norm(x, gamma.shape, gamma, f.EPSILON)

    def batch_norm(
        self, x: Array, gamma: Array, beta: Array, means: Array, variances: Array
    ) -> list[Array]:
        y = functional.batch_norm(x, means, variances, gamma, beta, True, f.MOMENTUM, f.EPSILON)
        return [y, means, variances]

    def adamw(self, *tensors: Array) -> list[Array]:
        """As `torch.optim` does it, in ops on lists, which Inductor joins on a GPU."""
        w, m, v, gradients = quarters(tensors)
        g = [self.wide(gradient) for gradient in gradients]
        torch._foreach_mul_(w, 1 - f.RATE * f.DECAY)
        torch._foreach_lerp_(m, g, 1 - f.BETA1)
        torch._foreach_mul_(v, f.BETA2)
        torch._foreach_addcmul_(v, g, g, 1 - f.BETA2)
        spread = torch._foreach_div(torch._foreach_sqrt(v), f.CORRECTION2**0.5)
        torch._foreach_add_(spread, f.ADAM_EPSILON)
        torch._foreach_addcdiv_(w, m, spread, -f.RATE / f.CORRECTION1)
        return [*w, *m, *v]

    def clip(self, *gradients: Array) -> list[Array]:
        norm = torch.stack(torch._foreach_norm(gradients)).float().norm()
        torch._foreach_mul_(gradients, (1 / (norm + 1e-6)).clamp_max(1))
        return list(gradients)


class Eager(Compiled):
    """Computes in the activations' type, since each cast would be a pass over memory."""

    def wide(self, x: Array) -> Array:
        return x

    def relu(self, x: Array) -> Array:
        return x.relu_()

    def cross_entropy(self, x: Array, labels: Array) -> list[Array]:
        logs, chosen = x.log_softmax(-1), labels[:, None]
        loss = -logs.gather(1, chosen)
        return [loss[:, 0], logs.exp_().scatter_add_(1, chosen, torch.full_like(loss, -1))]

    def layer_norm_grad(
        self, dy: Array, x: Array, mean: Array, variance: Array, gamma: Array
    ) -> list[Array]:
        # Float32 statistics go with float32 parameters on a CPU, and with any on a GPU.
        rstd, gamma = (variance + f.EPSILON).rsqrt(), gamma if x.is_cuda else gamma.float()
        operands = dy, x, gamma.shape, mean, rstd, gamma, gamma
        return list(aten.native_layer_norm_backward(*operands, [True] * 3))

    def batch_norm_grad(
        self, dy: Array, x: Array, gamma: Array, mean: Array, rstd: Array
    ) -> list[Array]:
        operands = dy.permute(0, 3, 1, 2), x.permute(0, 3, 1, 2), gamma, None, None, mean, rstd
        dx, *others = aten.native_batch_norm_backward(*operands, True, f.EPSILON, [True] * 3)
        return [dx.permute(0, 2, 3, 1), *others]

    def adamw(self, *tensors: Array) -> list[Array]:
        w, m, v, g = quarters(tensors)
        if self.dtype != "float32":
            g = [gradient.float() for gradient in g]
        rates = {"lr": f.RATE, "beta1": f.BETA1, "beta2": f.BETA2, "weight_decay": f.DECAY}
        options = {"eps": f.ADAM_EPSILON, "amsgrad": False, "maximize": False}
        torch._fused_adamw_(w, g, m, v, [], [step_on(w[0].device)] * len(w), **rates, **options)
        return [*w, *m, *v]

    def product_magnitude(self, x: Array, y: Array) -> Array:
        if self.dtype != "float32":
            return super().product_magnitude(x, y)
        return (torch.view_as_complex(x) * torch.view_as_complex(y)).abs()


def from_numpy(array: Any) -> Any:
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view("int16")).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_numpy(tensor: Any) -> Any:
    if tensor.dtype == torch.bfloat16:
        return tensor.cpu().view(torch.int16).numpy().view(numpy_type("bfloat16"))
    return tensor.cpu().numpy()


def prepare(engine: str, case: Case, inputs: list[Array], threads: int) -> Prepared:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    formulas = (Eager if engine == "eager" else Compiled)(case.dtype)
    compute, updates = case.workload.compute, case.updates
    tensors = [from_numpy(x).to("cuda" if case.on_gpu else "cpu") for x in inputs]

    def function(*tensors: Array) -> list[Array]:
        results = compute(formulas, *tensors)
        for i in range(updates):
            if results[i] is not tensors[i]:
                tensors[i].copy_(results[i])
        return results[updates:]

    run = function
    if engine != "eager":
        if not case.on_gpu and not torch._inductor.cpu_vec_isa.pick_vec_isa():
            raise SystemExit("Inductor found no vector instructions, and would emit scalar code")
        torch.compiler.reset()
        mode = "max-autotune-no-cudagraphs" if engine == "autotuned" else None
        run = torch.compile(function, dynamic=False, fullgraph=True, mode=mode)
    return Prepared(
        functools.partial(run, *tensors),
        lambda results: [to_numpy(x) for x in tensors[:updates] + results],
    )
