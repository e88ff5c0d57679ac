# RUN: %python %s
"""The same graph, written in other ordinary ways, gives the same values."""

import json

import numpy as np
from graph_builder import Graph, normal, run_tests


def small_graph():
    g = Graph()
    x, y = g.input(normal(4, 3)), g.input(normal(3))
    total = g.op("Add", [x, y], x.wide + y.wide, output=False)
    turned = g.op("Transpose", [total], total.wide.T, perm=[1, 0])
    g.op("ReduceMax", [turned], turned.wide.max(1), axis=1, keep_dims=False)
    return g


def test_encoding_and_key_order():
    g = small_graph()
    g.check(text="\ufeff" + json.dumps(g.describe(), indent=2).replace("\n", "\r\n"))
    g.check(text=json.dumps(g.describe(), sort_keys=True))


def test_op_order():
    g = small_graph()
    g.ops.reverse()
    g.check()


def test_operand_groups_and_hints():
    g = small_graph()
    add = g.ops[0]
    add["input_desc"] = [[tensor for group in add["input_desc"] for tensor in group]]
    add["attr"] = [{"name": "visited", "value": {"any": ["thing"]}}]
    for tensor in add["input_desc"][0]:
        del tensor["format"]
    g.header.update(process="cuda", symbol_calc_expr={}, graph_mode="composite")
    g.check()


def test_deeply_nested_hint():
    g = small_graph()
    g.check(text=json.dumps(g.describe())[:-1] + ', "hint": ' + "[" * 10**5 + "]" * 10**5 + "}")


def test_long_chain_in_reverse():
    g = Graph()
    x = g.input(np.arange(6, dtype=np.int32))
    for step in range(20000):
        x = g.op("Reshape", [x], x.array.reshape(2 + step % 2, -1), output=False)
    g.op("Neg", [x], -x.array)
    g.ops.reverse()
    g.check()


run_tests(globals())
