"""What a rule is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from ingot._compiler import Size
from ingot.torch._builder import Builder
from ingot.torch._meta import DTYPES, is_known, require, tensors_in
from ingot.torch._value import Value, widened

Build = TypeVar("Build", bound=Callable[..., Any])


@dataclass(frozen=True)
class Op:
    """One use of an op, with the fake tensors of its result and its positional arguments."""

    builder: Builder
    result: Any
    examples: Any

    @property
    def dtype(self) -> str:
        return DTYPES[tensors_in(self.result)[0].dtype]

    @property
    def working(self) -> str:
        return widened(self.dtype)

    @property
    def shape(self) -> list[Size]:
        return list(map(self.builder.size, tensors_in(self.result)[0].shape))

    def operand(self, x: Any, dtype: str) -> Value:
        """A tensor or a number of any kind."""
        return x.to(dtype) if isinstance(x, Value) else self.builder.number(x, dtype)

    def is_negative(self, number: Any) -> bool:
        require(is_known(number < 0) or is_known(number >= 0), "the sign of a size is unknown")
        return is_known(number < 0)

    def position(self, index: Any, extent: Size) -> Size:
        """A negative index counts from the end."""
        size = self.builder.size
        return extent - size(-index) if self.is_negative(index) else size(index)


def fixed(*numbers: Any) -> None:
    """For attributes, which no call can pass."""
    require(all(isinstance(x, int | float) for x in numbers), "an attribute is symbolic")


@dataclass(frozen=True)
class Rule:
    build: Callable[..., Any]
    """Takes an `Op` and ATen's arguments. Its results are then cast and reshaped as ATen's are."""
    ignores_first: bool = False
    """The first argument gives only a shape or a type."""
    ignores_strides: bool = False
    """Operands and results may have any layout, even if PyTorch runs the op after all."""
    is_random: bool = False


RULES: dict[Any, Rule] = {}


def overload(name: str) -> Any:
    """`add.Tensor`, or `neg` for `neg.default`."""
    space, _, rest = name.rpartition("::")
    packet, _, variant = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, space or "aten"), packet), variant or "default")


def rule(names: str, **traits: bool) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        RULES.update(dict.fromkeys(map(overload, names.split()), Rule(build, **traits)))
        return build

    return register
