# RUN: %python %s
# RUN: %on_gpu %python %s
"""The faults that users of other compilers meet: each alone, on weights, and in a fused kernel."""

import re
import time

import numpy as np
from expectations import raises
from graph_builder import run_tests
from onnx_models import TARGET, compiled, model_of, normal, skeletons

NAN, INF = np.nan, np.inf
INT_MIN = -(2**31)


def f32(*values):
    return np.array(values, np.float32)


def i32(*values):
    return np.array(values, np.int32)


def i64(*values):
    return np.array(values, np.int64)


def compare(results, expected, label):
    for actual, wanted in zip(results, expected.values(), strict=True):
        assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape), (label, actual)
        if wanted.dtype.kind == "f":
            np.testing.assert_allclose(actual, wanted, 1e-4, 1e-30, err_msg=label)
        else:
            np.testing.assert_array_equal(actual, wanted, label)


def between_selections(body, inputs, expected):
    """Puts an op that changes nothing, which only a call can tell, on each side of the body."""
    inner = re.sub(rf"\b({'|'.join([*inputs, *expected])})\b", r"\1_inner", body)
    before = [f"{x}_inner = Where(keep, {x}, {x}_other)" for x in inputs]
    after = [f"{y} = Where(keep, {y}_inner, {y}_other)" for y in expected]
    others = {f"{name}_other": np.ones((), x.dtype) for name, x in (inputs | expected).items()}
    return " ".join([*before, inner, *after]), inputs | others | {"keep": np.array(True)}


def holds(body, expected, *, constants=None, opset=20, shapes=None, **inputs):
    expected = expected if isinstance(expected, dict) else {"y": expected}
    constants = constants or {}

    def check(text, given, weights):
        model = model_of(text, given, expected, opset=opset, weights=weights, shapes=shapes)
        compare(compiled(model)(**given), expected, text)
        return model

    alone = check(body, inputs, constants)
    check(body, {}, inputs | constants)
    fused = check(*between_selections(body, inputs, expected), constants)
    if TARGET == "cpu" and len(expected) == 1 and expected["y"].size > 0:
        # A left factor that each group of columns would compute again is stored first.
        assert len(skeletons(fused)) <= len(skeletons(alone)) + ("MatMul" in body), body


def holds_everywhere(body, expected, constants=None, **inputs):
    """For ops on single elements: also in whole vectors and in a ragged last one."""
    holds(body, expected, constants=constants, **inputs)
    longer = {name: np.tile(x, 67) for name, x in inputs.items()}
    shapes = dict.fromkeys(inputs, ("n",))
    holds(body, np.tile(expected, 67), constants=constants, shapes=shapes, **longer)


def test_nan_in_comparisons():
    for op in "Max", "Min":
        holds_everywhere(f"y = {op}(a, b)", f32(NAN, NAN), a=f32(NAN, 1), b=f32(2, NAN))
    holds_everywhere("y = Relu(x)", f32(NAN, 0), x=f32(NAN, -1))
    bounds = {"low": np.float32(0), "high": np.float32(6)}
    holds_everywhere("y = Clip(x, low, high)", f32(NAN, 6), bounds, x=f32(NAN, 7))
    for x in f32(1, NAN, 3), f32(*range(70), NAN), f32(NAN, *range(70)):
        holds("y = ReduceMax(x)", f32(NAN), x=x)


def test_ties_and_nan_in_argmax():
    holds("y = ArgMax(x)", i64(1), x=f32(2, 7, 7))
    holds("y = ArgMax<select_last_index=1>(x)", i64(2), x=f32(2, 7, 7))
    holds("y = ArgMax(x)", i64(1), x=f32(1, NAN, 3))
    holds("y = ArgMin(x)", i64(40), x=f32(*range(40), NAN, -1, NAN))


def test_no_position_in_nothing():
    x, nothing, shapes = normal(2, 3), normal(2, 0), {"x": [2, "length"]}
    for op, extreme in ("ArgMax", "maximum"), ("ArgMin", "minimum"):
        model = compiled(model_of(f"y = {op}<axis=1>(x)", {"x": x}, shapes=shapes))
        with raises(ValueError, f"axis 1 of float32[2, length] has no {extreme}"):
            model(x=nothing)
        compare(model(x=x[:, :1]), {"y": i64([0], [0])}, op)
    for some in shapes, None:
        model = compiled(model_of("y = Hardmax(x)", {"x": nothing}, shapes=some))
        compare(model(x=nothing), {"y": nothing}, "Hardmax")


def test_select_is_no_product():
    body = "r = Sqrt(a) y = Where(c, r, b)"
    holds_everywhere(body, f32(2), c=np.array([False]), a=f32(-1), b=f32(2))


