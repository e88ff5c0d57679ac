# RUN: %compiling_python %s --most 1
"""Runs the samples of PyTorch's OpInfo database, forward and backward, against eager PyTorch.

An entry is taken if all that it calls going forward has a rule or a decomposition. With `--table`,
it writes the list of supported ops.
"""

import argparse
import itertools
import logging
import multiprocessing
import traceback
import warnings
from collections import Counter
from pathlib import Path

import ingot.torch
import torch
from ingot.torch._backend import compilers
from ingot.torch._decompositions import decompositions
from ingot.torch._rules import RULES
from ingot.torch._settings import Settings
from torch._functorch.aot_autograd import aot_function
from torch.testing._internal import common_methods_invocations as database
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode
from torch_checks import assert_close

LISTS = ["unary", "binary", "pointwise", "reduce", "other"]
# The masked ops have thousands of samples, and are made of the others.
ENTRIES = [entry for entry in database.op_db if not entry.name.startswith("masked.")]
ENTRIES += [x for y in LISTS for x in getattr(database, f"foreach_{y}_op_db")]
# By the type of the sample. Results that are integers must be equal.
TOLERANCES = {torch.float32: 2e-5, torch.bfloat16: 3e-2, torch.int64: 2e-5, torch.bool: 2e-5}
aten = torch.ops.aten
# These become ops with rules when they are traced.
REWRITTEN = {aten.native_batch_norm, aten._native_batch_norm_legit, aten.lift_fresh}


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.ops = set()

    def __torch_dispatch__(self, op, types, arguments=(), keywords=None):
        self.ops.add(op)
        return op(*arguments, **(keywords or {}))


def has_rule(op):
    packet = op.overloadpacket
    functional = getattr(aten, packet.__name__.removesuffix("_"), None)
    is_in_place = getattr(functional, op._overloadname, None) in RULES
    return op in RULES or op in decompositions() or packet in REWRITTEN or is_in_place


def as_function(entry, sample):
    leaves, tree = pytree.tree_flatten((sample.input, sample.args, sample.kwargs))
    places = [i for i, leaf in enumerate(leaves) if isinstance(leaf, torch.Tensor)]

    def function(*tensors):
        given = dict(zip(places, tensors, strict=True))
        first, rest, named = tree.unflatten([given.get(i, x) for i, x in enumerate(leaves)])
        if entry.name.startswith("_foreach"):
            named = {k: v for k, v in named.items() if k not in ("disable_fastpath", "zero_size")}
        results = pytree.tree_leaves(entry.op(first, *rest, **named) if entry.op else None)
        return [x for x in results if isinstance(x, torch.Tensor)]

    return function, [leaves[i] for i in places]


def evaluate(function, tensors):
    """Gives the results, the gradients, and the inputs afterwards."""
    inputs = [x.detach().clone().requires_grad_(x.requires_grad) for x in tensors]
    results = function(*inputs)
    leaves, roots = ([x for x in group if x.requires_grad] for group in (inputs, results))
    generator = torch.Generator().manual_seed(0)
    seeds = [torch.randn(x.shape, generator=generator).to(x.dtype) for x in roots]
    found = torch.autograd.grad(roots, leaves, seeds, materialize_grads=True) if roots else ()
    return [*results, *found, *inputs]


def check_sample(function, tensors, expected, tolerance, compares_values):
    """Gives None if PyTorch cannot trace it."""
    reached = []
    keywords = compilers(Settings(cache=False))

    def partition(*arguments, **named):
        reached.append(True)
        return keywords["partition_fn"](*arguments, **named)

    def inference(*arguments):
        reached.append(True)
        return keywords["inference_compiler"](*arguments)

    ours = keywords | {"partition_fn": partition, "inference_compiler": inference}
    ingot.torch.report(clear=True)
    try:
        actual = evaluate(aot_function(function, **ours), tensors)
    except Exception:
        if reached:
            raise
        return None
    for position, (a, b) in enumerate(zip(actual, expected, strict=True)):
        assert (a.shape, a.dtype) == (b.shape, b.dtype), (a.shape, a.dtype, b.shape, b.dtype)
        if not compares_values:
            continue
        try:
            assert_close(a, b, tolerance, 1.0)
        except AssertionError:  # It may be eager PyTorch that rounds too much.
            exact = evaluate(
                function, [x.double() if x.is_floating_point() else x for x in tensors]
            )
            assert_close(a, exact[position].to(a.dtype), tolerance, 1.0, f"tensor {position}")
    return ingot.torch.report()


