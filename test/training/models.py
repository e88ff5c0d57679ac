# RUN: %compiling_python %s %training --quick
"""Whole models: outputs, gradients and loss curves follow eager PyTorch's."""

import argparse
import copy
import dataclasses
import sys

import ingot.torch
import torch
from torch_checks import assert_close, compiled, fallbacks, start_afresh

parser = argparse.ArgumentParser()
parser.add_argument("benchmarks", help="the folder of subjects.py")
parser.add_argument("--quick", action="store_true", help="each form on one model, not on all")
parser.add_argument("--models", nargs="+", default=["bert", "gpt2", "llama", "resnet"])
options = parser.parse_args()
sys.path.append(options.benchmarks)
from subjects import MODELS, TINY, batch_for, trainer  # noqa: E402

HEAVY = ("aten.mm", "aten.addmm", "aten.bmm", "aten.convolution", "aten._scaled_dot_product")
OPTIMIZERS = {
    "AdamW": lambda parameters: torch.optim.AdamW(parameters, 1e-3, foreach=True),
    "SGD": lambda parameters: torch.optim.SGD(parameters, 0.02, momentum=0.9, weight_decay=1e-4),
}


def twins(name, dropout=0.0):
    start_afresh()
    model = MODELS[name](TINY, dropout).train()
    with torch.no_grad():  # Zeros and ones would hide a bias or a scale that is misplaced.
        for vector in (x for x in model.parameters() if x.ndim == 1):
            vector += 0.2 * torch.rand_like(vector)
    return copy.deepcopy(model), model


def assert_only_heavy_ops_are_left():
    assert ingot.torch.report()
    left = {op: reason for op, reason in fallbacks().items() if not op.startswith(HEAVY)}
    assert not left, left


def check_gradients(name, dynamic=False, autocast=False, channels_last=False, **settings):
    ours, theirs = twins(name)
    if channels_last:  # Not theirs: in that layout, oneDNN gets a shortcut's gradient wrong.
        ours.to(memory_format=torch.channels_last)
    forward = compiled(ours, dynamic, **settings)
    other = dataclasses.replace(TINY, sequences=5, length=13, images=9, side=36)
    tolerance = 0.1 if autocast else 1e-4
    for scale in [TINY, other] if dynamic else [TINY]:
        batch, before = batch_for(name, scale), len(ingot.torch.report())
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            actual, expected = forward(**batch), theirs(**batch)
        assert_close(actual.logits, expected.logits, tolerance / 5)
        actual.loss.backward()
        expected.loss.backward()
        assert scale is TINY or len(ingot.torch.report()) == before, "it compiled again"
        # A gradient that is zero but for rounding, as that of the keys' bias, has no scale.
        floor = 1e-3 * max(float(x.grad.abs().max()) for x in theirs.parameters())
        for (label, a), b in zip(ours.named_parameters(), theirs.parameters(), strict=True):
            assert_close(a.grad, b.grad, tolerance, floor, label)
        for (label, a), b in zip(ours.named_buffers(), theirs.buffers(), strict=True):
            assert_close(a, b, tolerance, name=label)
    assert_only_heavy_ops_are_left()


def check_curves(name, optimizers):
    ours, theirs = twins(name)
    first, batches = copy.deepcopy(theirs.state_dict()), [batch_for(name, TINY) for _ in range(5)]
    for optimizer in optimizers:
        curves = []
        for model, wrap in (ours, compiled), (theirs, lambda function: function):
            model.load_state_dict(first)
            step = trainer(model, OPTIMIZERS[optimizer](model.parameters()), wrap)
            curves.append(torch.stack([step(batch) for batch in batches * 10]))
        assert curves[1][-5:].mean() < 0.9 * curves[1][:5].mean(), "it does not learn"
        error = float((curves[0] - curves[1]).abs().max() / curves[1].max())
        print(f"{name}, 50 steps of {optimizer}: {error:.1e} of the first loss", flush=True)
        # A ReLU that rounding turns the other way sends two runs of a ResNet apart.
        assert error < (2e-2 if name == "resnet" else 1e-4)
    assert_only_heavy_ops_are_left()


def check_dropout(name):
    model, _ = twins(name, dropout=0.1)
    forward, batch = compiled(model), batch_for(name, TINY)

    def gradient(seed):
        torch.manual_seed(seed)
        return torch.autograd.grad(forward(**batch).loss, next(model.parameters()))[0]

    assert torch.equal(gradient(1), gradient(1)) and not torch.equal(gradient(1), gradient(2))
    assert_only_heavy_ops_are_left()


FORMS = [
    ("bert", {"dynamic": True}),
    ("gpt2", {"simulate_gpu": True}),
    ("llama", {"autocast": True}),
    ("resnet", {"channels_last": True, "dynamic": True}),
]
for position, name in enumerate(options.models):
    check_gradients(name)
    for owner, form in FORMS:
        if owner == name or not (options.quick or owner == "resnet"):
            check_gradients(name, **form)
    check_curves(name, [list(OPTIMIZERS)[position % 2]] if options.quick else OPTIMIZERS)
    if name == "bert" or (name == "gpt2" and not options.quick):
        check_dropout(name)