def test_spare_lanes():
    holds("y = ReduceMax(x)", f32(-2), x=np.full(17, -2, np.float32))
    holds("e = Exp(x) y = ReduceSum(e)", f32(17), x=np.zeros(17, np.float32))
    x, room = np.zeros((3, 17), np.float32), np.full(3 * 17 + 64, 9, np.float32)
    compiled(model_of("y = Exp(x)", {"x": x})).run([x], [room[:51].reshape(3, 17)])
    assert list(room) == [1] * 51 + [9] * 64


def test_masked_softmax():
    holds("y = Softmax(x)", f32(0, 0, 0.5, 0.5), x=f32(-INF, -INF, 0, 0))
    holds("y = Softmax(x)", f32(NAN, NAN), x=f32(-INF, -INF))


def test_softmax_range():
    holds("y = Softmax(x)", f32(0.268941, 0.731059), x=f32(1000, 1001))
    holds("p = Mul(x, s) y = Softmax(p)", f32(0, 1), x=f32(1.1, 2.3), s=f32(1e15))
    holds("y = LogSoftmax(x)", f32(0, -200), x=f32(0, -200))


def test_meaning_depends_on_the_opset():
    x = np.zeros((1, 2, 2), np.float32)
    for opset, share in (12, 0.25), (13, 0.5):
        holds("y = Softmax<axis=1>(x)", x + np.float32(share), opset=opset, x=x)


def test_variance_of_large_numbers():
    body = "y = LayerNormalization(x, s)"
    holds(body, f32(-1.22474, 0, 1.22474), x=f32(10000, 10001, 10002), s=f32(1, 1, 1))


def test_long_sums():
    body = "wide = Expand(x, size) y = ReduceSum(wide)"
    holds(body, f32(2**25), constants={"size": i64(2**25)}, x=f32(1))
    if TARGET != "cuda-sim":
        holds("y = ReduceSum(x)", f32(2**25), x=np.ones(2**25, np.float32))


def test_float16_accumulators():
    holds("y = ReduceSum(x)", np.float16([4096]), x=np.ones(4096, np.float16))
    holds("y = ReduceMean(x)", np.float16([1000]), x=np.full(100, 1000, np.float16))
    ones = np.ones((1, 4096), np.float16)
    holds("y = MatMul(a, b)", np.float16([[4096]]), a=ones, b=ones.T)


def test_overflow_inside_activations():
    holds_everywhere("y = Tanh(x)", f32(1, -1), x=f32(100, -100))
    holds_everywhere("y = Sigmoid(x)", f32(0, 1), x=f32(-100, 100))
    holds_everywhere("y = Softplus(x)", f32(100), x=f32(100))
    holds_everywhere('y = Gelu<approximate="tanh">(x)', f32(20, 0), x=f32(20, -20))


def test_terms_that_do_not_cancel():
    holds_everywhere("y = Mul(x, zero)", f32(NAN), {"zero": f32(0)}, x=f32(INF))
    holds_everywhere("y = Sub(x, x)", f32(NAN), x=f32(INF))
    holds_everywhere("p = Mul(five, b) y = Div(p, b)", f32(NAN), {"five": f32(5)}, b=f32(0))
    holds_everywhere("q = Div(x, two) y = Mul(q, two)", i32(6), {"two": i32(2)}, x=i32(7))


def test_powers_and_inverse_pairs():
    holds_everywhere("p = Pow(x, n) y = Sqrt(p)", f32(2), {"n": f32(2)}, x=f32(-2))
    holds_everywhere("y = Pow(x, n)", f32(-8), {"n": f32(3)}, x=f32(-2))
    holds_everywhere("y = Pow(x, n)", f32(-8, 1), x=f32(-2, 0), n=f32(3, 0))
    holds_everywhere("r = Log(x) y = Exp(r)", f32(NAN), x=f32(-1))


def test_every_cast_rounds():
    holds_everywhere("r = Cast<to=6>(x) y = Cast<to=1>(r)", f32(2), x=f32(2.7))
    holds_everywhere("r = Cast<to=10>(x) y = Cast<to=1>(r)", f32(2048), x=f32(2049))
    holds_everywhere("y = Cast<to=3>(x)", np.int8([-56]), x=i32(200))


def test_signed_zero():
    numbers = {"zero": f32(0), "one": f32(1)}
    holds_everywhere("s = Add(x, zero) y = Div(one, s)", f32(INF), numbers, x=f32(-0.0))
    holds_everywhere("s = Neg(x) y = Div(one, s)", f32(-INF), numbers, x=f32(0))


