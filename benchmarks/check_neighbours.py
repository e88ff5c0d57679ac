#!/usr/bin/env python3
"""Use Ingot, PyTorch, JAX and onnxruntime in one process, imported in each of the 24 orders."""

import importlib
import itertools
import subprocess
import sys
from typing import Any

import numpy as np

X = np.linspace(-2, 2, 4096, dtype=np.float32).reshape(64, 64)


def use_ingot(ingot: Any) -> Any:
    return ingot.jit(cache=False)(lambda x: np.tanh(x))(X)


def use_torch(torch: Any) -> Any:
    return torch.tanh(torch.from_numpy(X))


def use_jax(jax: Any) -> Any:
    return jax.jit(lambda x: jax.numpy.tanh(x))(X)


def use_onnxruntime(onnxruntime: Any) -> Any:
    graph = importlib.import_module("onnx.parser").parse_model(
        '<ir_version: 8, opset_import: ["": 17]> g (float[64, 64] x) => (float[64, 64] y)'
        "{ y = Tanh(x) }"
    )
    return onnxruntime.InferenceSession(graph.SerializeToString()).run(None, {"x": X})[0]


USES = {"ingot": use_ingot, "torch": use_torch, "jax": use_jax, "onnxruntime": use_onnxruntime}


def check(order: list[str]) -> None:
    """Each compiles as soon as it is imported, and again once all are. Then they trade arrays."""
    results = [USES[name](importlib.import_module(name)) for name in order * 2]
    ingot, torch, jax = (sys.modules[name] for name in ("ingot", "torch", "jax"))
    double = ingot.jit(cache=False)(lambda x: x * 2)
    for result in results:
        doubled = double(result)
        np.testing.assert_allclose(doubled, 2 * np.tanh(X), atol=1e-5)
        assert torch.from_dlpack(doubled).data_ptr() == doubled.ctypes.data
        assert jax.numpy.from_dlpack(doubled).unsafe_buffer_pointer() == doubled.ctypes.data
    for halves in torch.ones(4, dtype=torch.bfloat16), jax.numpy.ones(4, "bfloat16"):
        assert jax.numpy.from_dlpack(double(halves)).tolist() == [2] * 4
    assert torch.from_dlpack(double(np.asarray(halves))).tolist() == [2] * 4
    for immutable in jax.numpy.ones(4), halves:
        try:
            ingot.jit(lambda x: np.negative(x, out=x))(immutable)
        except ValueError:
            continue
        raise AssertionError("an array of JAX was written")


def main() -> int:
    if len(sys.argv) > 1:
        check(sys.argv[1:])
        return 0
    orders = list(itertools.permutations(USES))
    passed = sum(subprocess.call([sys.executable, __file__, *order]) == 0 for order in orders)
    print(f"passed {passed} of {len(orders)}")
    return 0 if passed == len(orders) else 1


if __name__ == "__main__":
    sys.exit(main())
