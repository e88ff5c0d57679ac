"""PyTorch's meaning of the composites that move, index or contract whole axes."""

from functools import partial

import torch
from cases import Case
from reduction_cases import LAYOUTS, layout_case
from torch.nn import functional as F


def shapes(t):
    x = t(4, 1, 6, 5)
    yield Case("Identity", [x], torch.clone)
    yield Case("OnesLike", [x], torch.ones_like)
    yield Case("ExpandDims", [x], lambda x: x.unsqueeze(1).unsqueeze(-1), {"axis": [1, -1]})
    yield Case("Squeeze", [t(1, 4, 1, 5)], torch.squeeze, {"axis": []})
    yield Case("Squeeze", [t(1, 4, 1, 5)], lambda x: x.squeeze(-2), {"axis": [-2]})
    yield Case("Squeeze", [t(1, 1)], torch.squeeze)
    window = {"begin": [1, 0, 2, 0], "size": [2, 1, 3, 5]}
    yield Case("Slice", [x], lambda x: x[1:3, :, 2:5], window)
    yield Case("Tile", [x], lambda x: x.tile(2, 1, 3, 2, 1), {"multiples": [2, 1, 3, 2, 1]})
    yield Case(
        "LayoutTransform",
        [t(2, 6, 3, 5)],
        lambda x: x.unflatten(1, (3, 2)).movedim(2, -1),
        {"src_format": "NCHW", "dst_format": "NCHW2c"},
    )


def indexing(t):
    x = t(4, 6, 5)
    indices = torch.randint(4, (3, 2))
    yield Case("Gather", [x, indices], lambda x, i: x[:, i], {"axis": 1})
    yield Case("GatherNd", [x, indices], lambda x, i: x[tuple(i.T)])
    yield Case("ArgMax", [x], lambda x: x.argmax(1), {"axis": 1}, types={0: torch.int32})
    yield Case(
        "OneHot",
        [indices, *t.scalars(2, -1)],
        lambda i, on, off: torch.where(F.one_hot(i, 4).bool(), on, off),
        {"depth": 4},
        types={0: t.dtype},
    )
    yield Case(
        "TensorScatterAdd",
        [x, indices, t(3, 5)],
        lambda x, i, updates: x.index_put(tuple(i.T), updates, accumulate=True),
    )
    yield Case(
        "UnsortedSegmentSum",
        [x, torch.tensor([2, 0, 2, 2])],
        lambda x, ids: x.new_zeros(3, 6, 5).index_add(0, ids, x),
        {"num_segments": 3},
    )
    yield Case("CumSum", [x], lambda x: x.cumsum(1), {"axis": 1})
    yield Case("CumProd", [x], lambda x: x.cumprod(-1), {"axis": -1})


def products(t):
    yield Case("MatMul", [t(7, 19), t(19, 5)], torch.mm)
    both = {"transpose_a": True, "transpose_b": True, "dst_type": str(t.working)[len("torch.") :]}
    yield Case("MatMul", [t(19, 7), t(5, 19)], lambda a, b: a.T @ b.T, both, types={0: t.working})
    yield Case("BatchMatMul", [t(3, 7, 19), t(3, 19, 5)], torch.bmm)
    inputs = [t(2, 3, 7, 19), t(3, 5, 19)]
    yield Case("BatchMatMul", inputs, lambda a, b: a @ b.mT, {"transpose_b": True})


def convolutions(t):
    x = t(2, 6, 9, 10)

    def conv(x, w, padding, stride=1, dilation=1, groups=1):
        top, bottom, left, right = padding
        return F.conv2d(F.pad(x, (left, right, top, bottom)), w, None, stride, 0, dilation, groups)

    for layout in LAYOUTS:
        yield layout_case(
            layout,
            "Conv2D",
            [x, t(4, 3, 3, 2)],
            partial(conv, padding=[1, 0, 2, 1], stride=(2, 1), dilation=(1, 3), groups=2),
            {
                "kernel_size": [3, 2],
                "stride": [1, 1, 2, 1],
                "dilation": [1, 1, 1, 3],
                "pad_mode": "pad",
                "pad_list": [1, 0, 2, 1],
                "group": 2,
            },
        )
    for layout in LAYOUTS[1:3]:
        case = partial(layout_case, layout, "Conv2D")
        yield case([x, t(5, 6, 1, 1)], F.conv2d)
        same = {"pad_mode": "same", "stride": [1, 1, 2, 2]}
        yield case([x, t(5, 6, 3, 3)], partial(conv, padding=[1, 1, 0, 1], stride=2), same)
        depthwise = {"pad_mode": "pad", "pad": 1, "groups": 6}
        yield case([x, t(6, 1, 3, 3)], partial(F.conv2d, padding=1, groups=6), depthwise)

    sliding = {"strides": [2, 1], "dilations": [1, 3], "pads": [1, 2, 0, 1], "group": 2}
    reference = partial(conv, padding=[1, 0, 2, 1], stride=(2, 1), dilation=(1, 3), groups=2)
    yield Case("Conv", [x, t(4, 3, 3, 2)], reference, sliding)
    yield Case("Conv", [t(2, 6, 9), t(4, 6, 3)], F.conv1d)

    window = {"kernel_size": [3, 2], "strides": [2, 2], "pad": [1, 0, 1, 0]}
    for kind, pool in ("max", F.max_pool2d), ("avg", F.avg_pool2d):
        reference = partial(pool, kernel_size=(3, 2), stride=2, padding=(1, 0))
        yield Case("Pool2D", [x], reference, {"pool_type": kind, **window})


FAMILIES = [shapes, indexing, products, convolutions]
