"""Prepares, checks and times one engine's workloads, inside that engine's process."""

import ctypes
import gc
import importlib
import time
from pathlib import Path

from case import Case
from engines import MODULES, PEERS

SAMPLE_SECONDS = 0.02
QUEUED_CALLS = 20  # More could fill a GPU's queue, and make the host wait.


class Server:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads
        self.module = importlib.import_module(f"engines.{MODULES[engine]}")

    def version(self) -> str:
        return str(self.module.VERSION)

    def prepare(self, case: Case, path: Path) -> tuple[int, float | None]:
        """Compiles and checks. Gives the bytes of the results, and the seconds of compiling."""
        self.inputs, expected = case.read(path)
        self.prepared = prepared = self.module.prepare(self.engine, case, self.inputs, self.threads)
        results = prepared.as_numpy(prepared.call())
        case.check(results, expected, lenient=self.engine in PEERS)
        written = sum(result.nbytes for result in results)
        del results, expected
        ctypes.CDLL(None).malloc_trim(0)
        self.calls, self.on_gpu = 1, case.on_gpu
        self.calls = max(1, round(SAMPLE_SECONDS / max(self.sample())))
        return written, prepared.compile_seconds

    def release(self) -> None:
        """Gives back what a worker would keep: all engines' peaks together do not fit."""
        vars(self).pop("inputs", None)
        vars(self).pop("prepared", None)
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)

    def sample(self) -> tuple[float, float]:
        """The seconds of a call where it runs, and on the host."""
        self.repeat(self.calls // 4 + 1)  # Wakes the threads and fills the caches.
        if self.on_gpu:
            return self.sample_on_gpu()
        seconds = self.repeat(self.calls)
        return seconds, seconds

    def repeat(self, calls: int) -> float:
        call = self.prepared.call
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return (time.perf_counter() - start) / calls

    def sample_on_gpu(self) -> tuple[float, float]:
        """PyTorch's profiler sees every kernel of the process, whoever launches it."""
        torch = importlib.import_module("torch")
        calls = min(self.calls, QUEUED_CALLS)
        torch.cuda.synchronize()
        host = self.repeat(calls)
        torch.cuda.synchronize()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            self.repeat(calls)
            torch.cuda.synchronize()
        micros = sum(event.self_device_time_total for event in profile.key_averages())
        if micros == 0:
            raise RuntimeError("the profiler saw no kernel")
        return micros / 1e6 / calls, host
