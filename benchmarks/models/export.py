"""Exports the models to ONNX, with inputs and PyTorch's outputs at three shapes.

FOLDER/MODEL holds one .onnx file for each form, and one .npz file for each shape.
"""

import argparse
import contextlib
import io
import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from zoo import MODELS, Subject

# The exporter, and the opset.
FORMS = {
    "legacy": (False, 20),
    "legacy14": (False, 14),
    "dynamo": (True, 20),
    "dynamo23": (True, 23),
}


def export(subject: Subject, form: str, path: Path) -> None:
    dynamo, opset = FORMS[form]
    options: dict[str, object] = {
        "input_names": list(subject.inputs),
        "output_names": subject.outputs,
    }
    traced = tuple(subject.make_inputs(subject.traced))
    if not dynamo:
        options |= {"dynamic_axes": subject.inputs}
    else:
        # onnxscript 0.5 gives two convolutions of one input the same bias when it optimises.
        convolves = any(isinstance(x, torch.nn.BatchNorm2d) for x in subject.module.modules())
        options |= {"dynamic_shapes": (tuple(subject.inputs.values()),), "optimize": not convolves}
    with contextlib.redirect_stdout(io.StringIO()):
        torch.onnx.export(
            subject.module, traced, path, dynamo=dynamo, opset_version=opset, **options
        )


def record(subject: Subject, folder: Path) -> None:
    for sizes in subject.checked:
        inputs = subject.make_inputs(sizes)
        tensors = zip(
            [*subject.inputs, *subject.outputs], [*inputs, *subject.module(*inputs)], strict=True
        )
        np.savez(folder / f"{sizes}.npz", **{name: tensor.numpy() for name, tensor in tensors})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shrunken", action="store_true", help="small models with random weights")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=["legacy"])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_grad_enabled(False)
    for name in arguments.models:
        subject = MODELS[name](arguments.shrunken)
        folder = arguments.folder / name
        folder.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(1)
        record(subject, folder)
        for form in arguments.forms:
            export(subject, form, folder / f"{form}.onnx")
            print(folder / f"{form}.onnx", flush=True)


if __name__ == "__main__":
    main()
