"""The products, convolutions and attention that PyTorch's own kernels run better."""

import functools
import math
from pathlib import Path

import torch
from torch.fx import Node

from ingot.torch._meta import example, hint, require
from ingot.torch._onednn import breaks_with_channels_last
from ingot.torch._settings import Settings

aten = torch.ops.aten
ATTENTION = aten._scaled_dot_product_flash_attention_for_cpu
ATTENTION_BACKWARD = aten._scaled_dot_product_flash_attention_for_cpu_backward
HEAVY = {aten.mm, aten.addmm, aten.bmm, aten.baddbmm, aten.convolution, aten.convolution_backward}
HEAVY |= {ATTENTION, ATTENTION_BACKWARD}
# In training, Ingot stores the scores of all heads, and PyTorch's tiled kernel does not.
MOST_SCORES = 1024 * 1024
# A filter's gradient is a product, which is shared out in tasks of about this many sums.
TASK_ELEMENTS = 256 * 48


@functools.cache
def _multiplies_natively(dtype: torch.dtype) -> bool:
    features = {torch.bfloat16: ["avx512_bf16", "amx_bf16"], torch.float16: ["amx_fp16"]}
    return any(name in Path("/proc/cpuinfo").read_text() for name in features.get(dtype, []))


def require_faster(node: Node, settings: Settings) -> None:
    packet = getattr(node.target, "overloadpacket", None)
    if packet not in HEAVY or breaks_with_channels_last(node):
        return
    first = example(node.args[0])
    require(not settings.is_gpu(first.device), "it calls the same libraries on a GPU")
    require(not _multiplies_natively(first.dtype), "it has this processor's 16-bit products")
    if packet is aten.convolution_backward and node.args[-1][1]:
        tasks = math.ceil(hint(example(node.args[2]).numel()) / TASK_ELEMENTS)
        require(2 * tasks >= torch.get_num_threads(), "it shares a small filter among more threads")
    if packet in (ATTENTION, ATTENTION_BACKWARD):
        trains = packet is ATTENTION_BACKWARD or any(x.args[1] == 1 and x.users for x in node.users)
        scores = hint(first.shape[-2]) * hint(example(node.args[2]).shape[-2])
        require(not trains or scores <= MOST_SCORES, "it needs less memory on long sequences")
