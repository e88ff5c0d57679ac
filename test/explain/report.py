"""`ingot explain --json` says what the compiler decided, in the names of the source file."""

# RUN: %python %s %t %examples

import json
import sys
from pathlib import Path

from command_line import (
    enter_scratch_folder,
    graph,
    ingot,
    op,
    refuses,
    row_sums,
    save_graph,
    tensor,
)
from graph_builder import run_tests
from Inputs.graphs import (
    CONTROLS,
    MARKUP,
    PINNED,
    independent,
    not_utf8,
    products,
    report,
    without_kernels,
)

EXAMPLES = Path(sys.argv[2])


def names(found, uses):
    return [found["tensors"][use["tensor"]]["name"] for use in uses]


def test_figures_of_a_known_kernel():
    found = report(products(["x", "w", "h", "y"]))
    first, second = found["kernels"]
    for kernel in first, second:
        assert kernel["skeleton"] == kernel["members"][0]["schedules"][0]["skeleton"]
        assert kernel["skeleton"] == "contraction"
        assert (kernel["bytes_read"], kernel["bytes_written"]) == (2 * 4 * 64**2, 4 * 64**2)
        assert kernel["operations"] == 2 * 64**3
    for figure, total in found["total"].items():
        assert total > 0 and abs(total - first[figure] - second[figure]) < 1e-3, figure
    assert (first["ops"], second["ops"]) == (["MatMul(h)"], ["MatMul(y)"])


def test_a_boundary_has_its_tensor_and_reason():
    found = report(products(["x", "w", "h", "y"]))
    [member] = found["kernels"][1]["members"]
    weights, hidden = member["reads"]
    assert found["tensors"][hidden["tensor"]] == {
        "name": "h",
        "dtype": "float32",
        "shape": [64, 64],
        "kernel": 0,
        "output": False,
    }
    assert hidden["reason"] and weights["reason"] is None
    assert found["tensors"][weights["tensor"]]["kernel"] is None
    assert names(found, member["writes"]) == ["y"] and found["tensors"][-1]["output"]


def test_agrees_with_bench():
    path = EXAMPLES / "classifier_head.json"
    explained = report(path)["kernels"]
    measured = json.loads(ingot("bench", path, "--json"))["kernels"]
    assert len(explained) > 2
    for ours, theirs in zip(explained, measured, strict=True):
        for field in "name", "skeleton", "predicted_us", "bytes", "operations":
            assert ours[field] == theirs[field], (field, ours, theirs)
        assert set(ours["ops"]) <= set(theirs["ops"])


def test_edges_pass_through_a_fused_multiply_add():
    a, b, c, product, y = (tensor(name, [8]) for name in ("a", "b", "c", "product", "y"))
    for operands in [product, c], [c, product]:
        ops = [op("Mul", [a, b], product), op("Sub", operands, y)]
        found = report(save_graph("fma.json", graph([a, b, c], ops, [y])))
        [member] = found["kernels"][0]["members"]
        assert (member["ops"], member["edges"]) == (["Mul(product)", "Sub(y)"], [[0, 1]])
        assert names(found, member["reads"]) == ["a", "b", "c"]
        assert [read["ops"] for read in member["reads"]] == [[0], [0], [1]]
        assert member["writes"][0]["op"] == 1


def test_a_shared_broadcast_does_not_spread_its_op():
    rate = tensor("rate", [1])
    a, b, p, q = (tensor(name, [8]) for name in "abpq")
    ops = [op("Mul", [a, rate], p), op("Mul", [b, rate], q)]
    found = report(save_graph("rate.json", graph([rate, a, b], ops, [p, q])), "--fusion", "none")
    assert [kernel["ops"] for kernel in found["kernels"]] == [["Mul(p)"], ["Mul(q)"]]


def test_a_view_of_the_source_is_an_op():
    x, t, y = tensor("x", [8, 4, 16]), tensor("t", [4, 8, 16]), tensor("y", [4, 8])
    ops = [op("Transpose", [x], t, perm=[1, 0, 2]), op("ReduceSum", [t], y, axis=[2])]
    [kernel] = report(save_graph("turn.json", graph([x], ops, [y])))["kernels"]
    assert kernel["ops"] == ["Transpose(t)", "ReduceSum(y)"]
    assert kernel["members"][0]["edges"] == [[0, 1]]


def test_steps_inside_an_op_are_told_from_its_result():
    x, p, y = (tensor(name, [8, 16]) for name in "xpy")
    path = save_graph("soft.json", graph([x], [op("Softmax", [x], p), op("Tanh", [p], y)], [y]))
    found = report(path, "--fusion", "none")
    assert found["fusion"] == "none"
    first, *steps, result, last = (tensor["name"] for tensor in found["tensors"])
    assert (first, result, last) == ("x", "p", "y")
    assert len(steps) > 2 and steps == [f"part {i + 1} of Softmax(p)" for i in range(len(steps))]


