# RUN: %python %s %t
"""A bad model or input gives status 1, one message that names its cause, and no file."""

import os
from pathlib import Path

import numpy as np
import onnx
from command_line import attempt, contents, enter_scratch_folder, ingot, refuses, save_tensors
from graph_builder import run_tests
from onnx_models import model_of, normal

enter_scratch_folder()
X = {"x": normal(3, 8)}
W = {"w": normal(8, 300)}


def product():
    return model_of("[dense] y = MatMul(x, w)", X, weights=W, shapes={"x": ["rows", 8]})


def refuses_file(path, *causes):
    refuses("run", path, "--outputs", "out", saying=[path, *causes])
    refuses("compile", path, "-o", "out.ingot", saying=[path, *causes])


def refuses_model(model, *causes, path="bad.onnx"):
    Path(path).write_bytes(model.SerializeToString())
    refuses_file(path, *causes)


def with_external(location, **more):
    model = product()
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, **more}.items():
        tensor.external_data.add(key=key, value=str(value))
    return model


def test_files_that_are_no_model():
    refuses_file("absent.onnx", "No such file")
    whole = product().SerializeToString()
    for content, cause in [
        (b"", "is empty"),
        (whole[: len(whole) // 2], "cut off"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
        (b"<!DOCTYPE html><title>Not found</title>", "no ONNX model"),
    ]:
        Path("bad.onnx").write_bytes(content)
        refuses_file("bad.onnx", cause)


def test_every_cut_and_flip_ends_without_a_signal():
    body = "s = Shape(x) t = Transpose<perm=[1, 0]>(x) r = Reshape(t, s) y = Add(r, w)"
    whole = model_of(body, X, weights={"w": normal(8)}).SerializeToString()
    for place in range(0, len(whole), 3):
        Path("bad.onnx").write_bytes(whole[:place])
        # The last fields name opsets that this model does not use.
        allowed = (0, 1) if place > whole.rindex(b"com.microsoft") - 5 else (1,)
        assert attempt("compile", "bad.onnx", "--emit", "gk").returncode in allowed, place
        Path("bad.onnx").write_bytes(whole[:place] + b"\x7f" + whole[place + 1 :])
        assert attempt("compile", "bad.onnx", "--emit", "gk").returncode in (0, 1), place


def test_external_weights():
    os.mkdir("folder")
    W["w"].tofile("outside.bin")
    os.symlink("../outside.bin", "folder/link.bin")
    path = "folder/bad.onnx"
    refuses_model(with_external("absent.bin"), "'w'", "absent.bin", "No such file", path=path)
    for location in "../outside.bin", os.path.abspath("outside.bin"), "link.bin":
        refuses_model(with_external(location), "'w'", "outside the model's folder", path=path)
    refuses_model(with_external("outside.bin", offset=4), "'w'", "cut off")
    refuses_model(with_external("outside.bin", length=8), "'w'", "needs 9600 bytes")
    refuses_model(with_external("outside.bin", offset=-1), "'w'", "is no count")


def test_unsupported_nodes_are_listed_at_once():
    body = "[one] a = Frob(x) [two] b = local.Nicate(a) [three] y = Frob(b)"
    causes = "Frob (opset 20) in 'one', 'three'", "local.Nicate (opset 1) in 'two'"
    refuses_model(model_of(body, X), *causes)
    refuses_model(model_of("y = Neg(x)", X, opset=99), "opset 99")
    refuses_model(model_of("[n] y = Neg<twice=1>(x)", X), "'twice'")


def test_graphs_that_contradict_themselves():
    refuses_model(model_of("[sum] y = Add(x, z)", X), "sum", "'z'")
    refuses_model(model_of("[a] y = Add(x, z) [b] z = Neg(y)", X), "cycle")
    refuses_model(model_of("y = Neg(x) [again] y = Abs(x)", X), "again", "defined twice")
    refuses_model(model_of("z = Neg(x)", X), "output 'y'")
    refuses_model(model_of("[dense] y = MatMul(x, x)", X), "dense", "[3, 8]")
    refuses_model(model_of("[sum] y = Add(x, n)", X, weights={"n": np.arange(8)}), "sum", "int64")
    recursive = '<domain: "local", opset_import: ["local": 1]> F (a) => (b) { b = local.F(a) }'
    refuses_model(model_of("y = local.F(x)", X, functions=recursive), "nested")
    model = model_of("y = Transpose(x)", X)
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("y", 1, [3, 8]))
    refuses_model(model, "output 'y'", "[3, 8]", "[8, 3]")


def test_functions_that_multiply_are_counted_before_they_are_inlined():
    header = '<domain: "local", opset_import: ["": 20, "local": 1]>'
    functions = f"{header} F0 (a) => (b) {{ b = Neg(a) }}" + "".join(
        f"{header} F{i + 1} (a) => (b) {{ c = local.F{i}(a) b = local.F{i}(c) }}" for i in range(25)
    )
    model = model_of("y = local.F25(x)", X, functions=functions)
    refuses_model(model, "bad.onnx: the graph is past the limit of 262144 nodes")


def test_mistakes_before_and_inside_loops():
    x = {"x": normal(2, 3, 5)}
    for op, gates in ("RNN", 1), ("GRU", 3), ("LSTM", 4):
        for width, rows in (6, gates * 4), (5, gates * 4 + 1):
            weights = {"w": normal(1, gates * 4, width), "r": normal(1, rows, 4)[:, : rows - 2]}
            refuses_model(model_of(f"[cell] y = {op}(x, w, r)", x, weights=weights), "cell")
    for step in "{ t = MatMul(s, s) u = Neg(t) }", "{ t = Concat<axis=0>(s, s) u = Neg(t) }":
        body = f"[scan] y, z = Scan<num_scan_inputs=1, body=step (s, r) => (t, u) {step}>(x, x)"
        refuses_model(model_of(body, x))


def test_impossible_sizes():
    for shape in [2**40, 2**40], [-5, 8]:
        model = product()
        model.graph.initializer[0].dims[:] = shape
        refuses_model(model, "'w'")
        weights = {"s": np.array(shape)}
        refuses_model(model_of("[grow] y = Expand(x, s)", X, weights=weights), "grow")
    refuses_model(model_of("[fold] y = Reshape(x, s)", X, weights={"s": np.array([5, 5])}), "fold")


def test_inputs_that_do_not_fit():
    inputs = X | {"z": normal(3, 8)}
    shapes = {"x": ["rows", 8], "z": ["rows", 8]}
    onnx.save(model_of("y = Add(x, z)", inputs, shapes=shapes), "sum.onnx")
    for z, causes in [
        (normal(4, 8), ["'z'", "is 3 in input 'x'", "4 in input 'z'"]),
        (normal(24), ["'z'", "[24]"]),
        (np.zeros((3, 8)), ["'z'", "float64"]),
    ]:
        save_tensors("in", x=X["x"], z=z)
        refuses("run", "sum.onnx", "--inputs", "in", "--outputs", "out", saying=causes)
    refuses("run", "sum.onnx", "--dim", "columns=3", saying=["columns", "rows"])


def test_damaged_weights_in_an_artifact():
    onnx.save(product(), "good.onnx")
    ingot("compile", "good.onnx", "-o", "good.ingot")
    damaged = bytearray(Path("good.ingot").read_bytes())
    damaged[-2000] ^= 1
    Path("damaged.ingot").write_bytes(damaged)
    refuses("run", "damaged.ingot", "--outputs", "out", saying=["damaged.ingot", "weights"])


def test_other_forms_of_the_same_model():
    body = "p = MatMul(x, w) y = Relu(p)"
    save_tensors("plain", **X)
    save_tensors("entrée s", x=np.asfortranarray(X["x"]))
    onnx.save(model_of(body, X, weights=W), "plain.onnx")
    ingot("run", "plain.onnx", "--inputs", "plain", "--outputs", "expected")

    os.mkdir("modèle 1")
    external = {"save_as_external_data": True, "location": "poids é.bin"}
    onnx.save(model_of(body, X, weights=W), "modèle 1/a b.onnx", **external)
    onnx.save(model_of("y = Relu(p) p = MatMul(x, w)", X, weights=W), "unsorted.onnx")
    onnx.save(model_of(body, X | W, weights=W), "listed.onnx")
    numbers = model_of(body, X)
    numbers.graph.initializer.append(onnx.helper.make_tensor("w", 1, (8, 300), W["w"].ravel()))
    onnx.save(numbers, "numbers.ONNX", format="protobuf")
    for path in "modèle 1/a b.onnx", "unsorted.onnx", "listed.onnx", "numbers.ONNX":
        ingot("run", path, "--inputs", "entrée s", "--outputs", "actual")
        assert contents("actual") == contents("expected"), path


run_tests(globals())
