# RUN: %compiling_python %s
"""Random tensors have the right distribution, and follow `torch.manual_seed`."""

import torch
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint
from torch_checks import assert_close, compiled, fallbacks, run_tests

COUNT = 1 << 18
# Six standard deviations of a mean of so many values, each of variance 1 or less.
MARGIN = 6 / COUNT**0.5


def test_dropout():
    drop = compiled(lambda x: (F.dropout(x, 0.3), F.dropout(x, 0.3)))
    x = torch.ones(COUNT, requires_grad=True)
    first, second = drop(x)
    assert_close(first.unique(), torch.tensor([0, 1 / 0.7]))
    assert_close(torch.autograd.grad(first.sum(), x)[0], first)
    a, b, later = ((y == 0).float() for y in (first, second, drop(x)[0]))
    assert abs(a.mean() - 0.3) < MARGIN
    for other in b, later, a.roll(1), a.roll(16):
        assert abs((a * other).mean() - 0.09) < MARGIN
    assert not fallbacks()


def test_the_seed_decides():
    draw = compiled(lambda x: F.dropout(x) + torch.rand_like(x))

    def drawn(seed, threads):
        torch.set_num_threads(threads)
        torch.manual_seed(seed)
        return draw(torch.ones(COUNT))

    assert torch.equal(drawn(5, 1), drawn(5, 2)) and not torch.equal(drawn(5, 2), drawn(6, 2))


def test_distributions():
    def draw(x):
        halves = torch.rand(COUNT, dtype=torch.bfloat16)
        whole = torch.randint(-2, 5, (COUNT,))
        return torch.rand_like(x), halves, torch.randn_like(x), whole, x.clone().bernoulli_(0.2)

    for dtype in torch.float32, torch.float64:
        uniform, halves, normal, whole, coins = compiled(draw)(torch.empty(COUNT, dtype=dtype))
        quantiles = torch.arange(COUNT) / COUNT
        for spread in uniform, torch.special.ndtr(normal):
            assert (spread.sort()[0] - quantiles).abs().max() < MARGIN
        assert uniform.min() >= 0 and uniform.max() < 1 and halves.max() == 255 / 256
        assert ((whole + 2).bincount() / COUNT - 1 / 7).abs().max() < MARGIN
        assert abs(coins.mean() - 0.2) < MARGIN
    assert not fallbacks()


def test_a_checkpoint_draws_the_same_mask_again():
    x = torch.ones(999, requires_grad=True)

    def block(x):
        return F.dropout(x * x)

    inside = compiled(lambda x: checkpoint(block, x, use_reentrant=False))
    for y in inside(x), checkpoint(compiled(block), x, use_reentrant=False):
        assert_close(torch.autograd.grad(y.sum(), x)[0], 2 * y)


run_tests(globals())