def test_every_output_of_an_op_keeps_its_name():
    x, gamma, y = tensor("x", [8, 16]), tensor("gamma", [16]), tensor("y", [8, 16])
    mean, variance, z = (tensor(name, [8, 1]) for name in ("mean", "variance", "z"))
    norm = op("LayerNorm", [x, gamma, gamma], None) | {"output_desc": [y, mean, variance]}
    ops = [norm, op("Maximum", [mean, variance], z)]
    path = save_graph("norm.json", graph([x, gamma], ops, [z]))
    found = report(path, "--fusion", "none")
    assert names(found, found["kernels"][-1]["members"][0]["reads"]) == ["mean", "variance"]
    assert found["kernels"][0]["ops"] == ["LayerNorm(y)"]


def test_removed_ops():
    x, a, b, unused, y = (tensor(name, [8]) for name in ("x", "a", "b", "unused", "y"))
    ops = [op("Exp", [x], a), op("Exp", [x], b), op("Sin", [x], unused), op("Add", [a, b], y)]
    found = report(save_graph("twice.json", graph([x], ops, [y])))
    assert found["kernels"][0]["ops"] == ["Exp(a)", "Add(y)"]
    assert found["removed_ops"] == ["Exp(b)", "Sin(unused)"]


def test_gk_text_is_named_by_line():
    Path("text.mlir").write_text("""func.func @text(%x: tensor<8xf32>) -> tensor<8xf32> {
        %0 = gk.composite "GeLU"(%x) : (tensor<8xf32>) -> tensor<8xf32>
        %1 = gk.exp %0 : tensor<8xf32>
        return %1 : tensor<8xf32>
      }""")
    assert report("text.mlir")["kernels"][0]["ops"] == ["GeLU (line 2)", "exp (line 3)"]
    split = report("text.mlir", "--fusion", "none")
    assert split["tensors"][-2]["name"] == "result of GeLU (line 2)"


def test_members_of_one_launch():
    found = report(independent(161), *PINNED)
    [kernel] = found["kernels"]
    members = kernel["members"]
    assert (kernel["skeleton"], len(members), len(kernel["ops"])) == ("parallel", 161, 322)
    assert {member["code"] for member in members} == {0}
    assert kernel["bytes"] == sum(member["bytes"] for member in members)
    assert kernel["bytes_written"] == sum(4 * (100 + 7 * i) for i in range(161))
    assert len(report("independent.json", "--fusion", "none")["kernels"]) == 322


def test_dynamic_sizes():
    path = save_graph("sums.json", row_sums("rows", 5))
    found = report(path)
    assert found["sizes"] == {"rows": 1024} and found["tensors"][0]["shape"] == ["rows", 5]
    assert found["total"]["bytes_read"] == 4 * (1024 * 5 + 5)
    fixed = report(path, "--dim", "rows=7")
    assert fixed["sizes"] == {} and fixed["total"]["bytes_read"] == 4 * (7 * 5 + 5)


def test_counts_past_64_bits():
    x, y = (tensor(name, list("abcdefg")) for name in "xy")
    found = report(save_graph("huge.json", graph([x], [op("Neg", [x], y)], [y])))
    assert found["total"]["bytes_read"] == 4 * 1024**7


def test_machines():
    cpu = report(EXAMPLES / "gelu.json", "--cpu", "haswell")["machine"]
    gpu = report(EXAMPLES / "gelu.json", "--target", "cuda", "--gpu", "sm_90")["machine"]
    assert (cpu["target"], cpu["name"]) == ("cpu", "haswell")
    assert (gpu["target"], gpu["name"]) == ("cuda", "sm_90")
    for ceiling in "peak_operations_per_us", "memory_bytes_per_us":
        assert 0 < cpu[ceiling] < gpu[ceiling]


def test_no_kernels():
    found = report(without_kernels())
    assert found["kernels"] == [] and not any(found["total"].values())


def test_names_survive():
    path = products(MARKUP + CONTROLS, title=CONTROLS[0])
    text = ingot("explain", path, "--json")
    assert text.isascii() and text.replace("\n", "").isprintable()
    found = json.loads(text)
    assert found["name"] == CONTROLS[0]
    assert [tensor["name"] for tensor in found["tensors"]] == MARKUP + CONTROLS
    broken = report(not_utf8())
    assert (broken["name"], broken["kernels"][0]["ops"]) == ("g\ufffd\x1b", ["op\ufffd\x00"])


def test_refusals():
    path = products(["x", "w", "y"])
    Path("bad.json").write_text("{")
    refuses("explain", "bad.json", "--html", "page.html", saying=["bad.json", "invalid JSON"])
    refuses("explain", path, "--html", "absent/page.html", saying=["absent/page.html"])
    refuses("explain", path, "--machine", "absent.json", saying=["absent.json"])
    refuses("explain", path, "--html", f"./{path}", saying=["would overwrite"], status=2)
    refuses("explain", path, "--html", "page.html", "--json", saying=["--json"], status=2)


enter_scratch_folder()
run_tests(globals())
