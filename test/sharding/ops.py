# RUN: %mpirun -n 2 %python %s
# RUN: %mpirun -n 3 %python %s
# RUN: %mpirun -n 4 %python %s
"""The ops that MindSpore has sharding rules for, along every axis, at sizes that do not divide."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import awkward, normal, random
from ranks import RANKS, along, collectives, matches


def indices(limit, *shape):
    return random.integers(0, limit, shape, np.int32)


def each_axis(rank, *names, axes=None):
    return [{name: along(rank, axis) for name in names} for axis in axes or range(rank)]


def test_segments():
    def segments(x, ids):
        kinds = ops.UnsortedSegmentSum, ops.UnsortedSegmentMin, ops.UnsortedSegmentMax
        return [kind(x, ids, num_segments=6) for kind in kinds]

    by_ids = {"x": along(2, 0), "ids": ["r"]}
    x = np.round(awkward(13, 5))
    matches(segments, (x, indices(6, 13) - 1), by_ids, {"x": along(2, 1)})


def test_gather():
    def gather(x, i):
        return ops.Gather(x, i, axis=0), ops.Gather(x, i, axis=1)

    arguments = awkward(9, 7, dtype=np.float16), indices(7, 5, 3)
    scattered = {"x": along(2, 0), "return[0]": along(3, 0)}
    matches(gather, arguments, *each_axis(2, "x"), *each_axis(2, "i"), scattered)
    matches(gather, arguments, {"x": along(2, 0), "i": along(2, 0)})


def test_gathers_by_element_and_by_tuple():
    def by_element(x, i):
        return ops.GatherD(x, i, dim=1)

    arguments = normal(5, 6, 7), indices(6, 5, 4, 7)
    shardings = each_axis(3, "x", "i", "return", axes=(0, 2))
    matches(by_element, arguments, *shardings, {"x": along(3, 1)})
    assert [collectives(by_element, arguments, tensors) for tensors in shardings] == [[], []]
    if RANKS == 4:
        grid = {name: ["b", None, "a"] for name in ("x", "i")}
        matches(by_element, arguments, grid, mesh={"a": 2, "b": 2})
    arguments = normal(5, 6, 3), indices(5, 7, 5, 2)
    matches(lambda x, i: ops.GatherNd(x, i), arguments, *each_axis(3, "i", axes=(0, 1)))


def test_scatter_update():
    def update(x, i, rows):
        return ops.ScatterUpdate(x, i, rows)

    arguments = normal(6, 5, 7), indices(6, 8), normal(8, 5, 7)
    matches(update, arguments, *each_axis(3, "x", "rows", axes=(1, 2)), {"x": along(3, 0)})


def test_one_hot():
    def one_hot(i, on, off):
        return ops.OneHot(i, on, off, depth=7)

    values = np.float32(1), np.float32(-0.0)
    matches(one_hot, (indices(9, 5), *values), {"i": ["r"]}, {"return": along(2, 1)})
    matches(one_hot, (indices(7, 5, 3), *values), {"i": along(2, 0)})


def test_unique():
    matches(lambda x: ops.Unique(x)[:2], (indices(5, 11),), {}, {"x": ["r"]})


def test_top_k():
    def top(x):
        return ops.TopK(x, k=3)

    matches(top, (awkward(5, 7, 9),), *each_axis(3, "x"))
    rows = each_axis(3, "x", "return[0]", "return[1]")[0]
    assert collectives(top, (awkward(5, 7, 9),), rows) == []


def test_cross_entropy():
    def loss(x, t):
        return ops.SoftmaxCrossEntropyWithLogits(x, t)

    matches(loss, (normal(7, 9), abs(normal(7, 9))), *each_axis(2, "x", "t"), tolerance=1e-5)


def test_vectors_follow_the_channels():
    def layers(x, b, one):
        return ops.BiasAdd(x, b), ops.PReLU(x, b), ops.PReLU(x, one)

    shardings = each_axis(4, "x", "return[0]", "return[1]", "return[2]")
    shardings[1]["b"] = ["r"]
    arguments = normal(5, 7, 3, 5), normal(7), normal(1)
    matches(layers, arguments, *shardings)
    for tensors in shardings:
        assert collectives(layers, arguments, tensors) == []


def test_select_and_dropout():
    def masked(mask, x, y):
        return np.where(mask, x, y), ops.DropoutDoMask(x, mask), ops.TmpIdentity(y)

    arguments = awkward(5, 7, dtype=bool), awkward(5, 7), awkward(5, 7)
    matches(masked, arguments, *each_axis(2, "mask", "x", "y"))


def test_joining_and_parting():
    def rearrange(x, y):
        parts = np.split(x, 2, axis=1)
        sliced = ops.Slice(x, begin=(0, 1, 0), size=(5, 3, 7))
        return np.concatenate([x, y], 1), *parts, ops.Stack(x, y, axis=1), sliced

    matches(rearrange, (normal(5, 6, 7), normal(5, 6, 7)), *each_axis(3, "x", "y"))


def test_repeating():
    def repeat(x):
        return ops.Tile(x, multiples=(1, 5, 1)), np.broadcast_to(x, (3, 5, 4, 7))

    by_multiple = {"return[0]": along(3, 1)}
    matches(repeat, (normal(5, 1, 7),), *each_axis(3, "x"), by_multiple)
    matches(lambda x: ops.Tile(x, multiples=(5, 1)), (normal(3, 2),), {"return": along(2, 0)})


def test_resizing():
    def resize(x):
        return ops.ResizeBilinear(x, size=(7, 11)), ops.ResizeNearestNeighbor(x, size=(7, 11))

    matches(resize, (normal(5, 3, 5, 7),), *each_axis(4, "x"), tolerance=1e-6)


def test_random_numbers_do_not_depend_on_the_sharding():
    def uniform(seed):
        return ops.UniformReal(seed, shape=(5, 7, 3))

    matches(uniform, (np.int64(3),), *each_axis(3, "return"))
    assert collectives(uniform, (np.int64(3),), {"return": along(3, 1)}) == []

    def sample(true, seed):
        return ops.UniformCandidateSampler(true, seed, num_sampled=6, range_max=10)

    matches(sample, (indices(10, 5, 3), np.int64(3)), *each_axis(2, "true"))


def test_block_sparse_attention():
    def attend(q, k, v, local, other):
        return ops.DSDMatmul(*ops.MatmulDDS(q, k, local, other), v)

    arguments = *normal(3, 3, 5, 64, 4), normal(64, 64), normal(64, 16)
    matches(attend, arguments, *each_axis(4, "q", "k", "v", axes=(0, 1)), tolerance=1e-5)


def test_convolution_exchanges_halos():
    def convolve(x, w):
        return ops.Conv2D(x, w, pad_list=(1, 1, 2, 0), stride=(1, 1, 1, 2))

    arguments = normal(3, 5, 41, 47), normal(7, 5, 3, 3)
    shardings = each_axis(4, "x")
    matches(convolve, arguments, *shardings, {"w": along(4, 0)}, tolerance=1e-4)
    for tensors in shardings[2:]:
        assert collectives(convolve, arguments, tensors) == ["halo", "allgather"]


run_tests(globals())
