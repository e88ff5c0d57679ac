"""Runs a function on stand-ins for its arrays, which build a graph. It imports the compiler."""

# These fill the tables through which NumPy's functions reach the stand-ins.
from ingot._tracing import (  # noqa: F401
    creation,
    indexing,
    linalg,
    ordering,
    reductions,
    scalars,
    shapes,
    ufuncs,
)
