# RUN: %python %s %t
"""Random inputs keep indices in range, also where an expansion computes with them first."""

import json
import sys
from pathlib import Path

import numpy as np
from graph_builder import Graph, ingot, integers, normal

graph = Graph()
graph.op(
    "UnsortedSegmentSum",
    [graph.input(normal(40)), graph.input(integers(0, 2, 40))],
    np.zeros([2]),
    num_segments=2,
)
graph.op(
    "GatherNd",
    [graph.input(normal(2, 3, 4)), graph.input(integers(0, 2, 18, 2))],
    np.zeros([18, 4]),
)
graph.op(
    "TensorScatterAdd",
    [graph.input(normal(2, 3)), graph.input(integers(0, 2, 20, 2)), graph.input(normal(20))],
    np.zeros([2, 3]),
)
path = Path(sys.argv[1] + ".json")
path.write_text(json.dumps(graph.describe()))
for command in ("check", "run"):
    result = ingot(command, path)
    assert result.returncode == 0, result
