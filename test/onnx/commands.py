# RUN: %python %s %t
"""Each command on a model with weights."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import onnx
from command_line import contents, enter_scratch_folder, ingot, refuses, save_tensors
from graph_builder import run_tests
from ingot import load
from onnx_models import assert_close, model_of, normal

enter_scratch_folder()
X, W = normal(5, 256), normal(256, 300)
save_tensors("in", x=X)


def save(path, w=W):
    body = '["/layer.0/dense"] p = MatMul(x, w) ["/layer.0/<soft>"] y = Softmax(p)'
    onnx.save(model_of(body, {"x": X}, weights={"w": w}, shapes={"x": ["rows", 256]}), path)
    return path


def check_result(w):
    terms = np.exp(X.astype(float) @ w)
    assert_close(np.load("out/y.npy"), terms / terms.sum(1, keepdims=True))


def test_artifact_holds_the_weights():
    ingot("compile", save("gone.onnx"), "-o", "model.ingot")
    ingot("run", "gone.onnx", "--inputs", "in", "--outputs", "direct")
    os.remove("gone.onnx")
    ingot("run", "model.ingot", "--inputs", "in", "--outputs", "out")
    check_result(W)
    assert contents("out") == contents("direct")


def test_damaged_weights():
    ingot("compile", save("model.onnx"), "-o", "damaged.ingot")
    data = bytearray(Path("damaged.ingot").read_bytes())
    data[-W.nbytes // 2] ^= 1
    Path("damaged.ingot").write_bytes(data)
    refuses("run", "damaged.ingot", "--inputs", "in", saying=["damaged.ingot", "its weights"])
    assert load("damaged.ingot")(X)[0].shape == (5, 300)
    try:
        load("damaged.ingot", verify_weights=True)
    except ValueError as error:
        assert "its weights" in str(error), error
    else:
        raise AssertionError("it was loaded")


def test_weights_stay_out_of_the_text():
    text = ingot("compile", save("model.onnx"), "--emit", "gk")
    assert "gk.weight" in text and len(text) < 5000, text


def test_cache_holds_code_and_takes_the_weights_from_the_model():
    os.environ.update(INGOT_CACHE_BYTES="10000000", INGOT_CACHE_DIR="cache")
    for w in W, W, W[::-1]:
        ingot("run", save("model.onnx", w), "--inputs", "in", "--outputs", "out")
        check_result(w)
    os.environ.update(INGOT_CACHE_BYTES="0")
    (entry,) = Path("cache").glob("*.entry")
    assert entry.stat().st_size < W.nbytes / 4


def test_reports_name_the_nodes():
    model = save("model.onnx")
    for command in "explain", "bench":
        text = ingot(command, model, "--dim", "rows=5")
        assert "/layer.0/dense" in text and "/layer.0/<soft>" in text, text
    assert json.loads(ingot("bench", model, "--json"))["kernels"]
    for flags in [], ["--precision", "bf16"], ["--target", "cuda-sim"]:
        assert ingot("check", model, *flags) == "passed 1 of 1\n"
    ingot("run", model, "--tune", "--dim", "rows=5", "--inputs", "in", "--outputs", "out")
    check_result(W)


def test_bench_keeps_what_earlier_kernels_left():
    body = """y = Compress<axis=1>(x, keep)
        z = Loop(two, "", x)<body = step (int64 i, bool go, float[2, 2, 4] s)
            => (bool on, float[2, 2, 4] t) { on = Identity(go) t = Add(s, x) }>"""
    inputs = {"x": normal(2, 2, 4), "keep": np.ones(2, bool)}
    onnx.save(model_of(body, inputs, ["y", "z"], weights={"two": np.int64(2)}), "loop.onnx")
    for seed in "0", "1":
        assert "whole call" in ingot("bench", "loop.onnx", "--target", "cuda-sim", "--seed", seed)


def test_long_compile_shows_progress_on_a_terminal():
    nodes = [f"p{i} = MatMul(x{i}, w{i}) x{i + 1} = Softmax(p{i})" for i in range(100)]
    weights = {f"w{i}": normal(40 + i, 41 + i) for i in range(100)}
    model = model_of(" ".join(nodes), {"x0": normal(9, 40)}, ["x100"], weights=weights)
    onnx.save(model, "long.onnx")
    screen, terminal = pty.openpty()
    command = ["ingot", "compile", "long.onnx", "-o", "long.ingot", "--threads", "1"]
    subprocess.run(command, stderr=terminal, check=True)
    os.write(terminal, b".")
    shown = b""
    while not shown.endswith(b"."):
        shown += os.read(screen, 4096)
    assert b"compiling: " in shown and shown.endswith(b"\r\x1b[K."), shown


run_tests(globals())