def test_halves():
    holds_everywhere("y = Round(x)", f32(0, 2, 2, -2), x=f32(0.5, 1.5, 2.5, -2.5))


def test_signs_in_division():
    holds_everywhere("y = Div(a, b)", i32(-3), a=i32(-7), b=i32(2))
    holds_everywhere("y = Mod(a, b)", i32(1, -1), a=i32(-7, 7), b=i32(2, -2))
    holds_everywhere("y = Mod<fmod=1>(a, b)", f32(-1), a=f32(-7), b=f32(2))


def test_integers_stay_integers():
    holds_everywhere("y = Add(a, b)", i64(9007199254740993), a=i64(2**53), b=i64(1))


def test_division_does_not_trap():
    holds_everywhere("y = Div(a, b)", i32(0, INT_MIN), a=i32(1, INT_MIN), b=i32(0, -1))
    holds_everywhere("y = Mod(a, b)", i32(0, 0), a=i32(1, INT_MIN), b=i32(0, -1))


def test_booleans_in_memory():
    for x in i32(2, 256), f32(0.5, NAN):
        holds_everywhere("y = Cast<to=9>(x)", np.array([True, True]), x=x)
        truth = compiled(model_of("y = Cast<to=9>(x)", {"x": x}))(x)[0]
        assert list(truth.view(np.uint8)) == [1, 1]
    holds_everywhere("n = Not(x) y = Cast<to=6>(n)", i32(1), x=np.array([False]))


def test_zero_size():
    for shapes in None, {"x": ["n"]}:
        for op, value in ("Sum", 0), ("Prod", 1), ("Max", -INF):
            holds(f"y = Reduce{op}(x)", f32(value), shapes=shapes, x=f32())
    for shapes in None, {"a": [2, "k"], "b": ["k", 2]}:
        zeros = np.zeros((2, 2), np.float32)
        holds("y = MatMul(a, b)", zeros, shapes=shapes, a=zeros[:, :0], b=zeros[:0])


def test_rank_zero():
    holds("y = Gather(x, i)", np.array(5, np.float32), x=f32(4, 5), i=np.array(1))
    holds("y = Gather(x, i)", f32(5), x=f32(4, 5), i=i64(1))


def test_dynamic_size_of_one():
    shapes = {"a": ["n"], "b": ["m"]}
    holds("y = Add(a, b)", f32(11, 12, 13), shapes=shapes, a=f32(10), b=f32(1, 2, 3))
    holds("y = Add(a, b)", f32(11, 12, 13), shapes=shapes, b=f32(10), a=f32(1, 2, 3))


def test_negative_steps_and_indices():
    for shapes in None, {"x": ["n"]}:
        for first, last, step, expected in (3, 0, -1, f32(3, 2, 1)), (-1, -100, -2, f32(4, 2, 0)):
            bounds = {"s": i64(first), "e": i64(last), "a": i64(-1), "d": i64(step)}
            body = "y = Slice(x, s, e, a, d)"
            holds(body, expected, constants=bounds, shapes=shapes, x=f32(*range(5)))
        holds("y = Gather(x, i)", f32(6), shapes=shapes, x=f32(4, 5, 6), i=i64(-1))


def test_index_out_of_range():
    inputs = {"x": f32(4, 5, 6), "i": i64(0)}
    for body in "y = Gather(x, i)", "g = Gather(x, i) e = Exp(g) y = ReduceSum(e)":
        model = compiled(model_of(body, inputs))
        for index in 3, -4:
            try:
                model(inputs["x"], i64(index))
            except IndexError as error:
                assert "out of range" in str(error), error
            else:
                raise AssertionError((body, index))


def test_offsets_past_32_bits():
    numbers = {"zero": np.int64(0), "one": np.int64(1), "count": np.int64(50000**2)}
    numbers |= {"shape": i64(50000, 50000)}
    body = """all = Range(zero, count, one) square = Reshape(all, shape)
              row = Gather(square, i) y = Gather<axis=1>(row, i)"""
    model = compiled(model_of(body, {"i": i64(0)}, weights=numbers))
    assert model(i64(49999))[0].item() == 2499999999


def test_axes_of_unequal_extents():
    x = normal(2, 3, 4)
    holds("y = Transpose<perm=[2, 0, 1]>(x)", x.transpose(2, 0, 1), x=x)
    a = f32([1, 2], [3, 4])
    holds("t = Transpose<perm=[0, 1]>(a) y = Gemm(t, b)", a @ a, a=a, b=a)


