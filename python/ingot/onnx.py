"""Ingot as an `onnx.backend`, for the tools that take one. It needs the package `onnx`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

import ingot

__all__ = ["Backend"]


class _Prepared(base.BackendRep):
    def __init__(self, model: ingot.Model) -> None:
        self._model = model
        self._outputs = base.namedtupledict("Outputs", [spec.name for spec in model.outputs])

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        if isinstance(inputs, Mapping):
            results = self._model(**{name: np.asarray(x) for name, x in inputs.items()})
        else:
            results = self._model(
                *map(np.asarray, inputs if isinstance(inputs, Sequence) else [inputs])
            )
        return self._outputs(*map(_to_numpy, results))


def _to_numpy(result: Any) -> Any:
    """NumPy has no bfloat16 of its own, but `onnx` brings one."""
    if isinstance(result, np.ndarray):
        return result
    return np.asarray(result, onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16))


class Backend(base.Backend):
    """The keywords of `prepare` and `run_model` are those of `ingot.compile`."""

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> base.BackendRep:
        if not cls.supports_device(device):
            raise ValueError(f"the device must be CPU or CUDA, not {device!r}")
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "model.onnx")
            onnx.save(model, path)
            return _Prepared(ingot.compile(path, **{"target": device.lower(), **kwargs}))

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "CPU", **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device in ("CPU", "CUDA")
