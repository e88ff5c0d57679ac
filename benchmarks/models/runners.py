"""One whole model under each engine. Each is imported only in the process that runs it."""

import gc
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Tensors = dict[str, Any]
Runner = Callable[[Tensors], Any]


def with_ingot(path: Path, threads: int) -> Runner:
    import ingot

    is_saved = path.suffix == ".ingot"
    model = ingot.load(path, threads=threads) if is_saved else ingot.compile(path, threads=threads)
    return lambda inputs: model(**inputs)


def with_onnx_runtime(path: Path, threads: int) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)


def with_openvino(path: Path, threads: int) -> Runner:
    import openvino

    # It would otherwise choose bfloat16 where the processor has it, and an 8-bit cache.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32"}
    settings |= {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": str(threads)}
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()
    return lambda inputs: request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()


def with_inductor(path: Path, threads: int) -> Runner:
    import torch
    import torch._inductor.config
    from zoo import MODELS

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    torch.compiler.reset()
    torch._inductor.config.freezing = True
    torch._inductor.config.compile_threads = 1
    compiled = torch.compile(MODELS[path.parent.name](False).module)
    return lambda inputs: [x.numpy() for x in compiled(*map(torch.from_numpy, inputs.values()))]


ENGINES = {
    "ingot": with_ingot,
    "onnxruntime": with_onnx_runtime,
    "openvino": with_openvino,
    "inductor": with_inductor,
}


def seconds_per_call(call: Callable[[], object], at_least: float) -> float:
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < at_least or calls == 0:
        call()
        calls += 1
    return elapsed / calls


class ModelServer:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads

    def open(self, path: Path) -> None:
        vars(self).pop("run", None)
        gc.collect()
        self.run = ENGINES[self.engine](path, self.threads)

    def prepare(self, inputs: Tensors) -> Any:
        """Gives the first output, for comparison."""
        self.inputs = inputs
        start = time.perf_counter()
        first = np.array(self.run(inputs)[0])
        self.is_short = time.perf_counter() - start < 0.3
        return first

    def sample(self) -> float:
        if self.is_short:
            self.run(self.inputs)  # Wakes the threads and fills the caches.
        return seconds_per_call(lambda: self.run(self.inputs), 0.1)
