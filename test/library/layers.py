# RUN: %python %s
# RUN: %on_gpu %python %s
"""Resizing, block-sparse attention and random numbers, against their definitions in NumPy."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import agrees, assert_same, jit, normal, refuses
from scipy import ndimage, special, stats


def test_resize():
    def reference(x, how):
        axes = []
        for old, new in zip(x.shape[2:], how["size"], strict=True):
            steps = np.arange(new)
            if "align_corners" in how:
                axes.append(steps * (old - 1) / max(new - 1, 1))
            else:
                axes.append(
                    (steps + 0.5) * old / new - 0.5
                    if "half_pixel_centers" in how
                    else steps * old / new
                )
        grid = np.meshgrid(range(len(x)), range(x.shape[1]), *axes, indexing="ij")
        rounded = [np.floor(own + (0.5 if len(how) > 1 else 0)).astype(int) for own in grid]
        return ndimage.map_coordinates(x, grid, order=1, mode="nearest"), x[*rounded]

    for flags in {}, {"align_corners": True}, {"half_pixel_centers": True}:
        how = {"size": (7, 3), **flags}
        calls = (normal(2, 3, 4, 5), how), (normal(1, 1, 1, 9), how)
        agrees(
            lambda x, how: (ops.ResizeBilinear(x, **how), ops.ResizeNearestNeighbor(x, **how)),
            *calls,
            reference=reference,
            tolerance=1e-6,
        )


def test_block_sparse_attention():
    heads, length = 5, 128
    q, k, v = normal(3, 1, heads, length, 4)
    local_mask, global_mask = normal(length, 64), normal(length, length // 4)
    tokens = np.arange(length)
    expected = np.empty_like(v)
    for head, query in np.ndindex(heads, length):
        seen = np.r_[tokens[tokens // 64 == query // 64], tokens[tokens % 64 // 16 == 3 - head % 4]]
        scores = k[0, head, seen] @ q[0, head, query] + np.r_[local_mask[query], global_mask[query]]
        expected[0, head, query] = special.softmax(scores) @ v[0, head, seen]
    compiled = jit(
        lambda q, k, v, *masks: ops.DSDMatmul(*ops.MatmulDDS(q, k, *masks), v), dynamic=False
    )
    assert_same(compiled(q, k, v, local_mask, global_mask), expected, 1e-5)


def test_uniform_numbers():
    draw = jit(lambda seed: ops.UniformReal(seed, shape=(50, 80)))
    first, second = draw(np.int64(1)), draw(np.int64(2))
    assert_same(first, draw(np.int64(1)))
    assert first.min() >= 0 and first.max() < 1
    assert stats.kstest(first.ravel(), "uniform").pvalue > 0.01
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.05


def test_candidates():
    def sample(true, seed, count, **how):
        return ops.UniformCandidateSampler(true, seed, num_sampled=count, range_max=10, **how)

    true, seed = np.int32([[1, 4], [4, 7]]), np.int64(3)
    allowed = [0, 2, 3, 5, 6, 8, 9]
    samples, true_expected, expected = jit(sample)(true, seed, 2000)
    assert stats.chisquare(np.bincount(samples, minlength=10)).pvalue > 0.01
    assert_same(
        (true_expected, expected),
        (np.full((2, 2), 200, np.float32), np.full(2000, 200, np.float32)),
    )
    assert (
        sorted(jit(sample)(true, seed, 7, unique=True, remove_accidental_hits=True)[0]) == allowed
    )
    assert sorted(set(jit(sample)(true, seed, 200, remove_accidental_hits=True)[0])) == allowed
    refuses(
        lambda *a: sample(*a, 8, unique=True, remove_accidental_hits=True),
        true,
        seed,
        saying="too few classes",
    )


run_tests(globals())
