"""What a model says of its inputs and outputs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TensorSpec:
    name: str
    dtype: str
    """NumPy's name of the element type."""
    shape: tuple[int | str, ...]
    """An extent that depends on the call is a formula, such as `batch * seq`."""
    updates: str | None
    """For an output that is written over an input, that input."""
