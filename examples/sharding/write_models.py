"""Writes a transformer block and an embedding table as ONNX: python write_models.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

BLOCK = """
<ir_version: 10, opset_import: ["": 23]>
block (float[batch, length, 768] x) => (float[batch, length, 768] y) {
    normal = LayerNormalization(x, gain)
    q = MatMul(normal, query)
    k = MatMul(normal, key)
    v = MatMul(normal, value)
    mixed = Attention<q_num_heads = 12, kv_num_heads = 12, is_causal = 1>(q, k, v)
    attended = MatMul(mixed, out)
    middle = Add(x, attended)
    again = LayerNormalization(middle, gain)
    wide = MatMul(again, up)
    shifted = Add(wide, up_bias)
    active = Gelu(shifted)
    narrow = MatMul(active, down)
    y = Add(middle, narrow)
}"""
EMBEDDING = """
<ir_version: 10, opset_import: ["": 23]>
embedding (int64[batch, items] ids) => (float[batch, 64] y) <int64[1] axes = {1}> {
    rows = Gather(table, ids)
    y = ReduceSum<keepdims = 0>(rows, axes)
}"""


def write(path: Path, text: str, **shapes: tuple[int, ...]) -> None:
    model = onnx.parser.parse_model(text)
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        weight = random.standard_normal(shape, np.float32) / 28
        model.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
    onnx.save(model, path)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    square = dict.fromkeys(("query", "key", "value", "out"), (768, 768))
    widths = {"gain": (768,), "up": (768, 3072), "up_bias": (3072,), "down": (3072, 768)}
    write(folder / "block.onnx", BLOCK, **square, **widths)
    write(folder / "embedding.onnx", EMBEDDING, table=(100_003, 64))
