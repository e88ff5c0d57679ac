"""Seeded arrays with awkward elements, and checks of compiled functions against a reference."""

import os
import re
from pathlib import Path

import numpy as np

TARGET = os.environ.get("INGOT_TEST_TARGET", "cpu")
SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]
random = np.random.default_rng(9)


def library_ops():
    """The composites that the tests in test/library call by name."""
    texts = (file.read_text() for file in (Path(__file__).parent.parent / "library").glob("*.py"))
    return set(re.findall(r"ops\.([A-Z]\w+)", "".join(texts)))


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def awkward(*shape, dtype=np.float32):
    """Many ties, and the extremes of the type."""
    x = random.integers(-4, 5, shape).astype(dtype)
    if x.dtype.kind == "f":
        x = np.where(random.random(shape) < 0.5, x, normal(*shape, dtype=dtype))
    if x.dtype.kind == "b":
        return random.random(shape) < 0.5
    extremes = np.array(
        SPECIAL if x.dtype.kind == "f" else [np.iinfo(dtype).min, np.iinfo(dtype).max], dtype
    )
    return np.where(random.random(shape) < 0.15, random.choice(extremes, shape), x)


def jit(function, **options):
    import ingot

    return ingot.jit(function, target=TARGET, **options)


def assert_same(actual, expected, tolerance=0.0):
    if isinstance(expected, tuple | list):
        for own, wanted in zip(actual, expected, strict=True):
            assert_same(own, wanted, tolerance)
    elif tolerance == 0:
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        np.testing.assert_allclose(actual, expected, tolerance, tolerance, strict=True)


def agrees(function, *calls, reference=None, tolerance=0.0):
    """One compilation serves every call, and the first is also compiled for its own shapes."""
    for compiled, some in (jit(function), calls), (jit(function, dynamic=False), calls[:1]):
        for call in some:
            arguments = call if isinstance(call, tuple) else (call,)
            assert_same(compiled(*arguments), (reference or function)(*arguments), tolerance)


def refuses(function, *arguments, saying, kind=ValueError):
    try:
        jit(function)(*arguments)
    except kind as error:
        assert saying in str(error), error
    else:
        raise AssertionError(f"not refused: {saying}")
