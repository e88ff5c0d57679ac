"""Ingot compiles tensor graphs and NumPy functions to fused kernels."""

from ingot import ops
from ingot._files import compile, explain, load
from ingot._jit import Function, jit
from ingot._runtime import Array, Model
from ingot._runtime import version as __version__
from ingot._signature import TensorSpec

__all__ = [
    "Array",
    "Function",
    "Model",
    "TensorSpec",
    "__version__",
    "compile",
    "explain",
    "jit",
    "load",
    "ops",
]
