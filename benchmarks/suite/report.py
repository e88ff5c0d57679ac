"""Turns the suite's times into tables and a chart."""

import math
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engines import PEERS

Run = dict[str, Any]
Row = dict[str, Any]
NAMES = {"eager": "eager", "inductor": "Inductor", "xla": "XLA", "ort": "ONNX Runtime"}
OTHER_FORMS = {
    "primitives": "Primitives' time",
    "dynamic": "Dynamic time",
    "tuned": "Tuned time",
    "baseline": "Baseline's time",
}


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds > 0.999 else (1e3, "ms") if seconds > 999e-6 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def best_peer(row: Row) -> str | None:
    return min(PEERS.keys() & row["seconds"].keys(), key=row["seconds"].get, default=None)


def ratios(run: Run, engine: str | None = None) -> dict[str, float]:
    """For each workload, an engine's time over Ingot's; by default the best peer's."""
    found = {}
    for name, row in run["workloads"].items():
        seconds, other = row["seconds"], engine or best_peer(row)
        if "ingot" in seconds and other in seconds:
            found[name] = seconds[other] / seconds["ingot"]
    return found


def title(run: Run) -> str:
    return f"{run['class']}, {run['threads']} thread{'s' * (run['threads'] > 1)}"


def progress(run: Run, name: str, row: Row) -> str:
    times = ", ".join(f"{engine} {duration(time)}" for engine, time in row["seconds"].items())
    failures = "".join(f"\n  {e} is left out: {why}" for e, why in row["failures"].items())
    return f"{title(run)}, {name}: {times}{failures}"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def geomean(values: dict[str, float]) -> str:
    return f"{statistics.geometric_mean(values.values()):.2f}" if values else ""


def summary(run: Run) -> list[str]:
    gains = ratios(run)
    worst = min(gains, key=gains.__getitem__, default=None)
    return [
        title(run),
        geomean(gains),
        f"{gains[worst]:.2f} ({worst})" if worst else "",
        *(geomean(ratios(run, engine)) for engine in OTHER_FORMS),
    ]


def details(run: Run) -> str:
    engines = list(dict.fromkeys(e for row in run["workloads"].values() for e in row["seconds"]))
    gains = ratios(run)
    rows = []
    for name, row in run["workloads"].items():
        seconds = row["seconds"]
        limit = row["bytes"] / run["bytes_per_second"]
        rows.append(
            [
                name,
                *(duration(seconds[e]) if e in seconds else "failed" for e in engines),
                f"{gains[name]:.2f}" if name in gains else "",
                f"{limit / seconds['ingot']:.0%}" if "ingot" in seconds else "",
                duration(row["compile_seconds"]) if row["compile_seconds"] else "",
            ]
        )
    header = ["Workload", *(NAMES.get(e, e) for e in engines), "Gain", "Of the limit", "Compile"]
    if run["class"] == "gpu":
        header += [f"{NAMES.get(e, e)} on the host" for e in engines]
        for line, row in zip(rows, run["workloads"].values(), strict=True):
            line += [duration(row["host_seconds"].get(e, math.nan)) for e in engines]
    compiles = [row["compile_seconds"] or 0 for row in run["workloads"].values()]
    return (
        f"## {title(run)}\n\nThe limit is {run['bytes_per_second'] / 1e9:.1f} GB/s. The median "
        f"compile takes {duration(statistics.median(compiles))}.\n\n{table(header, rows)}"
    )


def draw(runs: list[Run], path: Path) -> None:
    """A panel for each class, with a bar for each workload."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2 + 2 * len(runs), 5.5), layout="constrained")
    names = list(runs[0]["workloads"])
    panels = figure.subplots(1, len(runs), sharey=True, squeeze=False)[0]
    for panel, run in zip(panels, runs, strict=True):
        gains = ratios(run)
        values = [gains.get(name, 1) for name in names]
        colours = ["#2b6cb0" if value >= 1 else "#c53030" for value in values]
        bars = panel.barh(names, [value - 1 for value in values], left=1, color=colours)
        panel.bar_label(bars, [f"{value:.1f}" for value in values], padding=2, fontsize=8)
        panel.set(xscale="log", xlim=(0.7, 40), title=f"{run['class']}: {geomean(gains)}x")
        panel.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
        panel.minorticks_off()
        panel.axvline(1, color="black", linewidth=0.8)
        panel.spines[["top", "right", "left"]].set_visible(False)
        panel.tick_params(left=False)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel(f"The best peer's time over Ingot's, on {runs[0]['threads']} threads")
    figure.savefig(path, dpi=90, metadata={"Software": None})


def write(runs: list[Run], folder: Path) -> None:
    header = ["Class", "Gain", "Least gain", *OTHER_FORMS.values()]
    overview = table(header, map(summary, runs)) + "".join(
        f"\n- {NAMES.get(engine, engine)} is left out of {name} ({title(run)}): "
        + why.splitlines()[0]
        for run in runs
        for name, row in run["workloads"].items()
        for engine, why in row["failures"].items()
    )
    parts = [f"# {', '.join(runs[0]['versions'])}\n", overview, *map(details, runs)]
    (folder / "tables.md").write_text("\n".join(parts), encoding="utf-8")
    charted = [run for run in runs if run["threads"] == runs[0]["threads"] and ratios(run)]
    if charted:
        draw(charted, folder / "chart.png")
    print(f"{overview}\nThe rest is in {folder}.")
