"""`ingot.jit`: keeps the compiled models for each rank and type that a function is called with."""

from __future__ import annotations

import functools
import types
import weakref
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, Unpack, overload

from ingot._active import active
from ingot._options import Format, Keywords, Options
from ingot._runtime import Model, flat_key
from ingot._trees import key_of, objects_in, shape_of

if TYPE_CHECKING:
    from ingot._tracing.program import Program

P = ParamSpec("P")
R = TypeVar("R")


class Function(Generic[P, R]):
    """What `ingot.jit` makes of a function."""

    def __init__(self, function: Callable[P, R], options: Options, dynamic: bool) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._options = options
        self._dynamic = dynamic and options.sharding is None
        self._compiled: dict[Hashable, tuple[list[Model], Program]] = {}

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if active.trace:  # Called by another function, whose graph it joins.
            return self._function(*args, **kwargs)
        leaves: Any = args
        key: Hashable = None if kwargs else flat_key(args)
        if key is None:
            leaves = []
            key = (
                key_of((args, kwargs), leaves)
                if kwargs
                else (None, *[key_of(x, leaves) for x in args])
            )
        if not self._dynamic:
            key = key, *map(shape_of, leaves)
        try:
            found = self._compiled.get(key)
        except TypeError as error:
            raise TypeError(f"an argument that is not an array is compiled in: {error}") from None
        if found is None:
            if self._options.sharding is not None:
                raise TypeError(
                    "a share does not tell the shape of the whole: give compile() arguments of "
                    "the whole shapes, and call the model that it returns on the shares"
                )
            program = self._trace(args, kwargs)
            found = self._compiled[key] = self._options.compile(*program.take_graphs()), program
            for static in objects_in(key):
                weakref.finalize(static, self._compiled.pop, key, None)
        models, program = found
        if program.captured:
            leaves = [*leaves, *program.captured]
        try:
            outputs = models[0](*leaves)
        except ValueError:  # Raised before anything is written.
            outputs = None
        outputs = outputs or models[-1](*leaves)
        result: R = outputs[-1] if program.returns_last_output else program.present(outputs)
        return result

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def compile(self, /, *args: P.args, **kwargs: P.kwargs) -> Model:
        """A model to save. It serves the arguments of any size that broadcast as these do."""
        return self._options.compile(self._trace(args, kwargs).take_graphs()[0])[0]

    def explain(self, /, *args: Any, format: Format = "text", **kwargs: Any) -> str:
        """The kernels for arguments like these, and why each boundary is there."""
        return self._options.explain(self._trace(args, kwargs).take_graphs()[0], format)

    def _trace(self, args: Any, kwargs: Any) -> Program:
        from ingot._tracing.program import Program

        return Program(self._function, args, kwargs, self._dynamic)


@overload
def jit(
    function: Callable[P, R], /, *, dynamic: bool = True, **options: Unpack[Keywords]
) -> Function[P, R]: ...
@overload
def jit(
    *, dynamic: bool = True, **options: Unpack[Keywords]
) -> Callable[[Callable[P, R]], Function[P, R]]: ...
def jit(
    function: Callable[P, R] | None = None, /, *, dynamic: bool = True, **options: Unpack[Keywords]
) -> Any:
    """Compiles a function of NumPy arrays, once for each rank and type.

    That serves every size. With `dynamic=False`, each shape gets code of its own.
    """
    wrap = functools.partial(Function, options=Options(**options), dynamic=dynamic)
    return wrap if function is None else wrap(function)
