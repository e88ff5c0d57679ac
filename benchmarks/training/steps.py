"""Times a whole training step, and its cold compile, under Ingot, Inductor and eager PyTorch."""

import argparse
import contextlib
import functools
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "suite"))
from worker import Failure, Worker

# The last traces what the first two do, and compiles nothing. It shows what is not theirs to save.
ENGINES = ("ingot", "inductor", "eager", "aot_eager")


class StepServer:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads

    def open(self, name: str, cache: str, dynamic: bool, autocast: bool) -> float:
        """Gives the seconds of the first two steps, with empty caches."""
        os.environ["INGOT_CACHE_DIR"] = os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        import ingot.torch  # noqa: F401  (With it, Inductor too can trace the clipping.)
        import subjects
        import torch

        torch.set_num_threads(self.threads)
        torch.manual_seed(0)
        model = subjects.MODELS[name](subjects.TIMED, 0.1).train()
        self.batch = subjects.batch_for(name, subjects.TIMED)
        if autocast:
            model.forward = torch.autocast("cpu", torch.bfloat16)(model.forward)
        is_eager = self.engine == "eager"
        optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=is_eager or None)
        wrap = functools.partial(torch.compile, backend=self.engine, dynamic=dynamic)
        self.step = subjects.trainer(model, optimizer, (lambda x: x) if is_eager else wrap)
        start = time.perf_counter()
        self.loss = [float(self.step(self.batch)) for _ in range(2)][-1]
        return time.perf_counter() - start

    def sample(self) -> float:
        self.step(self.batch)
        start = time.perf_counter()
        for _ in range(3):
            self.step(self.batch)
        return (time.perf_counter() - start) / 3

    def last_loss(self) -> float:
        return float(self.step(self.batch))


def ask(worker: Worker, *request: Any) -> float:
    answer = worker.ask(*request)
    if isinstance(answer, Failure):
        raise SystemExit(f"{worker.engine}: {answer.reason}")
    return float(answer)


def measure(name: str, options: argparse.Namespace) -> tuple[list[float], list[float]]:
    """The seconds of each engine's first steps, and of a later step for all but the last."""
    with contextlib.ExitStack() as stack:
        workers, cold = [], []
        for engine in ENGINES:
            cache = stack.enter_context(tempfile.TemporaryDirectory())
            workers.append(Worker(StepServer, engine, options.threads))
            stack.callback(workers[-1].close)
            cold.append(ask(workers[-1], "open", name, cache, options.dynamic, options.autocast))
        rounds = [[ask(worker, "sample") for worker in workers[:-1]] for _ in range(options.rounds)]
        losses = [ask(worker, "last_loss") for worker in workers[:-1]]
        if not all(abs(loss - losses[-1]) < 0.1 * max(losses[-1], 1) for loss in losses):
            raise SystemExit(f"{name}: the losses differ: {losses}")
    return cold, [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["bert", "gpt2", "llama", "resnet"])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--dynamic", action="store_true", help="compile for any batch and length")
    parser.add_argument("--autocast", action="store_true", help="to bfloat16")
    options = parser.parse_args()
    print("| Model | Step, ms | Over Inductor | Over eager | Tracing, s | Ingot, s | Inductor, s |")
    print("|---|" + "--:|" * 6)
    gains = []
    for name in options.models:
        (ours, theirs, _, tracing), (step, *peers) = measure(name, options)
        gains.append([peer / step for peer in peers])
        cells = [f"{1000 * step:.1f}", *(f"{gain:.2f}" for gain in gains[-1])]
        cells += [f"{seconds:.1f}" for seconds in (tracing, ours - tracing, theirs - tracing)]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    means = (f"{statistics.geometric_mean(column):.2f}" for column in zip(*gains, strict=True))
    print(f"| geomean | | {' | '.join(means)} | | | |")


if __name__ == "__main__":
    main()
