"""Times float32 matrix products at the models' shapes beside OpenBLAS and PyTorch."""

import argparse
import contextlib
import ctypes
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from runners import seconds_per_call

sys.path.append(str(Path(__file__).parents[1] / "suite"))
from worker import Worker

TEXT_ROWS = (16, 128, 2048)
# The rows, and the depth and columns of each weight. A convolution counts as its patches' product.
SHAPES = {
    "minilm": (TEXT_ROWS, [(384, 384), (384, 1536), (1536, 384)]),
    "bert": (TEXT_ROWS, [(768, 768), (768, 3072), (3072, 768)]),
    "gpt2": ((1, 8, 64), [(768, 2304), (3072, 768), (768, 50257)]),
    "llama": ((1, 8, 64), [(576, 192), (576, 1536), (1536, 576)]),
    "t5": ((16, 256), [(512, 512), (512, 2048), (2048, 512)]),
    "whisper": ((1500,), [(384, 384), (384, 1536), (1536, 384)]),
    "vit": ((197, 1576), [(768, 768), (768, 3072), (3072, 768)]),
    "resnet, 56x56": ((3136,), [(576, 64), (64, 256), (256, 64)]),
    "resnet, 14x14": ((196,), [(2304, 256), (256, 1024), (1024, 256)]),
    "resnet, 7x7": ((49,), [(4608, 512), (512, 2048), (2048, 512)]),
    "mobilenet, 56x56": ((3136,), [(24, 144), (144, 24)]),
    "mobilenet, 14x14": ((196,), [(96, 576), (576, 96)]),
}
ENGINES = ("ingot", "ingot-inputs", "openblas", "pytorch")


def with_ingot(a: Any, b: Any, c: Any, threads: int, is_weight: bool) -> Callable[[], object]:
    """The number of rows is dynamic, as it is in a model."""
    import ingot
    import onnx.parser

    right = "" if is_weight else f", float[{b.shape[0]}, {b.shape[1]}] b"
    text = f"product (float[rows, {a.shape[1]}] a{right}) => (float[?, ?] c) {{ c = MatMul(a, b) }}"
    proto = onnx.parser.parse_model('<opset_import: ["": 20]> ' + text)
    if is_weight:
        proto.graph.initializer.append(onnx.numpy_helper.from_array(b, "b"))
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(proto, file.name)
        model = ingot.compile(file.name, threads=threads)
    inputs = [a] if is_weight else [a, b]
    return lambda: model.run(inputs, [c])


def with_openblas(a: Any, b: Any, c: Any, threads: int) -> Callable[[], object]:
    library = ctypes.CDLL("libopenblas.so.0")
    library.openblas_set_num_threads(threads)
    (m, k), n = a.shape, b.shape[1]
    x, y, z = (ctypes.c_void_p(matrix.ctypes.data) for matrix in (a, b, c))
    one, zero, by_rows, plain, turned = ctypes.c_float(1), ctypes.c_float(0), 101, 111, 112
    if m == 1:
        return lambda: library.cblas_sgemv(by_rows, turned, k, n, one, y, n, x, 1, zero, z, 1)
    return lambda: library.cblas_sgemm(by_rows, plain, plain, m, n, k, one, x, k, y, n, zero, z, n)


def with_pytorch(a: Any, b: Any, c: Any, threads: int) -> Callable[[], object]:
    """The faster of the weight's two layouts."""
    import torch

    torch.set_num_threads(threads)
    x, y, z = map(torch.from_numpy, (a, b, c))
    turned = y.T.contiguous().T
    calls = [lambda: torch.mm(x, y, out=z), lambda: torch.mm(x, turned, out=z)]
    return min(calls, key=lambda call: min(seconds_per_call(call, 0.01) for _ in range(3)))


def aligned(values: Any) -> Any:
    room = np.empty(values.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[...] = values
    return copy


class ProductServer:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads

    def prepare(self, m: int, k: int, n: int) -> None:
        random = np.random.default_rng(0)
        a, b, c = (aligned(random.random(x, np.float32) - 0.5) for x in [(m, k), (k, n), (m, n)])
        self.matrices = a, b, c
        if self.engine.startswith("ingot"):
            self.call = with_ingot(a, b, c, self.threads, self.engine == "ingot")
        else:
            prepare = with_openblas if self.engine == "openblas" else with_pytorch
            self.call = prepare(a, b, c, self.threads)
        self.call()
        np.testing.assert_allclose(c[-1], np.einsum("k,kn", a[-1], b, dtype=float), atol=1e-4)

    def sample(self) -> float:
        seconds_per_call(self.call, 0.005)
        return seconds_per_call(self.call, 0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    # OpenBLAS is to choose its best kernels, even where the environment asks for narrower ones.
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(name, None)
    ratios: dict[str, list[float]] = {engine: [] for engine in ENGINES[:2]}
    print(f"{'GFLOP/s':36}" + "".join(f"{engine:>14}" for engine in ENGINES))
    with contextlib.ExitStack() as stack:
        workers = [Worker(ProductServer, engine, options.threads) for engine in ENGINES]
        for worker in workers:
            stack.callback(worker.close)
        for name in options.models:
            for m, k, n in [(m, *weight) for m in SHAPES[name][0] for weight in SHAPES[name][1]]:
                for worker in workers:
                    if failure := worker.ask("prepare", m, k, n):
                        raise SystemExit(f"{worker.engine}: {failure.reason}")
                samples = [[w.ask("sample") for w in workers] for _ in range(options.rounds)]
                rates = 2e-9 * m * k * n / np.median(samples, axis=0)
                for ours, rate in zip(ratios.values(), rates, strict=False):
                    ours.append(rate / rates[2:].max())
                cells = "".join(f"{rate:14.1f}" for rate in rates)
                print(f"{name:18}{f'{m}x{k}x{n}':18}{cells}", flush=True)
    for engine, values in ratios.items():
        print(
            f"{engine} over the faster peer at {len(values)} shapes: "
            f"geomean {statistics.geometric_mean(values):.2f}, lowest {min(values):.2f}"
        )


if __name__ == "__main__":
    main()
