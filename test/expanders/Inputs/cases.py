"""A call of a composite with the values that it must give, and the graphs that make such calls."""

import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from graph_builder import run_graph

ELEMENTS = {
    torch.bfloat16: "bf16",
    torch.float16: "f16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.complex64: "complex<f32>",
    torch.complex128: "complex<f64>",
}


def widest(x):
    if x.is_complex():
        return x.to(torch.complex128, copy=True)
    return x.to(torch.float64, copy=True) if x.is_floating_point() else x


class Maker:
    """Makes the inputs of cases, in one element type."""

    def __init__(self, dtype):
        self.dtype = dtype
        self.working = torch.promote_types(dtype, torch.float32)

    def __call__(self, *shape):
        return torch.randn(shape, dtype=torch.float64).to(self.dtype)

    def between(self, low, high, *shape):
        return (low + (high - low) * torch.rand(shape, dtype=torch.float64)).to(self.dtype)

    def whole(self, *shape):
        return torch.randint(-3, 4, shape).to(self.dtype)

    def scalars(self, *values):
        return [torch.tensor([value], dtype=self.dtype) for value in values]


@dataclass
class Case:
    """`reference` maps float64 inputs to the outputs, and then the new value of each `updated`."""

    name: str
    inputs: list
    reference: object
    attributes: dict = field(default_factory=dict)
    types: dict = field(default_factory=dict)  # Of float results unlike the first input.
    updated: tuple = ()
    format: str = "DefaultFormat"  # Of the inputs above rank 1.
    saved: bool = False  # Whether an input is a forward result, which rounding has moved.

    def __post_init__(self):
        results = self.reference(*map(widest, self.inputs))
        results = [results] if torch.is_tensor(results) else results
        self.expected = [torch.atleast_1d(result.detach()) for result in results]
        self.output_count = len(results) - len(self.updated)

    def result_type(self, position):
        if position >= self.output_count:
            return self.inputs[self.updated[position - self.output_count]].dtype
        own = self.expected[position].dtype
        inexact = own.is_floating_point or own.is_complex
        return self.types.get(position, self.inputs[0].dtype if inexact else own)

    def result_name(self, prefix, position):
        if position < self.output_count:
            return f"{prefix}_y{position}"
        return f"{prefix}_x{self.updated[position - self.output_count]}"

    def compare(self, position, actual):
        """Allows one rounding of the result, and the working type's error on its largest value."""
        expected, dtype = self.expected[position], self.result_type(position)
        label = (self.name, self.attributes, self.format, dtype, position)
        assert (actual.dtype, actual.shape) == (dtype, expected.shape), (label, actual)
        if not (dtype.is_floating_point or dtype.is_complex):
            assert torch.equal(actual, expected.to(dtype)), label
            return
        step = torch.finfo(dtype).eps
        noise = 1e-13 if step < 1e-10 else 2e-6
        if self.saved:
            noise += 2 * torch.finfo(self.inputs[0].dtype).eps
        excess = (widest(actual) - expected).abs() - step * expected.abs()
        assert excess.max() <= noise * expected.abs().max(), (label, excess.max())


def describe(name, dtype, extents, layout="DefaultFormat"):
    return {
        "tensor_name": name,
        "data_type": str(dtype).removeprefix("torch."),
        "format": layout if len(extents) > 1 else "DefaultFormat",
        "shape": [size if isinstance(size, int) else -1 for size in extents],
        "symbolic_shape": list(map(str, extents)),
    }


