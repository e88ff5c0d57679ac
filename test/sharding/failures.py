# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""What cannot work is refused before it runs, and a rank that fails ends the job."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
from graph_builder import expect_refusal, ingot, run_tests
from onnx_models import model_of
from ranks import mpirun

Path("graph.mlir").write_text("""
    !t = tensor<6x?xf32, #gk.sizes<[6, n]>>
    !y = tensor<4x?xf32, #gk.sizes<[4, n]>>
    func.func @look_up(%t: !t {gk.name = "table"}, %i: tensor<4xi32> {gk.name = "i"})
        -> (!y {gk.name = "y"}) {
      %0 = gk.gather %t[%i] axis 0 : (!t, tensor<4xi32>) -> !y
      return %0 : !y
    }""")
ROWS = {"mesh": {"r": 2}, "tensors": {"table": ["r", None]}}
LOAD = f"""
import ingot, os, signal, numpy as np
rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
model = ingot.compile("graph.mlir", sharding={ROWS})
table, i = np.ones((3, 2), np.float32), np.int32([0, 1, 4, 5])
"""


def plan(content):
    Path("plan.json").write_bytes(
        content if type(content) is bytes else json.dumps(content).encode()
    )
    return "--sharding", "plan.json"


def expect_end(result, *causes):
    assert result.returncode != 0, result
    assert all(cause in result.stdout + result.stderr for cause in causes), (causes, result)


def test_impossible_shardings():
    def tensors(**axes):
        return {"mesh": {"r": 2}, "tensors": axes}

    for content, cause in [
        (tensors(tabel=["r", None]), "no input, weight or output 'tabel'"),
        (tensors(table=["r"]), "input 'table' has the shape [6, n], so its sharding needs 2"),
        (tensors(y=["s", None]), "output 'y' is split along 's', which is no axis of the mesh"),
        (tensors(table=["r", "r"]), "along 'r' twice"),
        (tensors(table=[0, None]), "tensor 'table' needs a list"),
        ({"mesh": {"r": 0}}, "has 0 ranks; the limits are 1 and 4096"),
        ({"mesh": {"r": 2.5}}, "must be a whole number"),
        ({"mesh": {"a": 4096, "b": 4096}}, "past the limit of 1048576 ranks"),
        ({"mesh": {}}, "the mesh has no axes"),
        ({"mesh": {"r": 2}, "tensor": {}}, "unknown key 'tensor'"),
        ({"tensors": {}}, "an object with 'mesh'"),
        (b'{"mesh": {"r": 2, "r": 3}}', "'r' is given twice"),
        (b'{"mesh": ', "is not JSON"),
        (b"[" * 100_000, "is not JSON"),
    ]:
        expect_refusal(ingot("run", "graph.mlir", *plan(content)), "plan.json: ", cause)
    compile_to = "compile", "graph.mlir", "-o", "part.ingot"
    expect_refusal(ingot(*compile_to, *plan(tensors(table=[None, "r"]))), "'n'", "--dim")
    expect_refusal(ingot(*compile_to, *plan(ROWS), "--rank", 2), "there is no rank 2")
    expect_refusal(ingot(*compile_to, *plan(ROWS)), "choose it with --rank")
    expect_refusal(ingot(*compile_to, "--rank", 1), "needs --sharding")
    assert not Path("part.ingot").exists()


def test_a_size_that_data_decide():
    onnx.save(model_of("y = NonZero(x)", {"x": np.ones(5)}), "nonzero.onnx")
    sharding = plan({"mesh": {"r": 2}, "tensors": {"y": [None, "r"]}})
    expect_refusal(ingot("explain", "nonzero.onnx", *sharding), "whose size data decide")


def test_a_plan_however_it_was_saved():
    saved = b"\xef\xbb\xbf" + json.dumps(ROWS, indent=1).replace("\n", "\r\n").encode()
    assert mpirun(2, "ingot", "check", "graph.mlir", *plan(saved)).stdout == "passed 1 of 1\n"
    assert mpirun(2, "ingot", "run", "graph.mlir", *plan(saved)).stdout == (
        ingot("run", "graph.mlir").stdout
    )


def test_a_wrong_number_of_ranks():
    run = "run", "graph.mlir", "--outputs", "out"
    expect_refusal(ingot(*run, *plan(ROWS)), "start it with `mpirun -n 2`")
    expect_end(mpirun(3, "ingot", *run, *plan(ROWS)), "the mesh has 2 ranks")
    expect_end(mpirun(2, "ingot", *run, *plan(ROWS | {"mesh": {"r": 3}})), "but the job has 2")
    assert not Path("out").exists()


def test_compiled_parts_must_fit():
    by_index = {"mesh": {"r": 2}, "tensors": {"i": ["r"]}}
    for name, rank, content in ("a0", 0, ROWS), ("a1", 1, ROWS), ("b1", 1, by_index):
        ingot("compile", "graph.mlir", *plan(content), "--rank", rank, "-o", f"{name}.ingot")

    def pair(first, second):
        run = "ingot", "run", "--outputs", "shares"
        return mpirun(1, *run, first, ":", "-n", 1, *run, second)

    assert pair("a0.ingot", "a1.ingot").returncode == 0
    assert sorted(os.listdir("shares")) == ["rank0", "rank1"]
    # The same graph, before and after training.
    for rank in 0, 1:
        weights = {"table": np.full((6, 2), rank, np.float32)}
        onnx.save(model_of("y = Gather(table, i)", {"i": np.int64([1])}, weights=weights), "w.onnx")
        ingot("compile", "w.onnx", *plan(ROWS), "--rank", rank, "-o", f"w{rank}.ingot")
    expect_end(pair("w0.ingot", "w1.ingot"), "the ranks do not fit together")
    expect_end(pair("a0.ingot", "b1.ingot"), "the ranks do not fit together")
    expect_end(pair("a1.ingot", "a0.ingot"), "it was compiled for rank")


def test_an_index_outside_the_whole_table():
    np.save("table.npy", np.ones((6, 2), np.float32))
    np.save("i.npy", np.int32([0, 6, 1, 2]))
    run = "ingot", "run", "graph.mlir", "--inputs", ".", *plan(ROWS)
    expect_end(mpirun(2, *run), "index out of range")


def test_one_rank_fails():
    for start in "", "import mpi4py.MPI":
        for change, cause in [
            ("i[0] = 9", "rank 1: kernel"),
            ("table = 'text'", "rank 1: "),
            ("table = np.ones((3, 5), np.float32)", "the ranks were given different sizes"),
            ("os.kill(os.getpid(), signal.SIGKILL)", "signal 9"),
            *([] if start else [("raise KeyError('own')", "KeyError")]),
        ]:
            program = f"{start}{LOAD}\nif rank == 1: {change}\nmodel(table, i)"
            expect_end(mpirun(2, sys.executable, "-c", program), cause)


def test_without_mpi():
    # The loader stops at a file of that name that is no library.
    os.mkdir("empty")
    Path("empty/libmpi.so.40").touch()

    def run(*flags):
        environment = os.environ | {"LD_LIBRARY_PATH": "empty"}
        command = ["ingot", "run", "graph.mlir", *flags]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert run().returncode == 0
    expect_refusal(run(*plan(ROWS)), "needs Open MPI")


run_tests(globals())
