"""An array as the primitives take it: one row of numbers, in which the lanes along some axes lie end to end."""

import math
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.exceptions import AxisError

from .. import _core
from .._arrays import Array, DType, Operand, converted
from .._devices import as_either, empty_beside, on_host
from .._gpu import GpuArray

Axes: TypeAlias = int | Sequence[int] | None

_TYPES = {np.dtype(name): member for name, member in _core.NumberType.__members__.items() if name != "bfloat16"}
_TYPES[np.dtype(bool)] = _core.NumberType["int8"]


def type_of(call: str, dtype: DType) -> _core.NumberType:
    if dtype in _TYPES:
        return _TYPES[dtype]
    if dtype.name == "bfloat16":
        return _core.NumberType["bfloat16"]
    raise TypeError(f"{call}: arrays of {dtype} are not supported; only booleans, integers and real numbers are")


def as_numbers(call: str, x: Operand) -> Array:
    array = as_either(x)
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    type_of(call, dtype)
    return converted(array, dtype)


def bits(x: Any) -> Any:
    """An array as the core takes it."""
    unsigned = x.view(f"u{x.itemsize}")
    return unsigned._capsule() if isinstance(x, GpuArray) else unsigned


def typed(x: Array) -> tuple[Array, _core.NumberType]:
    return bits(x), type_of("", x.dtype)


def as_type(x: Array, dtype: DType) -> Array:
    if isinstance(x, np.ndarray) or x.dtype == dtype:
        return converted(x, dtype)
    if dtype.kind == "b":
        raise TypeError(f"on a GPU, masks and logical operations take booleans, not {x.dtype}")
    result: Array = empty_beside(x, [x.size], dtype)
    _core.convert(typed(flat(x)), typed(result))
    return result.reshape(x.shape)


def copied(x: Array) -> Array:
    """In C order. The library's copy is tiled and threaded, which a transposition needs."""
    if x.ndim > _core.max_rank or not isinstance(x, np.ndarray):
        return x.copy()
    result = np.empty(x.shape, x.dtype)
    _core.copy_array(bits(x), bits(result))
    return result


def flat(x: Array) -> Array:
    return x if x.ndim == 1 else (x if x.flags.c_contiguous else copied(x)).reshape([x.size])


def as_offsets(call: str, offsets: Operand) -> Array:
    array = on_host(offsets)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size > 0):
        raise ValueError(f"{call}: offsets must be a list of integers")
    return converted(array, np.dtype(np.int64))


class Lanes:
    """The lanes along some axes of a shape. None stands for all the axes."""

    def __init__(self, call: str, shape: tuple[int, ...], axis: Axes) -> None:
        if not shape and axis in (0, -1):
            axis = None
        named = range(len(shape)) if axis is None else axis if isinstance(axis, Sequence) else [axis]
        for each in named:
            if not -len(shape) <= operator.index(each) < len(shape):
                raise AxisError(each, len(shape), call)
        along = sorted({each % len(shape) for each in named})
        if len(along) < len(named):
            raise ValueError(f"{call}: an axis is named twice")
        across = [each for each in range(len(shape)) if each not in along]
        self._order = across + along
        self.shape = tuple(shape[each] for each in across)
        self.kept_shape = tuple(1 if each in along else extent for each, extent in enumerate(shape))
        self.count = math.prod(self.shape)
        self.length = math.prod(shape[each] for each in along)

    def offsets(self) -> Array:
        return np.arange(self.count + 1) * self.length

    def moved(self, x: Array) -> Array:
        """With the lanes' axes last."""
        return x.transpose(self._order)

    def restored(self, row: Array, length: int | None = None) -> Array:
        """From lanes along one axis, which may have a new length."""
        stacked = row.reshape([*self.shape, self.length if length is None else length])
        result = stacked.transpose([self._order.index(axis) for axis in range(stacked.ndim)])
        return result if result.flags.c_contiguous else copied(result)


def lanes_along(call: str, x: Operand, axis: int | None) -> tuple[Array, Lanes]:
    """The numbers with that axis last, and its lanes. Without an axis the array is flattened."""
    array = as_numbers(call, x)
    if axis is None or array.ndim == 0:
        array, axis = flat(array), axis or 0
    lanes = Lanes(call, array.shape, operator.index(axis))
    return lanes.moved(array), lanes


def segments_of(call: str, lanes: Lanes, offsets: Operand | None) -> Array:
    """The offsets of the lanes; or the caller's own, which must cut the whole of a single lane."""
    if offsets is None:
        return lanes.offsets()
    bounds = as_offsets(call, offsets)
    if lanes.shape or bounds.size == 0 or bounds[0] != 0 or bounds[-1] != lanes.length:
        raise ValueError(f"{call}: offsets must run from 0 to the length of an array of one axis")
    return bounds
