"""Compares what `torch.compile(backend="ingot")` computes with eager PyTorch."""

import sys

import ingot.torch
import torch


def run_tests(scope):
    """The arguments choose some by a part of their names."""
    tests = {name: test for name, test in scope.items() if name.startswith("test_")}
    chosen = [test for name, test in tests.items() if any(x in name for x in sys.argv[1:] or [""])]
    assert chosen
    for test in chosen:
        start_afresh()
        test()


def start_afresh():
    torch.compiler.reset()
    ingot.torch.report(clear=True)
    torch.manual_seed(0)


def compiled(function, dynamic=None, fullgraph=False, **options):
    return torch.compile(
        function, backend="ingot", dynamic=dynamic, fullgraph=fullgraph, options=options
    )


def fallbacks():
    """The reason for each op that PyTorch runs, in the graphs so far."""
    return {x.op: x.reason for graph in ingot.torch.report() for x in graph.fallbacks}


def assert_close(actual, expected, tolerance=1e-5, floor=0.0, name=""):
    """Within a share of the largest finite element, or of `floor` if that is greater."""
    finite = expected.detach().nan_to_num(0, 0, 0).abs() if expected.is_floating_point() else None
    scale = max(float(finite.max()), floor) if finite is not None and finite.numel() else 0
    torch.testing.assert_close(
        actual, expected, rtol=0, atol=tolerance * scale, equal_nan=True, msg=f"{name}: {{}}".format
    )
