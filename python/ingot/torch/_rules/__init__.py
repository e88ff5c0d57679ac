"""How each ATen op is computed, with one module for each family."""

from ingot.torch._rules import (  # noqa: F401
    convolution,
    creation,
    foreach,
    indexing,
    joining,
    losses,
    normalization,
    pointwise,
    pooling,
    products,
    random,
    reductions,
    views,
)
from ingot.torch._rules.registry import RULES, Op

__all__ = ["RULES", "Op"]
