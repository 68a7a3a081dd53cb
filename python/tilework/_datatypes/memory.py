"""Where a datatype's items lie in an array. Nothing reaches the engine that could touch a byte outside the array."""

import operator
from typing import TypeAlias

import numpy as np

from .. import _core
from .._arrays import Array, Operand
from .._devices import address_of, as_either

Memory: TypeAlias = tuple[int, int, _core.Datatype]
"""The base address, the count and the datatype. The array must outlive its use."""


def _require_plain(call: str, array: Array) -> None:
    if array.dtype.hasobject:
        raise TypeError(f"{call}: an array of {array.dtype} holds references, which cannot be moved as bytes")


def as_memory(call: str, x: Operand) -> Array:
    if isinstance(x, list | tuple | range | int | float | complex | str) and not isinstance(x, np.generic):
        raise TypeError(f"{call}: a {type(x).__name__} has no bytes of its own to move; make it an array of a dtype")
    array: Array = as_either(x)
    return array


def packed_bytes(call: str, array: Array) -> Array:
    _require_plain(call, array)
    if not array.flags.c_contiguous:
        raise ValueError(f"{call}: the packed bytes must be contiguous")
    return array.reshape([array.size]).view(np.uint8)


def span_of(packed: Array) -> tuple[int, int]:
    return address_of(packed), packed.size


def _fills_an_element(item: _core.Datatype, array: Array) -> bool:
    low = item.true_lower_bound()
    return item.extent() == array.itemsize and 0 <= low <= array.itemsize - item.true_extent()


def _strided_items(call: str, item: _core.Datatype, array: Array, count: int | None, origin: int) -> Memory:
    if not _fills_an_element(item, array) or count not in (None, array.size) or origin != 0:
        hint = "; to go by the order in memory, pass its transpose" if array.flags.f_contiguous else ""
        raise ValueError(
            f"{call}: an array that is not contiguous in C order must hold one item in each element, "
            f"all to be moved{hint}"
        )
    for extent, stride in zip(array.shape[::-1], array.strides[::-1], strict=True):
        item = _core.Datatype.hvector(extent, 1, stride, item)
    return address_of(array), 1, item


def items_in(call: str, item: _core.Datatype, array: Array, count: int | None, origin: int) -> Memory:
    _require_plain(call, array)
    # NumPy's integers would wrap around in the sums below.
    count, origin = None if count is None else operator.index(count), operator.index(origin)
    if not array.flags.c_contiguous:
        return _strided_items(call, item, array, count, origin)

    extent = item.extent()
    low = origin + item.true_lower_bound()
    high = low + item.true_extent()
    if count is None:  # As many as fit. Too short an array is an error below, unless it is empty.
        count = max((array.nbytes - high) // extent + 1 if extent > 0 else 1, 1) if array.size > 0 else 0
    last = (count - 1) * extent
    low, high = low + min(last, 0), high + max(last, 0)
    if count <= 0 or item.size() == 0:
        return address_of(array), count, item
    if low < 0 or high > array.nbytes:
        raise ValueError(f"{call}: {count} items span bytes {low} to {high}, but the array has {array.nbytes} bytes")
    return (address_of(array) + origin) % 2**64, count, item
