"""Sorting, searching and selecting. −0 equals +0, and NaNs are equal and last, in either direction."""

import operator
from typing import Any, Literal, cast, overload

import numpy as np

from .. import _core
from .._arrays import Array, Operand
from .._devices import as_either, beside, empty_beside, gpu_of, on_host, shaped
from .lanes import as_numbers, as_type, bits, copied, flat, lanes_along, segments_of, typed


def sort(
    x: Operand,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Operand | None = None,
) -> Array:
    """A sorted copy; with offsets, of each segment between them. It is stable whatever `kind` and `stable` say."""
    moved, lanes = lanes_along("sort", x, axis)
    keys = flat(copied(moved))
    _core.sort_segments(typed(keys), segments_of("sort", lanes, offsets), bool(descending))
    return lanes.restored(keys)


def argsort(
    x: Operand, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None, descending: bool = False
) -> Array:
    """The places of the items in sorted order. It is stable whatever `kind` and `stable` say."""
    moved, lanes = lanes_along("argsort", x, axis)
    if gpu_of(moved) is not None and lanes.count > 1:  # One sort of all the lanes, not a launch for each.
        places = beside(moved, np.tile(np.arange(lanes.length), lanes.count))
        _core.sort_with_places(typed(flat(copied(moved))), bits(places), lanes.offsets(), bool(descending))
    else:
        places = empty_beside(moved, [moved.size], np.int64)
        _core.argsort_lanes(typed(flat(moved)), lanes.count, bool(descending), bits(places))
    return lanes.restored(places)


def partition(x: Operand, kth: int, axis: int | None = -1) -> Array:
    """A copy with item `kth` where a sort would put it, no greater item before it, and no lesser one after."""
    moved, lanes = lanes_along("partition", x, axis)
    kth = operator.index(kth)
    if lanes.length == 0:
        return lanes.restored(flat(copied(moved)))
    if not -lanes.length <= kth < lanes.length:
        raise ValueError(f"partition: kth is {kth}, but the axis has {lanes.length} items")
    keys = flat(copied(moved))
    _core.partition_lanes(typed(keys), lanes.count, kth % lanes.length)
    return lanes.restored(keys)


def top_k(x: Operand, k: int, axis: int | None = -1, *, largest: bool = True) -> tuple[Array, Array]:
    """The k largest or smallest items in order, and their places. Of equal items, the earlier comes first."""
    moved, lanes = lanes_along("top_k", x, axis)
    if not 0 <= operator.index(k) <= lanes.length:
        raise ValueError(f"top_k: k is {k}, but the axis has {lanes.length} items")
    items, places = (empty_beside(moved, [lanes.count * k], dtype) for dtype in (moved.dtype, np.int64))
    _core.top_of_lanes(typed(flat(moved)), lanes.count, bool(largest), bits(items), bits(places))
    return lanes.restored(items, k), lanes.restored(places, k)


def searchsorted(a: Operand, v: Operand, side: Literal["left", "right"] = "left") -> Any:
    """Where each item of v would go in the sorted array a: before its equals, or after them."""
    a, v = as_numbers("searchsorted", a), as_numbers("searchsorted", v)
    if a.ndim != 1 or side not in ("left", "right"):
        raise ValueError("searchsorted: a must have one axis, and side must be 'left' or 'right'")
    dtype = np.promote_types(a.dtype, v.dtype)
    a, v = beside(v, a), beside(a, v)
    if dtype.kind == "f" and a.dtype.kind in "iu" and v.dtype.kind in "iu":  # No type holds both.
        items, signed = on_host(v), a.dtype.kind == "i"
        is_beyond = items > np.uint64(np.iinfo(a.dtype).max) if signed else items < 0
        within = on_host(searchsorted(a, items.astype(a.dtype), side))
        return shaped(beside(a, np.where(is_beyond, a.size if signed else 0, within)), v.shape)
    places = empty_beside(a, [v.size], np.int64)
    _core.search(typed(as_type(a, dtype)), bits(flat(as_type(v, dtype))), side == "right", bits(places))
    return shaped(places, v.shape)


def run_length_encode(x: Operand) -> tuple[Array, Array]:
    """The first item of each run of equal neighbours, and the run's length. `numpy.repeat` undoes it."""
    x = flat(as_numbers("run_length_encode", x))
    firsts, lengths = empty_beside(x, [x.size], x.dtype), empty_beside(x, [x.size], np.int64)
    count = _core.encode_runs(typed(x), bits(firsts), bits(lengths))
    if gpu_of(x) is not None:
        return copied(firsts[:count]), copied(lengths[:count])
    for result in firsts, lengths:
        result.resize(count, refcheck=False)
    return firsts, lengths


@overload
def unique(x: Operand, *, return_counts: Literal[False] = False) -> Array: ...
@overload
def unique(x: Operand, *, return_counts: Literal[True]) -> tuple[Array, Array]: ...
def unique(x: Operand, *, return_counts: bool = False) -> Array | tuple[Array, Array]:
    """The distinct items in order, and perhaps how often each occurs."""
    items, counts = run_length_encode(sort(as_numbers("unique", x), axis=None))
    return (items, counts) if return_counts else items


def select(x: Operand, mask: Operand, axis: int | None = None) -> Array:
    """`x[mask]` for a mask of x's shape; or with an axis, the slices along it for which the mask is true."""
    x, mask = as_either(x), as_either(mask)
    x, flags = cast(Array, beside(mask, x)), as_type(beside(x, mask), np.dtype(bool))
    is_direct = axis is None and not x.dtype.hasobject and x.itemsize in (1, 2, 4, 8)
    if gpu_of(x) is not None and not is_direct:
        raise TypeError("select: on a GPU there is no axis, and items have at most 8 bytes")
    shape = x.shape if axis is None else np.moveaxis(x, axis, 0).shape[:1]
    if flags.shape != shape:
        raise ValueError(f"select: the mask has shape {flags.shape}, but must have {shape}")
    if not is_direct:
        return x.take(select(np.arange(flags.size), flat(flags)), axis)
    if gpu_of(x) is not None:
        room = empty_beside(x, [x.size], x.dtype)
        return copied(room[: _core.select_items(bits(flat(x)), bits(flat(flags)), bits(room))])
    chosen = np.empty(np.count_nonzero(flags), x.dtype)
    _core.select_items(flat(as_numbers("select", bits(x))), bits(flat(flags)), bits(chosen))
    return chosen
