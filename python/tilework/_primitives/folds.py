"""Reductions, scans and histograms."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Array, DType, Operand, is_usable
from .._devices import as_either, as_either_output, beside, empty_beside, finish, gpu_of, on_host, shaped
from .lanes import Axes, Lanes, as_numbers, as_type, bits, flat, lanes_along, segments_of, type_of, typed
from .sorts import run_length_encode, searchsorted, sort

Op: TypeAlias = Literal[
    "sum",
    "product",
    "min",
    "max",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "logical_and",
    "logical_or",
    "logical_xor",
]

_BITWISE = {"bitwise_and": -1, "bitwise_or": 0, "bitwise_xor": 0}
_IDENTITIES = {"sum": 0, "product": 1, "min": np.inf, "max": -np.inf, **_BITWISE}
_ON_BOOLEANS = {"sum": "or", "product": "and", "min": "and", "max": "or"}
_WIDER = {"i": np.int64, "u": np.uint64, "b": np.int64}


class _Fold:
    """An operation, in the type that NumPy would give its result."""

    def __init__(self, call: str, op: str, items: DType, dtype: DTypeLike | None) -> None:
        op = "product" if op == "prod" else op
        if not isinstance(op, str) or op.replace("logical", "bitwise") not in _IDENTITIES:
            raise ValueError(f"{call}: op is {op!r}, but must be one of {', '.join(get_args(Op))}")
        widens = op in ("sum", "product") and items.kind in _WIDER
        self.dtype = np.dtype(
            bool if "logical" in op else dtype if dtype is not None else _WIDER[items.kind] if widens else items
        )
        type_of(call, self.dtype)
        if self.dtype == bool:
            op = "bitwise_" + _ON_BOOLEANS.get(op, op.split("_")[-1])
        elif op in _BITWISE and self.dtype.kind not in "iu":
            raise TypeError(f"{call}: arrays of {self.dtype} have no {op}")
        self.operation = _core.Operation[op]

    def identity(self) -> Array:
        identity = _IDENTITIES[self.operation.name]
        if self.dtype.kind in "iu" and self.operation.name in ("min", "max"):
            limits = np.iinfo(self.dtype.name)
            return np.array([limits.max if identity > 0 else limits.min], self.dtype)
        return np.array([identity]).astype(self.dtype)

    def items(self, x: Array) -> tuple[Array, _core.NumberType]:
        """The kernels widen as they go; any other conversion comes first."""
        wider = _WIDER.get(x.dtype.kind, np.float32 if x.itemsize == 2 else np.float64)
        return typed(flat(x if self.dtype == wider else as_type(x, self.dtype)))


def reduce(
    x: Operand,
    op: Op = "sum",
    dtype: DTypeLike | None = None,
    *,
    axis: Axes = None,
    keepdims: bool = False,
    offsets: Operand | None = None,
) -> Any:
    """As `numpy.sum`, `prod`, `min`, `max` and so on. With offsets, one result for each segment between them."""
    x = as_numbers("reduce", x)
    fold, lanes = _Fold("reduce", op, x.dtype, dtype), Lanes("reduce", x.shape, axis)
    if op in ("min", "max") and lanes.length == 0 and offsets is None:
        raise ValueError(f"reduce: an empty array has no {op}")
    bounds = segments_of("reduce", lanes, offsets)
    totals = empty_beside(x, [bounds.size - 1], fold.dtype)
    _core.reduce_segments(fold.items(lanes.moved(x)), bounds, typed(totals), bits(fold.identity()), fold.operation)
    return totals if offsets is not None else shaped(totals, lanes.kept_shape if keepdims else lanes.shape)


def reduce_by_key(
    keys: Operand, values: Operand, op: Op = "sum", dtype: DTypeLike | None = None
) -> tuple[Array, Array]:
    """The first key of each run of equal neighbours, and the reduction of the run's values."""
    keys, values = as_numbers("reduce_by_key", keys), as_numbers("reduce_by_key", values)
    if keys.ndim != 1 or keys.shape != values.shape:
        raise ValueError(
            f"reduce_by_key: keys have shape {keys.shape} and values {values.shape}, but both must be (n,)"
        )
    firsts, lengths = run_length_encode(keys)
    offsets = np.zeros(lengths.size + 1, np.int64)
    scan(on_host(lengths), out=offsets[1:])
    return firsts, reduce(values, op, dtype, offsets=offsets)