def test_overwriting_what_is_still_read():
    bounds = {"s": i64(-1), "e": i64(-100), "a": i64(0)}
    body = "r = Slice(x, s, e, a, s) y = Add(x, r)"
    holds(body, f32(4, 4, 4), constants=bounds, x=f32(1, 2, 3))
    x = f32(1, 2, 3)
    try:
        compiled(model_of(body, {"x": x}, weights=bounds)).run([x], [x])
    except ValueError as error:
        assert "overlap" in str(error) and list(x) == [1, 2, 3], error
    else:
        raise AssertionError(x)


def test_outputs_that_alias():
    x, w = f32(1, 2), f32(5, 6)
    expected = {"same": x, "fixed": w, "y": -x, "again": -x}
    body = "same = Identity(x) fixed = Identity(w) y = Neg(x) again = Identity(y)"
    holds(body, expected, constants={"w": w}, x=x)
    model = compiled(model_of("y = Neg(x)", {"x": x}, ["x", "w", "y"], weights={"w": w}))
    assert [spec.name for spec in model.outputs] == ["x", "w", "y"]
    compare(model(x), {"x": x, "w": w, "y": -x}, "outputs by the names of an input and a weight")


def test_fusion_makes_no_cycle():
    x, w = normal(5, 5), abs(normal(5, 5))
    expected = np.exp(x) + np.exp(x) @ w
    holds("a = Exp(x) b = MatMul(a, w) y = Add(a, b)", expected, x=x, w=w)


def test_work_grows_linearly():
    x = np.arange(50, dtype=np.float32) % 3
    steps = [
        f"a{i} = Slice(x{i}, one, end) b{i} = Slice(x{i}, zero, back) x{i + 1} = Add(a{i}, b{i})"
        for i in range(40)
    ]
    bounds = {"zero": i64(0), "one": i64(1), "back": i64(-1), "end": i64(2**62)}
    expected = x.astype(float)
    for _ in steps:
        expected = expected[1:] + expected[:-1]
    start = time.process_time()
    model = model_of(" ".join(steps), {"x0": x}, ["x40"], weights=bounds)
    compare(compiled(model)(x), {"y": np.float32(expected)}, "shifts")
    chain = " ".join(f"x{i + 1} = Add(x{i}, x0)" for i in range(1000))
    compare(compiled(model_of(chain, {"x0": x}, ["x1000"]))(x), {"y": 1001 * x}, "chain")
    # Work that doubled with each step would take days.
    assert time.process_time() - start < 600
    x = normal(*[2] * 8, 3)
    holds("y = Transpose(x)", x.T, x=x)


def image(*values):
    return f32(*values).reshape(1, 1, -1)


def test_padding_is_not_always_zero():
    holds("y = MaxPool<kernel_shape=[2], pads=[1, 0]>(x)", image(-3, -3), x=image(-3, -5))
    body = "p = Pad(x, widths) y = MaxPool<kernel_shape=[2]>(p)"
    holds(body, image(0, -3), constants={"widths": i64(0, 0, 1, 0, 0, 0)}, x=image(-3, -5))


def test_divisor_of_an_average():
    for counts, expected in (0, image(3, 4)), (1, image(3, 2)):
        body = f"y = AveragePool<kernel_shape=[2], pads=[0, 1], count_include_pad={counts}>(x)"
        holds(body, expected, x=image(2, 4))
        options = f"kernel_shape=[2], strides=[2], ceil_mode=1, count_include_pad={counts}"
        holds(f"y = AveragePool<{options}>(x)", image(3, 7), x=image(2, 4, 7))


def test_nothing_is_folded_into_padding():
    weights = {"ten": f32(10), "w": image(1, 1)}
    body = "s = Add(x, ten) y = Conv<pads=[1, 0]>(s, w)"
    holds(body, image(11, 23), constants=weights, x=image(1, 2))


def test_side_of_automatic_padding():
    for mode, expected in ("SAME_UPPER", image(3, 5, 3)), ("SAME_LOWER", image(1, 3, 5)):
        holds(f'y = Conv<auto_pad="{mode}">(x, w)', expected, x=image(1, 2, 3), w=image(1, 1))


def test_look_alike():
    body = "m = ReduceMean(x, axes) y = Sub(x, m)"
    holds(body, f32([-2, -3], [2, 3]), constants={"axes": i64(0)}, x=f32([1, 2], [5, 8]))


def test_inside_of_a_pattern_is_an_output():
    a, b, c = f32([1, -2], [3, 4]), f32([1, 0], [1, 1]), f32(1, -3)
    expected = {"p": a @ b, "y": np.maximum(a @ b + c, 0)}
    body = "p = MatMul(a, b) s = Add(p, c) y = Relu(s)"
    holds(body, expected, a=a, b=b, c=c)
    holds(body, expected, constants={"b": b, "c": c}, a=a)


run_tests(globals())
