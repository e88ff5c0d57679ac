#!/usr/bin/env python3
"""Time small calls from Python, and the same work on large arrays, beside NumPy."""

import statistics
import timeit
from collections.abc import Callable
from typing import Any

import ingot
import numpy as np


def micros(function: Callable[..., Any], arguments: list[Any], calls: int) -> float:
    names = {"f": function} | {f"a{i}": argument for i, argument in enumerate(arguments)}
    timer = timeit.Timer(f"f({', '.join(list(names)[1:])})", globals=names)
    return 1e6 * statistics.median(timer.repeat(21, calls)) / calls


def multiply_add(x: Any, y: Any) -> Any:
    return x * y + 1


def softmax(x: Any) -> Any:
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def layer_norm(x: Any, gamma: Any, beta: Any) -> Any:
    centered = x - x.mean(-1, keepdims=True)
    return centered / np.sqrt((centered**2).mean(-1, keepdims=True) + 1e-5) * gamma + beta


def main() -> None:
    random = np.random.default_rng(0)
    small = list(random.standard_normal((2, 16), np.float32))
    traced = ingot.jit(multiply_add)
    callers: dict[str, Callable[..., Any]] = {
        "an empty function": lambda x, y: None,
        "a model": traced.compile(*small),
        "ingot.jit": traced,
        "NumPy": multiply_add,
    }
    for label, function in callers.items():
        print(f"x * y + 1 on 16 floats, {label}: {micros(function, small, 20_000):.2f} us")

    x, y = random.standard_normal((2, 4096, 1024), np.float32)
    copy = micros(np.copyto, [np.empty_like(x), x], 3)
    print(f"numpy.copyto on [4096, 1024]: {copy:.0f} us")
    cases: list[tuple[str, Callable[..., Any], list[Any]]] = [
        ("x * y + 1", multiply_add, [x, y]),
        ("x * y + 1, y one row", multiply_add, [x, y[:1]]),
        ("x * y + 1, y one column", multiply_add, [x, y[:, :1].copy()]),
        ("x * y + 1, y transposed", multiply_add, [x, np.asfortranarray(y)]),
        ("x * y + 1, rows of 4", multiply_add, [x.reshape(-1, 4), y.reshape(-1, 4)]),
        ("softmax", softmax, [x]),
        ("layer norm", layer_norm, [x, y[0], y[1]]),
    ]
    for label, function, arguments in cases:
        ours, numpy = micros(ingot.jit(function), arguments, 3), micros(function, arguments, 1)
        print(f"{label}: ingot.jit {ours:.0f} us, NumPy {numpy:.0f} us, {numpy / ours:.1f} times")


if __name__ == "__main__":
    main()
