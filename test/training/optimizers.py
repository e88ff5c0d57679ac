# RUN: rm -rf %t && env INGOT_CACHE_BYTES=100000000 INGOT_CACHE_DIR=%t %compiling_python %s
# RUN: %compiling_python %examples/pytorch/train_transformer.py --steps 30 | FileCheck %s
# CHECK: overflow
# CHECK: The loss fell from
"""Optimizer steps become a few launches, and a new learning rate generates no code."""

import os
import re
from pathlib import Path

import ingot.torch
import torch
from torch_checks import assert_close, compiled, fallbacks, run_tests, start_afresh


def stepper(kind, wrap, shapes, clips=False, **options):
    torch.manual_seed(0)
    parameters = [torch.nn.Parameter(torch.randn(shape)) for shape in shapes]
    optimizer = kind(parameters, **options)

    @wrap
    def update():
        if clips:
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=options["foreach"])
        optimizer.step()

    def step(number):
        torch.manual_seed(number)
        for parameter in parameters:
            parameter.grad = torch.randn_like(parameter)
        update()
        return torch.cat([parameter.detach().flatten() for parameter in parameters])

    return optimizer, step


def test_optimizers_follow_eager_pytorch():
    kinds = {
        torch.optim.Adam: {"amsgrad": True, "weight_decay": 0.1},
        torch.optim.SGD: {"momentum": 0.9, "nesterov": True},
        torch.optim.RMSprop: {"centered": True},
        torch.optim.Adagrad: {},
    }
    for kind, options in kinds.items():
        start_afresh()
        ours, theirs = (
            stepper(kind, wrap, [(3, 5), (7,), ()], lr=0.01, foreach=True, **options)[1]
            for wrap in (compiled, lambda function: function)
        )
        for number in range(4):
            assert_close(ours(number), theirs(number), name=kind.__name__)
        assert ingot.torch.report() and not fallbacks(), fallbacks()


def test_a_clipped_step_is_a_few_launches():
    shapes = [(8 + i, 24) for i in range(10)] + [(24,)] * 10
    for foreach in True, False:
        start_afresh()
        ours, theirs = (
            stepper(torch.optim.AdamW, wrap, shapes, clips=True, foreach=foreach)[1]
            for wrap in (lambda function: compiled(function, explain=True), lambda x: x)
        )
        assert_close(ours(0), theirs(0))
        assert not fallbacks(), fallbacks()
        assert any("norm" in op for op in ingot.torch.report()[0].ops)
        texts = [text for graph in ingot.torch.report() for text in graph.explanations]
        launches = sum(int(re.search(r"(\d+) kernel", text)[1]) for text in texts)
        assert 0 < launches <= 6, launches


def test_a_new_learning_rate_generates_no_code():
    def artifacts():
        return {x for x in Path(os.environ["INGOT_CACHE_DIR"]).rglob("*") if x.is_file()}

    for rate in 0.1, torch.tensor(0.1):
        start_afresh()
        steps = []
        for wrap in compiled, lambda function: function:
            own = rate if isinstance(rate, float) else rate.clone()
            optimizer, step = stepper(
                torch.optim.AdamW, wrap, [(9, 4), (5,)], lr=own, foreach=isinstance(rate, float)
            )
            steps.append((torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.7), step))
        for number in range(6):
            assert_close(*(step(number) for _, step in steps))
            for scheduler, _ in steps:
                scheduler.step()
            if number == 0:
                generated = artifacts()
        assert generated and artifacts() == generated


run_tests(globals())
