"""The back end of `torch.compile(backend="ingot")`. See docs/pytorch.md."""

from ingot.torch._backend import backend
from ingot.torch._clipping import make_clipping_traceable as _make_clipping_traceable
from ingot.torch._report import Fallback, GraphReport, report

__all__ = ["Fallback", "GraphReport", "backend", "report"]

_make_clipping_traceable()
