"""An engine in a process of its own, which is stopped while any other is timed."""

import multiprocessing
import os
import signal
import sys
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Failure:
    reason: str


def serve(connection: Connection, kind: type, engine: str, threads: int) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    server = kind(engine, threads)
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
    """Calls the methods of a `kind(engine, threads)` that lives in the process."""

    def __init__(self, kind: type, engine: str, threads: int) -> None:
        os.environ.update(environment(threads))
        context = multiprocessing.get_context("spawn")
        self.engine = engine
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, kind, engine, threads))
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
