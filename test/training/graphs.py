# RUN: %compiling_python %s
"""Mutation, views, strides and symbolic sizes, and the ops that are left to PyTorch."""

import math
import os
import threading

import ingot.torch
import torch
import torch.nn.functional as F
from torch_checks import assert_close, compiled, fallbacks, run_tests, start_afresh


def agree(function, make_inputs, **options):
    """Compares results, their strides, and the inputs afterwards."""
    ours = compiled(function, **options)
    runs = []
    for call in ours, function:
        torch.manual_seed(1)
        inputs = make_inputs()
        results = call(*inputs)
        runs.append([*results, *(x for x in inputs if isinstance(x, torch.Tensor))])
    for actual, expected in zip(*runs, strict=True):
        assert_close(actual, expected)
        assert actual.stride() == expected.stride(), (actual.stride(), expected.stride())
    return ours


def test_strided_inputs():
    def inputs():
        whole = torch.randn(6, 10, 14)
        return (
            whole.permute(2, 0, 1)[:7],
            torch.randn(14, 6, 20)[::2, :, 3:13],
            torch.randn(10).expand(7, 6, 10),
        )

    agree(lambda a, b, c: (a.exp(), a * b + c, b.sum(1), c * 2), inputs)
    assert not fallbacks()


def test_results_that_are_views_share_memory():
    x = torch.randn(4, 6)
    turned, doubled, row = compiled(lambda x: (x.t(), (y := x * 2), y[1]))(x)
    assert turned.data_ptr() == x.data_ptr() and turned.stride() == (1, 6)
    row.zero_()
    assert_close(doubled, x * torch.tensor([[2.0], [0], [2], [2]]))


def test_mutation():
    def swap(a, b, c):
        old = a.clone()
        a.copy_(b.t())
        b.add_(old.t())
        c[1:, ::2].mul_(3)
        return old + 1, a.sum()

    agree(swap, lambda: (torch.randn(5, 5), torch.randn(5, 5).t(), torch.randn(4, 7)))
    assert not fallbacks()


def test_mutation_of_a_tensor_with_gaps():
    whole = torch.ones(4, 6)
    compiled(lambda x: x.add_(1))(whole[:, ::2])
    assert whole.tolist() == [[2, 1] * 3] * 4


def test_mutation_of_overlapping_inputs():
    def shift(a, b):
        a.add_(1)
        return (a * b,)

    agree(shift, lambda: ((whole := torch.randn(9))[:6], whole[3:]))


def test_mutation_beside_a_view_that_ingot_lacks():
    def fold(x):
        total = x.unfold(0, 3, 2).sum(1)
        x.mul_(2)
        return (total,)

    agree(fold, lambda: (torch.randn(9),))
    assert fallbacks()["aten.unfold.default"] == "Ingot lacks it"


def test_autograd_sees_a_mutation():
    x = torch.randn(3, requires_grad=True)
    weight = torch.randn(3)
    loss = (x * weight).sum()
    compiled(lambda w: w.mul_(2))(weight)
    try:
        loss.backward()
    except RuntimeError as error:
        assert "modified by an inplace operation" in str(error)
    else:
        raise AssertionError("a stale tensor was used")


