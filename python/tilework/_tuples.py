"""Nested tuples of integers, which are the shapes, strides and coordinates of layouts."""

import math
from abc import ABC
from typing import Any, TypeAlias

IntTuple: TypeAlias = "int | tuple[IntTuple, ...]"
Coordinate: TypeAlias = "int | None | tuple[Coordinate, ...]"


class Integer(ABC):  # noqa: B024
    """What `is_int` accepts. `Integer.register` adds a class."""


Integer.register(int)


def is_int(x: object) -> bool:
    return isinstance(x, Integer)


def signum(a: int) -> int:
    return (a > 0) - (a < 0)


def shiftl(a: int, s: int) -> int:
    """A negative count shifts the other way."""
    return a << s if s >= 0 else a >> -s


def shiftr(a: int, s: int) -> int:
    return shiftl(a, -s)


def is_tuple(x: object) -> bool:
    return isinstance(x, tuple)


def flatten(nested: Coordinate) -> tuple[Any, ...]:
    """The leaves, from left to right."""
    return tuple(leaf for part in nested for leaf in flatten(part)) if isinstance(nested, tuple | list) else (nested,)


def has_none(coordinate: Coordinate) -> bool:
    return None in flatten(coordinate)


def product(nested: IntTuple) -> int:
    return int(math.prod(flatten(nested)))


def tuple_max(nested: IntTuple) -> int:
    return int(max(flatten(nested)))


def inner_product(a: IntTuple, b: IntTuple) -> int:
    return int(sum(x * y for x, y in zip(flatten(a), flatten(b), strict=True)))


def elem_scale(a: IntTuple, b: IntTuple) -> Any:
    """Each integer of `a` times the product of the part of `b` in its place."""
    if not isinstance(a, tuple):
        return a * product(b)
    if not isinstance(b, tuple):
        raise ValueError(f"elem_scale: {b} is not nested as {a} is")
    return tuple(elem_scale(*pair) for pair in zip(a, b, strict=True))


def prefix_product(a: IntTuple, init: int = 1) -> Any:
    """The column-major strides of a shape, starting from `init`."""
    if not isinstance(a, tuple):
        return init
    return tuple(prefix_product(mode, init * product(a[:k])) for k, mode in enumerate(a))


def shape_div(a: IntTuple, b: IntTuple) -> Any:
    """The shape that is left of `a` when every bth index is taken; mode by mode if both are tuples."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return tuple(shape_div(*pair) for pair in zip(a, b, strict=True))
    step = product(b)
    if isinstance(a, tuple):
        return tuple(shape_div(mode, shape_div(step, a[:k])) for k, mode in enumerate(a))
    if a % step and step % a:
        raise ValueError(f"shape_div: neither of {a} and {step} divides the other")
    return max(a // step, 1)


def slice_(crd: Coordinate, trg: Any) -> tuple[Any, ...]:
    """The parts of `trg` that the coordinate has None for."""
    if isinstance(crd, tuple):
        return tuple(kept for pair in zip(crd, trg, strict=True) for kept in slice_(*pair))
    return (trg,) if crd is None else ()
