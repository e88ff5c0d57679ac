"""Describes the tensors of a workload, and fills them with seeded values."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import ml_dtypes
import numpy as np

Shape = tuple[int, ...]
Kind = Literal["activation", "table", "padding", "state", "positive", "mask", "indices"]
CACHE_LINE = 64


def numpy_type(name: str) -> Any:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


@dataclass(frozen=True)
class Tensor:
    shape: Shape
    kind: Kind
    updated: bool = False
    below: int = 0
    rows_read: int = 0

    def dtype(self, activations: str) -> str:
        fixed = {"state": "float32", "positive": "float32", "mask": "bool", "indices": "int64"}
        return fixed.get(self.kind, activations)

    def bytes_read(self, activations: str) -> int:
        shape = self.shape
        if self.kind == "table":
            shape = (min(shape[0], self.rows_read), *shape[1:])
        return math.prod(shape) * int(numpy_type(self.dtype(activations)).itemsize)

    def fill(self, activations: str, random: np.random.Generator) -> Any:
        values: Any
        if self.kind == "indices":
            values = random.integers(self.below, size=self.shape)
        elif self.kind == "mask":
            values = random.random(self.shape, np.float32) < 0.9
        elif self.kind == "padding":
            values = np.where(random.random(self.shape) < 0.9, 0, -1e4)
        elif self.kind == "positive":
            values = random.random(self.shape, np.float32) + 0.5
        else:
            values = random.standard_normal(self.shape, np.float32)
        return values.astype(numpy_type(self.dtype(activations)), copy=False)


def activation(*shape: int, updated: bool = False) -> Tensor:
    return Tensor(shape, "activation", updated)


def state(*shape: int, positive: bool = False, updated: bool = False) -> Tensor:
    """Float32, whatever the activations are."""
    return Tensor(shape, "positive" if positive else "state", updated)


def indices(count: int, below: int) -> Tensor:
    return Tensor((count,), "indices", below=below)


def resnet_shapes(width: int, classes: int) -> list[Shape]:
    """ResNet-50's 161 parameters, if its first layer has 64 channels and its last 1,000."""
    shapes: list[Shape] = []

    def convolution(out: int, into: int, side: int) -> None:
        shapes.extend([(out, into, side, side), (out,), (out,)])

    convolution(width, 3, 7)
    channels = width
    for stage, blocks in enumerate((3, 4, 6, 3)):
        inner = width << stage
        convolution(4 * inner, channels, 1)
        for _ in range(blocks):
            convolution(inner, channels, 1)
            convolution(inner, inner, 3)
            channels = 4 * inner
            convolution(channels, inner, 1)
    return [*shapes, (classes, channels), (classes,)]


def made_odd(sizes: Shape, random: np.random.Generator) -> Shape:
    """Moves each size by up to 3%, or up to 3, to one that four does not divide."""

    def nearby(size: int) -> int:
        reach = max(min(3, size // 4), size // 32)
        while (moved := size + int(random.integers(-reach, reach + 1))) % 4 == 0:
            pass
        return moved

    return tuple(map(nearby, sizes))


def aligned_copy(array: Any) -> Any:
    """A copy that starts on a cache line, as the peers' own tensors do."""
    memory = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
