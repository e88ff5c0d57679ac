"""Lets Dynamo trace `clip_grad_norm_`, which would otherwise stay outside every graph.

That function groups its tensors with one in C++, which Dynamo cannot see into. It gets a twin in
Python, for all back ends of the process. Eager code still calls the original.
"""

import contextlib
from typing import Any

import torch
from torch.utils import _foreach_utils


def _group_by_device_and_dtype(tensorlistlist: Any, with_indices: bool = False) -> Any:
    groups: dict[Any, tuple[list[list[Any]], list[int]]] = {}
    for position, first in enumerate(tensorlistlist[0]):
        key = first.device, first.dtype
        if key not in groups:
            groups[key] = [[] for _ in tensorlistlist], []
        members, positions = groups[key]
        for own, given in zip(members, tensorlistlist, strict=True):
            if given:
                own.append(given[position])
        if with_indices:
            positions.append(position)
    return groups


def make_clipping_traceable() -> None:
    substitute = torch.compiler.substitute_in_graph(
        _foreach_utils._group_tensors_by_device_and_dtype, skip_signature_check=True
    )
    with contextlib.suppress(ValueError):  # Something else has given it a twin.
        substitute(_group_by_device_and_dtype)
