# RUN: %python %s
"""How many collectives a plan has, and what stands between them. It needs no MPI."""

import json
import tempfile

import numpy as np
from graph_builder import run_tests
from ingot import ops
from ranks import along, collectives, report_of


def descend(gradients, parameters):
    for gradient, parameter in zip(gradients, parameters, strict=True):
        parameter -= 0.1 * gradient.sum(0)


def test_161_gradients_share_at_most_eight():
    for largest in 300, 3_000_000:
        sizes = np.random.default_rng(0).integers(1, largest, 161)
        gradients = [np.broadcast_to(np.float32(0), (8, size)) for size in sizes]
        parameters = [np.empty(size, np.float32) for size in sizes]
        tensors = {f"gradients[{i}]": along(2, 0) for i in range(161)}
        report = report_of(descend, (gradients, parameters), tensors, {"r": 4})
        assert len(report["collectives"]) <= (1 if largest < 1000 else 8)
        assert sum(one["tensors"] for one in report["collectives"]) == 161
        # Each sum is stored straight into its bucket, and each update read from there.
        kernels = [one for one in report["kernels"] if one["skeleton"] not in ("allreduce", "wait")]
        assert sum(one["bytes_written"] for one in kernels) == 2 * 4 * sizes.sum()


def test_links_decide_what_moves():
    def product(x, w):
        return x @ w

    # Both factors are split along different loops, so one of them has to move: the smaller.
    tensors = {"x": along(2, 0), "w": along(2, 1)}
    for rows, columns in (8, 4000), (4000, 8):
        arguments = np.empty((rows, 64), np.float32), np.empty((64, columns), np.float32)
        first = report_of(product, arguments, tensors, {"r": 2})["collectives"][0]
        assert (first["kind"], first["bytes"]) == ("allgather", 8 * 64 * 4)

    # The predictions follow the description of the machine.
    arguments, tensors = (np.empty(64, np.float32),), {"x": ["r"], "return": ["r"]}
    for latency, bandwidth in (1000, 1e9), (0.001, 0.001):
        with tempfile.NamedTemporaryFile("w") as file:
            links = {"link_latency_us": latency, "link_bytes_per_us": bandwidth}
            json.dump({"version": 1, "device": "cpu", **links}, file)
            file.flush()
            shift = report_of(
                lambda x: x[1:] - x[:-1], arguments, tensors, {"r": 2}, machine=file.name
            )
        assert shift["collectives"][0]["predicted_us"] >= max(latency, 4 / bandwidth)


def test_few_updates_move_and_not_their_table():
    def add_rows(i, rows):
        table = np.zeros((100_000, 8), np.float32) + rows[0, 0]
        return ops.TensorScatterAdd(table, i, rows)

    arguments = np.zeros((96, 1), np.int64), np.zeros((96, 8), np.float32)
    report = report_of(add_rows, arguments, {"i": along(2, 0), "rows": along(2, 0)}, {"r": 2})
    assert sum(one["bytes"] for one in report["collectives"]) < 10_000


def test_a_split_result_takes_a_reduce_scatter():
    arguments = np.empty((6, 8), np.float32), np.empty((8, 4), np.float32)
    tensors = {"x": along(2, 1), "return": along(2, 0)}
    assert collectives(lambda x, w: np.exp(x @ w), arguments, tensors, {"r": 2}) == [
        "reducescatter"
    ]


run_tests(globals())