def test_sizes_change_without_compiling():
    def mix(x, shift):
        rows, columns = x.shape
        halves = x[:, : columns // 2].flatten() * rows + shift
        return torch.cat([halves, x[-1], torch.arange(columns % 3 + 2)]), x.mean(0) / columns**0.5

    ours = compiled(mix, dynamic=True)
    for shape, shift in ((5, 8), 3), ((6, 13), -4), ((40, 4), 7):
        x = torch.randn(shape)
        for actual, expected in zip(ours(x, shift), mix(x, shift), strict=True):
            assert_close(actual, expected)
    assert len(ingot.torch.report()) == 1 and not fallbacks(), fallbacks()


def test_formulas_of_sizes_in_floats():
    def resize(x):
        n = x.shape[-1]
        wider = F.interpolate(x, scale_factor=1.5)
        return (
            wider,
            x * (1 / n),
            x[..., : int(n * 0.6)] + math.ceil(n / 3),
            torch.arange(0, n, 0.5),
        )

    ours = compiled(resize, dynamic=True)
    for width in 7, 12:
        x = torch.randn(2, 3, width)
        for actual, expected in zip(ours(x), resize(x), strict=True):
            assert_close(actual, expected)


def test_a_scatter_keeps_the_storage_that_is_addressed():
    def overwrite(x):
        x[0] = -1
        return (x.as_strided((3,), (1,), 4) * 2,)

    def scatter(x):
        return ((x * 2)[4:].slice_scatter(x[:2], 0, 0, 2).as_strided((3,), (1,), 4) + 1,)

    for function in overwrite, scatter:
        agree(function, lambda: (torch.arange(12.0)[4:],))


def test_a_scatter_into_an_expanded_gradient():
    x = torch.randn(3, 4, requires_grad=True)
    compiled(lambda x: x.select_scatter(torch.ones(4), 0, 1).sum())(x).backward()
    assert x.grad.tolist() == [[1] * 4, [0] * 4, [1] * 4]


def test_a_complex_number():
    x = torch.randn(5, requires_grad=True)
    compiled(lambda x: torch.exp(1j * x).real.sum())(x).backward()
    assert_close(x.grad, -x.sin())


def test_a_remainder_of_16_bit_floats():
    agree(lambda x: (x % 0.3, x.fmod(0.3)), lambda: (torch.randn(999).bfloat16() * 9,))


def test_overloads_that_no_sample_of_opinfo_reaches():
    aten = torch.ops.aten

    def each(x, y, index):
        mask, number = x > 0, y[0]
        return (
            *aten._foreach_add.Tensor([x], number, alpha=3),
            *aten._foreach_addcdiv.Scalar([x], [y], [x], 0.3),
            *aten._foreach_addcdiv.ScalarList([x, y], [y, y], [x, x], [0.3, 2]),
            *aten._foreach_pow.ScalarAndTensor(0.9, [x]),
            aten._unsafe_index.Tensor(x, [index]),
            aten._unsafe_index_put(x, [index], number, True),
            aten.bitwise_and.Scalar(mask, True),
            aten.bitwise_or.Scalar(mask, False),
            aten.bitwise_xor.Scalar(mask, True),
            aten.clamp_max.default(x, 0.2),
            aten.div.Scalar_mode(x, 0.3, rounding_mode="floor"),
            aten.fill.Tensor(x, number),
            aten.fmod.Scalar(x, 0.3),
            torch.ops.prims.convert_element_type(x, torch.float16),
        )

    agree(each, lambda: (torch.randn(7), torch.randn(7), torch.tensor([1, -2, 1])))
    assert not fallbacks(), fallbacks()


def test_a_long_chain_of_views():
    def shrink(x):
        for _ in range(600):
            x = x[1:]
        return (x.sort()[0],)

    agree(shrink, lambda: (torch.randn(610),))


def test_sizes_that_depend_on_data():
    def select(x):
        kept = x[x > 0].exp()
        return kept.sum() + x.argmax().item(), kept * 2

    flags = {"capture_dynamic_output_shape_ops": True, "capture_scalar_outputs": True}
    with torch._dynamo.config.patch(flags):
        ours = agree(select, lambda: (torch.randn(30),), fullgraph=True)
        assert ours(-torch.ones(30))[1].shape == (0,)
    assert "aten.exp.default" in ingot.torch.report()[0].ops


def test_ops_that_pytorch_runs_are_reported():
    def mixed(x, z):
        return (x.exp().sort()[0] + 1).sort()[0] * 2, (z * z).abs() + 1

    agree(mixed, lambda: (torch.randn(8), torch.randn(3, dtype=torch.complex64)))
    (graph,) = ingot.torch.report()
    assert ingot.torch.Fallback("aten.sort.default", "Ingot lacks it", 2) in graph.fallbacks
    assert "PyTorch runs 1 aten.mul.Tensor: it has complex64" in str(graph)


def test_errors_of_eager_pytorch_stay_errors():
    x, outside = torch.randn(4, 5), torch.tensor([[0, 5]])
    calls = [
        (lambda: x.gather(1, outside), IndexError),
        (lambda: x[outside, outside], IndexError),
        (lambda: F.embedding(-outside, x), IndexError),
        (lambda: F.cross_entropy(x[:2], outside[0]), IndexError),
        (lambda: outside // outside, RuntimeError),
    ]
    for call, kind in calls:
        try:
            compiled(call)()
        except kind as error:
            assert not isinstance(error, torch._dynamo.exc.TorchDynamoException), error
        else:
            raise AssertionError("it gave a result")


def test_an_unknown_option_is_named():
    try:
        compiled(torch.exp, fuse="all")(torch.ones(1))
    except Exception as error:
        assert "no option 'fuse'; it has cache, fusion" in str(error)
    else:
        raise AssertionError("it was ignored")


def test_convolutions_keep_the_layout_of_their_results():
    def convolve(x, w):
        y = F.max_pool2d(F.conv2d(x, w, padding=1).relu(), 3, 2, 1)
        wider = y.long() // torch.ones(2, 1, 1, 1, 1, dtype=torch.long)
        return y, wider.view(-1), y.view(2, -1) + 1, torch.cat([y, y], 1).mean((2, 3), keepdim=True)

    agree(convolve, lambda: (torch.randn(2, 3, 9, 8), torch.randn(5, 3, 3, 3)))


def test_gradients_of_convolutions():
    for rank, size, step, head, dilation in (
        (1, 4, 3, 5, 1),
        (2, 3, 2, 1, 1),
        (2, 1, 2, 0, 1),
        (2, 3, 1, 1, 2),
        (3, 2, 2, 1, 1),
    ):
        start_afresh()
        convolve = getattr(torch.nn, f"Conv{rank}d")(3, 5, size, step, head, dilation)
        ours = compiled(convolve, dynamic=True)
        for shape in (8, 3, 11, 9, 7), (9, 3, 12, 10, 6):
            x = torch.randn(shape[: 2 + rank], requires_grad=True)
            runs = []
            for call in ours, convolve:
                y = call(x)
                runs.append(
                    [y, *torch.autograd.grad(y.square().sum(), (x, *convolve.parameters()))]
                )
            for actual, expected in zip(*runs, strict=True):
                assert_close(actual, expected)
        assert not fallbacks(), fallbacks()


def test_filter_gradients_that_onednn_gets_wrong_with_channels_last():
    def gradient(convolve, x, w):
        return torch.autograd.grad(convolve(x, w).sin().sum(), w)[0]

    def plain(x, w):
        return F.conv2d(x.sin(), w, stride=2)

    def transposed(x, w):
        y = F.conv2d(x, torch.ones_like(w) / 6)
        return F.conv_transpose2d(y, w, stride=2, output_padding=1)

    threads = torch.get_num_threads()
    torch.set_num_threads(4)
    for convolve, layout in (
        (transposed, torch.contiguous_format),
        (plain, torch.contiguous_format),
        (plain, torch.channels_last),
    ):
        start_afresh()
        ours = compiled(convolve)
        for _ in range(10):
            x = torch.randn(8, 6, 10, 10).contiguous(memory_format=layout)
            w = torch.randn(6, 6, 1, 1, requires_grad=True)
            assert_close(gradient(ours, x, w), gradient(convolve, x.double(), w.double()).float())
        assert convolve is transposed or not fallbacks(), fallbacks()
    torch.set_num_threads(threads)


def test_rows_of_attention_that_are_all_masked():
    def attend(q, mask):
        y = F.scaled_dot_product_attention(q, q * 2, q + 1, mask)
        return (y,)

    mask = torch.rand(2, 1, 9, 9) < 0.7
    mask[0, 0, 4] = False
    q = torch.randn(2, 3, 9, 8, requires_grad=True)
    with torch.no_grad():
        agree(attend, lambda: (q, mask), explain=True)
    assert "attention" in str(ingot.torch.report()[0])
    ours, theirs = (
        torch.autograd.grad(call(q, mask)[0].square().sum(), q)[0]
        for call in (compiled(attend), attend)
    )
    assert_close(ours, theirs)
    assert not fallbacks()


def test_it_runs_on_the_threads_of_pytorch():
    def names():
        return {open(f"/proc/self/task/{x}/comm").read() for x in os.listdir("/proc/self/task")}

    x = torch.randn(1 << 22)
    ours = compiled(lambda x: x.sin().sum())
    results = []
    for count in 1, 3, 2:
        torch.set_num_threads(count)
        results.append(ours(x))
    caller = threading.Thread(target=lambda: results.append(ours(x)))
    caller.start()
    caller.join()
    assert len(results) == 4 and len({float(result) for result in results}) == 1
    assert "ingot-worker\n" not in names()


run_tests(globals())