def _checked_output(out: Operand, x: Array, shape: tuple[int, ...]) -> Array:
    target: Array = as_either_output(out, "scan: out")
    if gpu_of(target) != gpu_of(x):
        raise ValueError("scan: out must be on the same device as x")
    if target.shape != shape:
        raise ValueError(f"scan: out has shape {target.shape}, but the result has {shape}")
    if gpu_of(x) is None and np.shares_memory(target, x):
        is_alike = target.strides == x.strides or (target.flags.c_contiguous and x.flags.c_contiguous)
        if not (is_alike and target.ctypes.data == x.ctypes.data and target.itemsize == x.itemsize):
            raise ValueError("scan: out partly overlaps x; it must be the same items, or share none")
    return target


def scan(
    x: Operand,
    op: Op = "sum",
    dtype: DTypeLike | None = None,
    out: Operand | None = None,
    *,
    axis: int | None = None,
    exclusive: bool = False,
    offsets: Operand | None = None,
) -> Array:
    """Running totals, as `numpy.cumsum` and `ufunc.accumulate`. With offsets, they start again in each segment.

    An exclusive scan leaves out each item from its own total, and starts with the operation's identity.
    """
    x = as_either(x)
    moved, lanes = lanes_along("scan", x, axis)
    target = None if out is None else _checked_output(out, x, moved.shape if axis is None or x.ndim == 0 else x.shape)
    if target is not None and dtype is None:
        dtype = np.promote_types(moved.dtype, target.dtype)
    fold = _Fold("scan", op, moved.dtype, dtype)
    bounds = segments_of("scan", lanes, offsets)

    place = None if target is None else lanes.moved(target)
    if place is not None and not (is_usable(place, fold.dtype) and (place.ndim == 1 or place.flags.c_contiguous)):
        place = None
    totals = empty_beside(x, [x.size], fold.dtype) if place is None else flat(place)
    initial = bits(fold.identity()) if exclusive else None
    _core.scan_segments(fold.items(moved), bounds, typed(totals), initial, fold.operation)
    if target is None:
        return lanes.restored(totals)
    if place is None and isinstance(target, np.ndarray):
        np.copyto(target, lanes.restored(totals), casting="unsafe")
    elif place is None:
        target.assign(as_type(lanes.restored(totals), target.dtype))
    finish(target)
    return target


def _find_extremes(call: str, x: Operand, axis: int | None, keepdims: bool) -> Any:
    x = as_numbers(call, x)
    lanes = Lanes(call, x.shape, axis)
    if lanes.length == 0:
        raise ValueError(f"{call}: an empty array has no such place")
    places = empty_beside(x, [lanes.count], np.int64)
    _core.find_extremes(typed(flat(lanes.moved(x))), call == "argmax", bits(places))
    return shaped(places, lanes.kept_shape if keepdims else lanes.shape)


def argmin(x: Operand, axis: int | None = None, *, keepdims: bool = False) -> Any:
    """The place of the first least item, or of the first NaN."""
    return _find_extremes("argmin", x, axis, keepdims)


def argmax(x: Operand, axis: int | None = None, *, keepdims: bool = False) -> Any:
    """The place of the first greatest item, or of the first NaN."""
    return _find_extremes("argmax", x, axis, keepdims)


def histogram(
    x: Operand, bins: int | str | Operand = 10, range: tuple[float, float] | None = None, density: bool = False
) -> tuple[Array, Array]:
    """The counts and the edges of the bins, as `numpy.histogram`."""
    x = flat(as_numbers("histogram", x))
    x = x.view(np.uint8) if x.dtype == bool else as_type(x, np.dtype("f4")) if x.dtype.name == "bfloat16" else x
    if range is None and x.size > 0 and isinstance(bins, int | np.integer):
        range = on_host(reduce(x, "min")).flat[0], on_host(reduce(x, "max")).flat[0]
    sample = on_host(x) if isinstance(bins, str) else np.empty(0, x.dtype)
    edges = np.histogram_bin_edges(sample, bins if isinstance(bins, int | str) else on_host(bins), range)
    if edges.dtype.kind in "iu" and edges.size > 1 and max(-int(edges[0]), int(edges[-1])) >= 2**53:
        ordered = sort(x)  # The kernel compares doubles, which could not tell these edges from their neighbours.
        starts, end = searchsorted(ordered, edges[:-1]), searchsorted(ordered, edges[-1], "right")
        counts = np.diff(np.append(on_host(starts), on_host(end)))
    else:
        counts = empty_beside(x, [max(edges.size - 1, 0)], np.int64)
        _core.count_in_bins(typed(x), bits(beside(x, edges.astype(np.float64))), bits(counts))
    if density:
        counts = on_host(counts) / np.diff(edges).astype(float) / on_host(counts).sum()
    return beside(x, counts), beside(x, edges)
