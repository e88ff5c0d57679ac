"""Compiles each exported model once, and compares the artifact with PyTorch at every shape.

It takes the folder that export.py wrote, and needs NumPy and Ingot alone.
"""

import argparse
import tempfile
from pathlib import Path

import ingot
import numpy as np

TOLERANCE = 1e-4


def worst_error(model: ingot.Model, record: Path) -> float:
    """The largest error in any output, as a share of that output's largest element."""
    with np.load(record) as tensors:
        results = model(*(tensors[spec.name] for spec in model.inputs))
        errors = []
        for spec, result in zip(model.outputs, results, strict=True):
            expected = tensors[spec.name]
            if (result.shape, result.dtype) != (expected.shape, expected.dtype):
                return np.inf
            errors.append(np.abs(result - expected).max() / np.abs(expected).max())
    return float(np.max(errors))


def sizes_in(record: Path, model: ingot.Model) -> dict[str, int]:
    with np.load(record) as tensors:
        return {
            name: size
            for spec in model.inputs
            for name, size in zip(spec.shape, tensors[spec.name].shape, strict=True)
            if isinstance(name, str)
        }


def errors_of(path: Path, options: argparse.Namespace) -> dict[str, float]:
    def build(dims: dict[str, int]) -> ingot.Model:
        with tempfile.NamedTemporaryFile(suffix=".ingot") as artifact:
            model = ingot.compile(path, target=options.target, cpu=options.cpu, dims=dims)
            model.save(artifact.name)
            return ingot.load(artifact.name)

    general = build({})
    errors = {}
    for record in sorted(path.parent.glob("*.npz")):
        errors[record.stem] = worst_error(general, record)
        if options.fixed:
            errors[f"fixed {record.stem}"] = worst_error(build(sizes_in(record, general)), record)
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--target", choices=["cpu", "cuda", "cuda-sim"], default="cpu")
    parser.add_argument("--cpu")
    parser.add_argument("--fixed", action="store_true", help="also compile for each shape alone")
    parser.add_argument("--only", default="*/*", help="a pattern such as bert/*")
    options = parser.parse_args()
    paths = sorted(options.folder.glob(f"{options.only}.onnx"))
    failures = 0
    for path in paths:
        name = f"{path.parent.name}/{path.stem}"
        try:
            errors = errors_of(path, options)
        except (ValueError, IndexError) as error:
            print(f"{name:20} FAILED  {error}", flush=True)
            failures += 1
            continue
        passed = bool(errors) and all(error <= TOLERANCE for error in errors.values())
        figures = "  ".join(f"{sizes}: {error:.1e}" for sizes, error in errors.items())
        print(f"{name:20} {'ok    ' if passed else 'FAILED'}  {figures}", flush=True)
        failures += not passed
    print(f"{len(paths) - failures} of {len(paths)} within {TOLERANCE} on {options.target}")
    raise SystemExit(failures > 0 or not paths)


if __name__ == "__main__":
    main()
