"""One workload at one size and type: its inputs and its float64 results, in a shared file."""

import pickle
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
from formulas import Array, Formulas
from tensors import Tensor, aligned_copy, made_odd
from workloads import STREAM, WORKLOADS, Workload

# Ingot's: of each element plus its result's mean magnitude, by that result's type.
TOLERANCES = {"float32": 2e-5, "float16": 2**-10, "bfloat16": 2**-7}
# A peer's: of the largest element, by the activations' type. It keeps in the race one that rounds
# after every op, or sums in 16 bits.
LENIENT = {"float32": 1e-4, "float16": 2e-2, "bfloat16": 1e-1}


class Float64(Formulas):
    def apply(self, function: str, *operands: Array) -> Array:
        special = {"erf": "erf", "erfc": "erfc", "sigmoid": "expit"}
        if function in special:
            return getattr(scipy.special, special[function])(*operands)
        return super().apply(function, *operands)

    def cast(self, x: Array, dtype: str) -> Array:
        return x.astype(np.float64, copy=False)


@dataclass(frozen=True)
class Case:
    name: str
    size: str
    dtype: str
    seed: int

    @property
    def workload(self) -> Workload:
        return STREAM if self.name == STREAM.name else WORKLOADS[self.name]

    @property
    def tensors(self) -> list[Tensor]:
        sizes = self.workload.small if self.size == "small" else self.workload.large
        if self.size == "odd":
            sizes = made_odd(sizes, self.random())
        if self.on_gpu and self.workload.has_batch:
            sizes = (4 * sizes[0], *sizes[1:])
        return self.workload.tensors(*sizes)

    @property
    def on_gpu(self) -> bool:
        return self.size == "gpu"

    @property
    def updates(self) -> int:
        return sum(tensor.updated for tensor in self.tensors)

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(self.name.encode())])

    def write(self, path: Path) -> None:
        random = self.random()
        inputs = [tensor.fill(self.dtype, random) for tensor in self.tensors]
        exact = [x.astype(np.float64) if x.dtype == np.float32 else x for x in inputs]
        results = self.workload.compute(Float64(self.dtype), *exact)
        with path.open("wb") as file:
            pickle.dump((inputs, [x.astype(np.float32) for x in results]), file, protocol=5)

    def read(self, path: Path) -> tuple[list[Array], list[Array]]:
        with path.open("rb") as file:
            inputs, results = pickle.load(file)
        return list(map(aligned_copy, inputs)), results

    def check(self, results: list[Any], expected: list[Any], lenient: bool = False) -> None:
        for position, (result, wanted) in enumerate(zip(results, expected, strict=True)):
            if result.shape != wanted.shape:
                raise ValueError(f"result {position} is {result.shape}, not {wanted.shape}")
            errors, sizes = np.abs(result.astype(np.float32, copy=False) - wanted), np.abs(wanted)
            if lenient:
                excess = errors.max() / sizes.max() / LENIENT[self.dtype]
            else:
                excess = (errors / (sizes + sizes.mean())).max() / TOLERANCES[result.dtype.name]
            if not excess <= 1:
                raise ValueError(f"result {position} is off by {excess:.1f} times the tolerance")
