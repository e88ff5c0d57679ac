"""PyTorch's tensors go in and come out through DLPack."""

# RUN: %torch_python %s %t

import ingot
import torch
from command_line import enter_scratch_folder, graph, op, save_graph, tensor
from expectations import raises

enter_scratch_folder()


def adder(dtype):
    x, y, total = (tensor(name, ["rows", 4], dtype) for name in ("x", "y", "total"))
    ops = [op("Add", [x, y], total), op("Assign", [y, total], tensor("new", ["rows", 4], dtype))]
    doubled = tensor("doubled", ["rows", 4], dtype)
    ops.append(op("Add", [x, x], doubled))
    return ingot.compile(save_graph("add.json", graph([x, y], ops, [doubled])))


for name in "float32", "bfloat16", "int64":
    x = torch.arange(12).to(getattr(torch, name)).reshape(4, 3).T
    y = torch.ones(6, 4, dtype=x.dtype)[::2]
    doubled, updated = adder(name)(x, y)
    assert updated is y and torch.equal(y, x + 1)
    assert torch.equal(torch.from_dlpack(doubled), x + x)
    assert torch.from_dlpack(doubled).data_ptr() == torch.from_dlpack(doubled).data_ptr()
    assert isinstance(doubled, ingot.Array) == (name == "bfloat16")
    assert doubled.__array__().tolist() == (x + x).tolist()

with raises((RuntimeError, BufferError), "require gradient"):
    adder("float32")(torch.ones(1, 4, requires_grad=True), torch.ones(1, 4))
