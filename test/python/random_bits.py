"""`Threefry` gives the published answers, and agrees with NumPy's arithmetic in every lane."""

# RUN: %python %s

import ingot
import numpy as np

# From the known-answer tests of Random123: a counter, a key and their bits, the high word first.
PUBLISHED = [
    (0, 0, 0x99BA4EFE_6B200159),
    (2**64 - 1, 2**64 - 1, 0xBB002BE7_1CB996FC),
    (0x85A308D3_243F6A88, 0x03707344_13198A2E, 0x483DF7A0_C4923A9C),
]


def reference(counters, keys):
    (x, y), (k0, k1) = (pairs.view(np.uint32).reshape(-1, 2).T for pairs in (counters, keys))
    schedule = [k0, k1, k0 ^ k1 ^ 0x1BD11BDA]
    x, y = x + k0, y + k1
    for step, bits in enumerate(([13, 15, 26, 6, 17, 29, 16, 24] * 3)[:20], 1):
        x = x + y
        y = (y << bits | y >> 32 - bits) ^ x
        if step % 4 == 0:
            x, y = x + schedule[step // 4 % 3], y + schedule[(step // 4 + 1) % 3] + step // 4
    return np.stack([x, y], 1).view(np.uint64).ravel()


counters, keys, published = np.array(PUBLISHED, np.uint64).T.copy()
many = np.random.default_rng(0).integers(2**64, size=(2, 1001), dtype=np.uint64)
for options in {}, {"cpu": "x86-64-v3"}, {"target": "cuda-sim"}:
    threefry = ingot.jit(lambda counter, key: ingot.ops.Threefry(counter, key), **options)
    np.testing.assert_array_equal(threefry(counters, keys), published)
    np.testing.assert_array_equal(threefry(*many), reference(*many))
