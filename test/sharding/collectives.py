# RUN: %mpirun -n 3 %python %s
# RUN: env INGOT_MPI_OVERLAP=1 %mpirun -n 4 %python %s
# RUN: %on_two_gpus %mpirun -n 2 %python %s
"""Each collective on the values and the shapes that trouble it."""

import json

import ingot
import numpy as np
import onnx_models
from graph_builder import run_tests
from mpi4py import MPI
from properties import TARGET, assert_same, awkward, jit, normal
from ranks import RANK, RANKS, along, collectives, matches, report_of, share_of


def test_extremes_keep_nan_and_small_integers_wrap():
    def combine(x, small, flags):
        return x.max(0), x.min(0), small.sum(0, np.int8), small.prod(0, np.int8), flags.any(0)

    arguments = awkward(5, 23), awkward(5, 23, dtype=np.int8), awkward(5, 23, dtype=bool)
    split = {name: along(2, 0) for name in ("x", "small", "flags")}
    matches(combine, arguments, split, split | {f"return[{i}]": ["r"] for i in range(5)})


def test_a_16_bit_sum_rounds_once():
    x = np.zeros((12, 2000), np.float16)
    x[0], x[1:] = 2048, 1
    matches(lambda x: x.sum(0), (x,), {"x": along(2, 0)})


def test_some_ranks_hold_nothing():
    arguments = normal(1, 5), normal(5, 2)
    shardings = {"x": along(2, 0)}, {"w": along(2, 1), "return": along(2, 0)}
    matches(lambda x, w: np.exp(x) @ w + x.max(), arguments, *shardings, tolerance=1e-5)


def test_another_axis_takes_an_all_to_all():
    tensors = {"x": along(3, 0), "return": along(3, 2)}
    x = awkward(7, 2, 5, dtype=np.int16)
    matches(lambda x: -x, (x,), tensors)
    assert collectives(lambda x: -x, (x,), tensors) == ["alltoall"]


def test_buckets_overlap_and_parameters_are_updated_in_place():
    def step(x, dy, first, second, third, bias):
        for weight in first, second, third:
            x = np.tanh(x + 1)
            weight -= x.T @ dy
        bias -= dy.sum(0)

    arguments = normal(2000, 400), normal(2000, 400) / 100, *normal(3, 400, 400), normal(400)
    tensors = {"x": along(2, 0), "dy": along(2, 0)}
    if TARGET == "cpu":
        report = report_of(step, arguments, tensors, {"r": RANKS})
        assert [one["overlaps"] for one in report["collectives"]] == [True, True, True, False]
        matches(step, arguments, tensors, tolerance=1e-4)


def test_buckets_of_many_pieces():
    """The last is exchanged at once, while pieces of the others have yet to start."""

    def products(x, y):
        return x.T @ y, y.T @ x, x.T @ x

    if TARGET == "cpu":
        tensors = {"x": along(2, 0), "y": along(2, 0)}
        arguments = normal(2800, 1401), normal(2800, 1400)
        matches(products, arguments, tensors, tolerance=1e-3)
        report = report_of(products, arguments, tensors, {"r": RANKS})
        assert [one["overlaps"] for one in report["collectives"]] == [True, True, False]


def test_a_loop_and_a_dynamic_size():
    inputs = {"x": normal(6, 5)}
    body = """
        count = Constant<value = int64 {3}>()
        total = ReduceSum(x)
        y = Loop(count, "", total) <body = round (i, go, last) => (again, next) {
            again = Identity(go)
            scaled = Mul(x, last)
            bent = Sin(scaled)
            next = ReduceSum(bent)
        }>"""
    model = onnx_models.model_of(body, inputs, shapes={"x": (6, "n")})
    mesh = {"r": RANKS}
    sharded = onnx_models.compiled(model, sharding={"mesh": mesh, "tensors": {"x": along(2, 0)}})
    for x in inputs["x"] / 10, normal(6, 40) / 100:
        expected = onnx_models.compiled(model)(x)
        assert_same(sharded(share_of(x, along(2, 0), mesh)), expected, 1e-4)


def test_the_callers_communicator():
    # Odd and even ranks make two jobs, and number themselves backwards.
    half = MPI.COMM_WORLD.Split(RANK % 2, -RANK)
    mesh = {"r": half.size}
    x = np.arange(35.0).reshape(7, 5) * (1 + RANK % 2)
    sharding = {"mesh": mesh, "tensors": {"x": along(2, 0)}}
    total = jit(lambda x: (x.sum(0), x + 1), sharding=sharding, comm=half)
    assert_same(total.compile(x)(share_of(x, along(2, 0), mesh, half.rank)), [x.sum(0), x + 1])
    assert json.loads(total.explain(x, format="json"))["rank"] == half.rank
    assert isinstance(total.compile(x), ingot.Model)


run_tests(globals())
