"""Checks that the tests of the Python package share."""

import contextlib
import warnings

import ingot
import numpy as np


@contextlib.contextmanager
def raises(kind, words):
    try:
        yield
    except kind as error:
        assert words in str(error), (words, error)
    else:
        raise AssertionError(f"no {kind} saying {words!r}")


def assert_same(actual, expected, label, ulps=8, floor=0):
    """Equal types and shapes, and values within some ulps of the result, or of `floor`."""
    if isinstance(expected, tuple | list):
        assert (type(actual), len(actual)) == (type(expected), len(expected)), label
        for i, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{label}[{i}]", ulps, floor)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (
        label,
        actual,
        expected,
    )
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(actual, expected, err_msg=label)
        return
    info = np.finfo(expected.dtype)
    tolerance = ulps * float(info.eps)
    smallest = max(floor, float(info.smallest_normal))
    np.testing.assert_allclose(actual, expected, tolerance, tolerance * smallest, err_msg=label)


def agrees(function, *calls, label="", **tolerance):
    """Under `ingot.jit` a function does to each list of arguments what it does under NumPy."""
    traced = ingot.jit(function)
    label = label or f"line {function.__code__.co_firstlineno}"
    for arguments in calls:
        ours, theirs = (
            [x.copy() if isinstance(x, np.ndarray) else x for x in arguments] for _ in "ab"
        )
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            expected = function(*theirs)
        assert_same(traced(*ours), expected, label, **tolerance)
        assert_same(ours, theirs, f"{label}: arguments", **tolerance)
