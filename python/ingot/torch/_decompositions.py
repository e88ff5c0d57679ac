"""The ops that PyTorch rewrites in simpler ones before Ingot sees them.

The core table is of no use: it takes apart ops that Ingot has composites for, and it rewrites the
forward op of attention but not the backward one, which then computes wrong gradients.
"""

import functools
from typing import Any

import torch
from torch._decomp import get_decompositions

DECOMPOSED = """
    addr binary_cross_entropy binary_cross_entropy_backward binary_cross_entropy_with_logits
    dot elu elu_backward glu glu_backward hardsigmoid hardsigmoid_backward hardswish
    hardswish_backward hardtanh hardtanh_backward huber_loss huber_loss_backward leaky_relu
    leaky_relu_backward masked_fill mish mish_backward mse_loss mse_loss_backward mv nan_to_num
    smooth_l1_loss smooth_l1_loss_backward softplus softplus_backward std threshold
""".split()  # noqa: SIM905


@functools.cache
def decompositions() -> dict[Any, Any]:
    return dict(get_decompositions([getattr(torch.ops.aten, name) for name in DECOMPOSED]))
