"""A fault of the library behind PyTorch's convolutions on a CPU, which the back end avoids."""

import torch
from torch.fx import Node

from ingot.torch._meta import example, hint

WIDEST_CHANNEL_BLOCK = 16


def breaks_with_channels_last(node: Node) -> bool:
    """Whether oneDNN would write past its workspace, and so give a wrong gradient or crash.

    It does for the gradient of a strided 1x1 filter that has less than a block of channels:
    https://github.com/uxlfoundation/oneDNN/issues/6035
    """
    if node.target is not torch.ops.aten.convolution_backward.default or not node.args[-1][1]:
        return False
    weight, steps = example(node.args[2]), node.args[4]
    channels, *taps = map(hint, weight.shape[1:])
    is_strided = max(map(hint, steps)) > 1
    return weight.is_cpu and is_strided and max(taps) == 1 and channels < WIDEST_CHANNEL_BLOCK