def check_entry(job):
    index, most = job
    entry = ENTRIES[index]
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    passed, left, failures = Counter(), Counter(), []
    for dtype, tolerance in TOLERANCES.items():
        limit = most if dtype == torch.float32 else 3 if most is None else most // 2
        if not entry.supports_dtype(dtype, "cpu") or limit == 0:
            continue
        learns = entry.supports_autograd and dtype in entry.supported_backward_dtypes("cpu")
        torch.manual_seed(0)
        samples = list(entry.sample_inputs("cpu", dtype, requires_grad=learns))
        step = max(len(samples) // limit, 1) if limit else 1
        for sample in itertools.islice(reversed(samples), 0, limit and limit * step, step):
            function, tensors = as_function(entry, sample)
            try:
                expected = evaluate(function, tensors)
                with torch.no_grad(), Recorder() as recorder:
                    function(*(x.clone() for x in tensors))
            except Exception:
                continue  # Eager PyTorch refuses it.
            if not all(map(has_rule, recorder.ops)):
                continue
            is_arbitrary = "empty" in entry.name or any(
                torch.Tag.nondeterministic_seeded in op.tags and "attention" not in str(op)
                for op in recorder.ops
            )
            try:
                graphs = check_sample(function, tensors, expected, tolerance, not is_arbitrary)
            except Exception:
                trace = "".join(traceback.format_exc().splitlines(True)[-7:])
                failures.append(f"{entry.full_name}, {dtype}: {sample.summary()[:400]}\n{trace}")
                continue
            passed.update({op for graph in graphs or [] for op in graph.ops})
            left.update({x.op for graph in graphs or [] for x in graph.fallbacks})
            passed[None] += graphs is not None
    return passed, left, failures


def write_table(path, passed, left):
    packets = {}
    for op in RULES:
        packets.setdefault(op.overloadpacket.__name__, []).append(str(op))
    rows = [
        f"| `{name}` | {sum(passed[x] for x in ops)} | {sum(left[x] for x in ops) or ''} |"
        for name, ops in sorted(packets.items(), key=lambda item: item[0].lstrip("_"))
    ]
    decomposed = sorted({f"`{op.overloadpacket.__name__}`" for op in decompositions()})
    version = torch.__version__.partition("+")[0]
    path.write_text(f"""# PyTorch's ops

<!-- Generated by test/training/opinfo.py with --table. -->

The ATen ops that [the back end](pytorch.md) compiles. The counts are samples from the OpInfo
database of PyTorch {version}, forward and backward: all in float32, and three for each entry in
bfloat16, int64 and bool. All {passed[None]:,} that PyTorch can trace agree with eager PyTorch,
within 2e-5 of the largest element or of 1, and 3e-2 in bfloat16. Where eager PyTorch rounds more
than that, its float64 result decides. Random ops are compared by shape and type only.
An op without samples has a test of its own.

These are first rewritten in simpler ops, by PyTorch's own decompositions:
{", ".join(decomposed)}.

| Op | Samples compiled | Left to PyTorch |
|---|--:|--:|
{chr(10).join(rows)}
""")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of entries; all by default")
    parser.add_argument("--most", type=int, help="samples of each entry")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--table", type=Path)
    options = parser.parse_args()
    chosen = [i for i, x in enumerate(ENTRIES) if not options.names or x.name in options.names]
    passed, left, failed = Counter(), Counter(), 0
    with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
        jobs = [(index, options.most) for index in chosen]
        for own, theirs, failures in pool.imap_unordered(check_entry, jobs):
            passed, left, failed = passed + own, left + theirs, failed + len(failures)
            for failure in failures[:2]:
                print(f"FAILED (of {len(failures)}) {failure}", flush=True)
    print(f"{passed[None]} samples agree, and {failed} do not")
    print("No sample reaches:", *sorted(str(op) for op in RULES if not passed[str(op)]))
    assert passed[None] and not failed
    if options.table:
        write_table(options.table, passed, left)


if __name__ == "__main__":
    main()
