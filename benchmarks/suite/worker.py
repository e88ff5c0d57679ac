"""An engine in a process of its own, which is stopped while any other is timed."""

import ctypes
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from case import Case
from engines import MODULES, PEERS

SAMPLE_SECONDS = 0.02
QUEUED_CALLS = 20  # More could fill a GPU's queue, and make the host wait.


@dataclass(frozen=True)
class Failure:
    reason: str


class Server:
    """The side that runs in the engine's process."""

    def __init__(self, engine: str, threads: int) -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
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
        """Gives back what `environment` would keep: all engines' peaks together do not fit."""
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


def serve(connection: Connection, engine: str, threads: int) -> None:
    server = Server(engine, threads)
    while True:
        method, arguments = connection.recv()
        try:
            connection.send(getattr(server, method)(*arguments))
        except Exception as error:
            connection.send(Failure(f"{type(error).__name__}: {error}"))


def environment(threads: int) -> dict[str, str]:
    # Freed memory stays with the process, and in huge pages, so that no engine pays for faults.
    malloc = {"mmap_max": 0, "trim_threshold": 1 << 40, "hugetlb": 1, "arena_max": 1}
    settings = {
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{key}={value}" for key, value in malloc.items()),
        "OMP_NUM_THREADS": str(threads),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
    # Inductor's probe for vector instructions loads only with conda's SLEEF in the process.
    sleef = Path(sys.prefix, "lib/libsleef.so")
    return settings | ({"LD_PRELOAD": str(sleef)} if sleef.exists() else {})


class Worker:
    def __init__(self, engine: str, threads: int) -> None:
        os.environ.update(environment(threads))
        context = multiprocessing.get_context("spawn")
        self.engine = engine
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, engine, threads))
        self.process.start()
        theirs.close()

    def ask(self, method: str, *arguments: Any) -> Any:
        assert self.process.pid
        os.kill(self.process.pid, signal.SIGCONT)
        try:
            self.connection.send((method, arguments))
            answer = self.connection.recv()
        except (EOFError, ConnectionError):
            raise SystemExit(f"the process of {self.engine} ended") from None
        os.kill(self.process.pid, signal.SIGSTOP)
        return answer

    def close(self) -> None:
        self.process.kill()
        self.process.join()
