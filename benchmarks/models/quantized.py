"""Times the published int8 MiniLM beside ONNX Runtime, and prints a Markdown table.

Rounding differs from layer to layer, so each engine's error is given against the float32 model.
"""

import argparse
import contextlib
import os
import statistics
import sys
from pathlib import Path

import numpy as np
from runners import ModelServer, with_onnx_runtime

sys.path.append(str(Path(__file__).parents[1] / "suite"))
from worker import Worker

SIZES = (1, 16), (1, 128), (8, 16), (8, 128), (1, 512)


def main() -> None:
    from huggingface_hub import hf_hub_download

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    plain, quantized = (
        Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx"))
        for name in ("model", "model_quantized")
    )
    reference = with_onnx_runtime(plain, 1)
    print(
        "| Batch, length | Ingot, ms | ONNX Runtime over Ingot | Ingot's error | ONNX Runtime's |"
    )
    print("|---|--:|--:|--:|--:|")
    with contextlib.ExitStack() as stack:
        workers = [
            Worker(ModelServer, engine, options.threads) for engine in ("ingot", "onnxruntime")
        ]
        for worker in workers:
            stack.callback(worker.close)
            if failure := worker.ask("open", quantized):
                raise RuntimeError(failure.reason)
        for sizes in SIZES:
            ids = np.random.default_rng(0).integers(1000, 20000, sizes)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            exact = reference(inputs)[0]
            errors = [
                np.linalg.norm(worker.ask("prepare", inputs) - exact) / np.linalg.norm(exact)
                for worker in workers
            ]
            samples = [[worker.ask("sample") for worker in workers] for _ in range(options.rounds)]
            ours, theirs = map(statistics.median, zip(*samples, strict=True))
            print(
                f"| {sizes[0]}, {sizes[1]} | {1000 * ours:.2f} | {theirs / ours:.2f} | "
                f"{errors[0]:.3f} | {errors[1]:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