def as_json(cases, dynamic=False):
    """With `dynamic`, every extent above 1 of a tensor of floats is a symbol."""

    def extents(prefix, x):
        static = not dynamic or x.dtype in (torch.int32, torch.int64)
        return [size if static or size == 1 else f"{prefix}_{size}" for size in x.shape]

    graph = {"op": "cases", "input_desc": [], "op_desc": [], "output_desc": []}
    for prefix, case in cases.items():
        inputs = [
            [describe(f"{prefix}_x{position}", x.dtype, extents(prefix, x), case.format)]
            for position, x in enumerate(case.inputs)
        ]
        outputs = [
            describe(
                case.result_name(prefix, position),
                case.result_type(position),
                [-1 if dynamic else size for size in y.shape],
            )
            for position, y in enumerate(case.expected[: case.output_count])
        ]
        attributes = [{"name": name, "value": value} for name, value in case.attributes.items()]
        op = {"name": case.name, "attr": attributes, "input_desc": inputs, "output_desc": outputs}
        graph["input_desc"] += inputs
        graph["op_desc"].append(op)
        graph["output_desc"] += outputs
    return graph


def as_gk(cases):
    def tensor(shape, dtype):
        return f"tensor<{'x'.join(map(str, shape))}x{ELEMENTS[dtype]}>"

    def literal(value):
        return f"{value:.17e}" if isinstance(value, float) else json.dumps(value)

    arguments, body, results = [], [], []
    for prefix, case in cases.items():
        first = len(arguments)
        names = [f"{prefix}_x{position}" for position in range(len(case.inputs))]
        takes = [tensor(x.shape, x.dtype) for x in case.inputs]
        gives = [tensor(y.shape, case.result_type(i)) for i, y in enumerate(case.expected)]
        arguments += [f'%{x}: {t} {{gk.name = "{x}"}}' for x, t in zip(names, takes, strict=True)]
        layout = {} if case.format == "DefaultFormat" else {"format": case.format}
        options = [f"{key} = {literal(x)}" for key, x in {**case.attributes, **layout}.items()]
        body.append(
            f'%{prefix}:{len(gives)} = gk.composite "{case.name}"(%{", %".join(names)})'
            f" with {{{', '.join(options)}}} : ({', '.join(takes)}) -> ({', '.join(gives)})"
        )
        for position, result in enumerate(gives):
            notes = f'gk.name = "{case.result_name(prefix, position)}"'
            if position >= case.output_count:
                notes += f", gk.updates = {first + case.updated[position - case.output_count]}"
            results.append((f"%{prefix}#{position}", result, f"{result} {{{notes}}}"))
    values, types, signature = (", ".join(column) for column in zip(*results, strict=True))
    head = f"func.func @cases({', '.join(arguments)}) -> ({signature}) {{"
    return "\n".join([head, *body, f"return {values} : {types}", "}"])


def to_numpy(x):
    if x.dtype == torch.bfloat16:
        return x.contiguous().view(torch.int16).numpy().view("V2")
    return x.contiguous().numpy()


def from_numpy(x):
    if x.dtype.kind == "V":
        return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(x)


def run(cases, form):
    """Runs the cases as one graph, in the form "static", "dynamic" or "gk". Gives their results."""
    named = {f"c{position}": case for position, case in enumerate(cases)}
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        graph = folder / ("graph.mlir" if form == "gk" else "graph.json")
        text = as_gk(named) if form == "gk" else json.dumps(as_json(named, form == "dynamic"))
        graph.write_text(text)
        for prefix, case in named.items():
            for position, x in enumerate(case.inputs):
                np.save(folder / f"{prefix}_x{position}", to_numpy(x))
        done = run_graph(graph, folder, folder / "out")
        assert done.returncode == 0, (form, done.returncode, done.stderr)
        written = {file.stem: from_numpy(np.load(file)) for file in (folder / "out").iterdir()}
    results = [
        [written.pop(case.result_name(prefix, position)) for position in range(len(case.expected))]
        for prefix, case in named.items()
    ]
    assert not written, f"also written: {list(written)}"
    return results


def gradients(forward, inputs, dy):
    """The gradient of `forward` for each of `inputs`, by autograd."""
    inputs = [x.detach().requires_grad_() for x in inputs]
    return torch.autograd.grad(forward(*inputs), inputs, dy)
