# RUN: %python %s
# RUN: %on_gpu %python %s
"""Attention in each spelling, its look-alikes, and the key-value cache."""

import numpy as np
from graph_builder import run_tests
from onnx_models import TARGET, assert_close, compiled, model_of, normal, skeletons

HEADS, WIDTH = 4, 20
NUMBERS = {"zero": 0, "hidden": -np.inf, "scale": WIDTH**-0.5, "root": WIDTH**-0.25}
NUMBERS = {name: np.float32(value) for name, value in NUMBERS.items()} | {"last": np.array([-1])}
SHAPES = {"q": ["b", HEADS, "m", WIDTH], "mask": ["b", 1, "m", "t"]}
SHAPES |= dict.fromkeys("kv", ("b", HEADS, "t", WIDTH))
TURN = "kt = Transpose<perm=[0, 1, 3, 2]>(k) bias = Where(mask, zero, hidden) "
SCORES = TURN + "r = MatMul(q, kt) u = Mul(scale, r) s = Add(bias, u) "
SPELLINGS = {
    "eager": SCORES + "p = Softmax(s) y = MatMul(p, v)",
    "guarded": TURN
    + """a = Mul(q, root) c = Mul(kt, root) r = MatMul(a, c) s = Add(r, bias) p = Softmax(s)
         n = IsNaN(p) z = Where(n, zero, p) y = MatMul(z, v)""",
    "written out": SCORES
    + """most = ReduceMax(s, last) d = Sub(s, most) e = Exp(d) sum = ReduceSum(e, last)
         p = Div(e, sum) f = Cast<to=1>(p) y = MatMul(f, v)""",
    "one op": "y = Attention(q, k, v, mask)",
}


def inputs_of(batch, queries, keys):
    k, v = normal(2, batch, HEADS, keys, WIDTH)
    mask = normal(batch, 1, queries, keys) > -1
    mask[..., :1] = True
    return {"q": normal(batch, HEADS, queries, WIDTH), "k": k, "v": v, "mask": mask}


def shares(q, k, mask, axis=-1, **_):
    scores = np.where(mask, q.astype(float) @ k.swapaxes(2, 3) * WIDTH**-0.5, -np.inf)
    terms = np.exp(scores - scores.max(axis, keepdims=True, initial=-np.inf))
    return terms / terms.sum(axis, keepdims=True)


def attention_model(body, outputs=("y",)):
    return model_of(body, inputs_of(1, 1, 1), outputs, opset=23, weights=NUMBERS, shapes=SHAPES)


def test_spellings():
    for name, body in SPELLINGS.items():
        assert skeletons(attention_model(body), target="cpu") == ["attention"], name
        model = compiled(attention_model(body))
        for sizes in (1, 1, 1), (2, 3, 17), (1, 55, 70), (1, 2, 1100), (1, 0, 4), (1, 3, 0):
            x = inputs_of(*sizes)
            assert_close(model(**x)[0], shares(**x) @ x["v"], (name, sizes))


def test_rows_that_are_hidden_or_nan():
    x = inputs_of(1, 5, 19)
    x["mask"][:, :, 2] = False
    x["q"][0, 1, 3, 0] = np.nan
    for name, guard in ("eager", np.asarray), ("guarded", np.nan_to_num):
        (y,) = compiled(attention_model(SPELLINGS[name]))(**x)
        assert_close(y, guard(shares(**x)) @ x["v"], name)


def test_look_alikes():
    x = inputs_of(2, 9, 9)
    (y,) = compiled(attention_model(SCORES + "p = Softmax<axis=2>(s) y = MatMul(p, v)"))(**x)
    assert_close(y, shares(**x, axis=2) @ x["v"])
    y, p, r = compiled(attention_model(SPELLINGS["eager"], ["y", "p", "r"]))(**x)
    assert_close(p, shares(**x))
    assert_close(y, shares(**x) @ x["v"])
    y, r = compiled(attention_model(SPELLINGS["eager"], ["y", "r"]))(**x)
    assert_close(r, x["q"].astype(float) @ x["k"].swapaxes(2, 3))
    assert_close(y, shares(**x) @ x["v"])


def decoder(**options):
    """Causal, with two heads of keys and values for four of queries."""
    new, old = ("b", 2, "m", WIDTH), ("b", 2, "past", WIDTH)
    shapes = {"q": SHAPES["q"], "k": new, "v": new, "pk": old, "pv": old}
    body = 'y, ak, av = Attention<is_causal=1>(q, k, v, "", pk, pv)'
    inputs = dict.fromkeys(shapes, normal(1))
    return compiled(model_of(body, inputs, ["y", "ak", "av"], opset=23, shapes=shapes), **options)


def test_cache_grows():
    general, length = decoder(), 40
    for batch, model in (1, general), (3, general), (1, decoder(dims={"b": 1})):
        q, (k, v) = normal(batch, HEADS, length, WIDTH), normal(2, batch, 2, length, WIDTH)
        expected = shares(q, k.repeat(2, 1), np.tri(length, dtype=bool)) @ v.repeat(2, 1)
        # With equal room the caches grow in place; otherwise they are not one buffer.
        rooms = np.full((2, batch, 2, 64, WIDTH), np.nan, np.float32)
        copies = rooms[:, :, :, :0].copy()
        for past, total in (0, 30), (30, 31), (31, 32), (32, 40):
            step = [x[:, :, past:total] for x in (q, k, v)]
            y, *copies = model(*step, *copies)
            assert_close(y, expected[:, :, past:total], (batch, past))
            np.testing.assert_array_equal(copies, [k[:, :, :total], v[:, :, :total]])
            if TARGET == "cpu":
                grown = [None, *rooms[:, :, :, :total]]
                assert (model.run([*step, *rooms[:, :, :, :past]], grown)[0] == y).all()
                np.testing.assert_array_equal(rooms[:, :, :, :total], copies)
                assert np.isnan(rooms[:, :, :, total:]).all()


def test_cache_that_overlaps_otherwise_is_refused():
    rooms = np.zeros((2, 1, 2, 64, WIDTH), np.float32)
    step = [normal(1, heads, 1, WIDTH) for heads in (HEADS, 2, 2)]
    try:
        decoder().run([*step, *rooms[:, :, :, :5]], [None, *rooms[:, :, :, 1:7]])
    except ValueError as error:
        assert "overlap" in str(error) and not rooms.any(), error
    else:
        raise AssertionError("the call was accepted")


run_tests(globals())
