"""The ways to get a matrix. Without a grid, it lies on the squarest of all the job's ranks."""

import operator
from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from .._arrays import Operand, converted, is_usable
from .._devices import as_either_output, on_host
from .._linalg.matrices import inexact
from . import _native
from ._grid import Grid, grid_or_default
from ._matrix import Block, Matrix, empty

_DECIMAL_MARKS = None, ".", ","


def zeros(
    shape: int | Sequence[int], dtype: DTypeLike = float, *, grid: Grid | None = None, block: Block = None
) -> Matrix:
    """Fill it through its `local` and `indices`."""
    a = empty("zeros", shape, dtype, grid_or_default(grid), block)
    _native.fill_zeros(a._spread)
    return a


def random(
    shape: int | Sequence[int],
    dtype: DTypeLike = float,
    *,
    seed: int = 0,
    grid: Grid | None = None,
    block: Block = None,
) -> Matrix:
    """Uniform in [-1, 1). An element depends only on the seed and on its row and column."""
    a = empty("random", shape, dtype, grid_or_default(grid), block)
    _native.fill_random(a._spread, operator.index(seed) % 2**64)
    return a


def scatter(whole: Operand | None, root: int = 0, *, grid: Grid | None = None, block: Block = None) -> Matrix:
    """The root's matrix or vector. What the other ranks give is ignored."""
    grid = grid_or_default(grid)
    is_root = grid.rank == grid._root("scatter", root)

    def prepare() -> Any:
        array = on_host(whole if is_root else ())
        return converted(array, inexact("scatter", array.dtype))

    array = grid._together(prepare)
    shape, dtype = grid._comm.bcast((array.shape, array.dtype), root)
    a = empty("scatter", shape, dtype, grid, block)
    _native.scatter(array if is_root else np.empty((0, 0), dtype), a._spread, root)
    return a


def load(
    path: str | PathLike[str],
    dtype: DTypeLike | None = None,
    *,
    grid: Grid | None = None,
    block: Block = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
) -> Matrix:
    """Reads .npy, Matrix Market or a table, by default in double precision. The last two settle an ambiguous table."""
    if decimal not in _DECIMAL_MARKS:
        raise ValueError(f"load: decimal is {decimal!r}, but must be '.' or ','")
    grid = grid_or_default(grid)
    grid._call_roll()
    reader = _native.open(grid._native, path, _DECIMAL_MARKS.index(decimal), header)
    if dtype is None:
        dtype = complex if reader.is_complex else float
    a = empty("load", reader.extents[: 1 if reader.is_vector else 2], dtype, grid, block)
    reader.read(a._spread)
    return a


def from_descriptor(local: Any, descriptor: Sequence[int], grid: Grid) -> Matrix:
    """A view of a ScaLAPACK program's local array, on a grid with the shape and order of its BLACS context."""

    def wrap() -> Matrix:
        if len(descriptor) != 9:
            raise ValueError(f"from_descriptor: the descriptor has {len(descriptor)} numbers, but must have 9")
        rows, cols = grid._native.axes_of([operator.index(number) for number in descriptor])
        array, m, n = as_either_output(local, "local"), rows.count(grid.position[0]), cols.count(grid.position[1])
        if array.ndim != 2 or array.shape[0] < m or array.shape[1] < n:
            raise ValueError(f"from_descriptor: local has shape {array.shape}, but this rank holds {(m, n)}")
        if not is_usable(array, inexact("from_descriptor", array.dtype)):
            raise TypeError(
                f"from_descriptor: local holds {array.dtype}, but must hold aligned floats or complex numbers"
            )
        return Matrix(grid, array[:m, :n], rows, cols)

    return grid._together(wrap)
