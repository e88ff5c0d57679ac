# RUN: %python %s
# RUN: %on_gpu %python %s
"""Inputs that are updated in place, and outputs that are other tensors too."""

import numpy as np
from graph_builder import Graph, constant, normal, run_tests


def test_file_order_decides_what_a_read_sees():
    g = Graph()
    x = g.input(normal(9))
    doubled = g.op("Add", [x, x], 2 * x.wide, output=False)
    g.op("Neg", [x], -x.wide)
    g.op("Assign", [x, doubled], 2 * x.wide, output=False)
    g.op("Neg", [x], -2 * x.wide)
    g.updates(x, 2 * x.wide)
    g.check()


def test_inplace_assign_passes_its_third_operand():
    g = Graph()
    x, y, z = g.input(normal(4)), g.input(normal(4)), g.input(normal(2, 3))
    total = g.op("Add", [x, y], x.wide + y.wide)
    g.op("InplaceAssign", [x, total, z], z.wide, fake_output=False)
    g.op("InplaceAssign", [y, total, total], total.wide, fake_output=True)
    g.updates(x, total.wide)
    g.updates(y, total.wide)
    g.check()


def test_outputs_that_are_inputs_or_repeated():
    g = Graph()
    kept, target = g.input(normal(3)), g.input(normal(1))
    g.input(normal(2))
    assigned = g.op("Assign", [target, constant(7, np.float32)], np.float32([7]))
    g.outputs += [kept, target, assigned, kept]
    g.updates(kept, kept.array)
    g.updates(target, [7])
    g.check()


run_tests(globals())
