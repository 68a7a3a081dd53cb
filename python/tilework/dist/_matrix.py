"""A block-cyclic matrix, and its product."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NoReturn, TypeAlias

import numpy as np
from mpi4py import MPI
from numpy.typing import DTypeLike

from .._arrays import Array, DType
from .._gpu import GpuArray
from .._linalg.matrices import inexact
from . import _native
from ._grid import Grid, grid_or_default

Block: TypeAlias = int | tuple[int, int] | None
"""The side of a block, or its height and width. None lets the size and the grid decide."""


@dataclass(eq=False, repr=False)
class Matrix:
    """A matrix or a vector whose blocks are dealt to a grid. `zeros`, `random`, `load` and `scatter` make one."""

    grid: Grid
    local: Any
    """This rank's rows and columns, with two axes: a NumPy array, or on a GPU a `GpuArray`. It may be written to."""
    _rows: _native.Axis
    _cols: _native.Axis
    _is_vector: bool = False

    __array_ufunc__ = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._rows.extent, self._cols.extent)[: self.ndim]

    @property
    def ndim(self) -> int:
        return 1 if self._is_vector else 2

    @property
    def dtype(self) -> DType:
        dtype: DType = self.local.dtype
        return dtype

    @property
    def block(self) -> tuple[int, int]:
        return self._rows.block, self._cols.block

    @property
    def indices(self) -> tuple[Array, Array]:
        """The row and the column of each element of `local`, as a column and a row that broadcast against it."""
        rows, cols = map(_own_indices, (self._rows, self._cols), self.grid.position)
        return rows[:, None], cols[None, :]

    @property
    def T(self) -> Matrix:
        """A view, on the transposed grid."""
        return self if self._is_vector else self._turned()

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Matrix:
        """A view of neighbouring rows and columns."""
        parts = key if isinstance(key, tuple) else (key,)
        if len(parts) > self.ndim or not all(isinstance(part, slice) and part.step in (None, 1) for part in parts):
            raise IndexError("a Matrix takes only a slice without a step for each axis")
        (rows, down), (cols, across) = map(
            _part, (self._rows, self._cols), self.grid.position, (*parts, slice(None), slice(None))
        )
        return replace(self, local=self.local[down, across], _rows=rows, _cols=cols)

    def __setitem__(self, key: slice | tuple[slice, ...], source: Matrix) -> None:
        """Copies a matrix of that shape, however it is dealt out."""
        require_matrices("assignment", source)
        self.grid._call_roll()
        if self.grid._comm.allreduce(_may_overlap(self.local, source.local), MPI.LOR):
            source = source.copy()
        _native.redistribute(source._in(self.dtype)._spread, self[key]._spread)

    def __matmul__(self, other: Matrix) -> Matrix:
        return matmul(self, other)

    def __array__(self, *arguments: object, **options: object) -> NoReturn:
        raise TypeError("a Matrix is spread over several ranks: use its gather(), or its local")

    def __repr__(self) -> str:
        return f"Matrix(shape={self.shape}, dtype={self.dtype}, grid={self.grid.shape}, block={self.block})"

    def copy(self) -> Matrix:
        return self.astype(self.dtype)

    def astype(self, dtype: DTypeLike) -> Matrix:
        wanted = inexact("astype", np.dtype(dtype))

        def convert() -> Any:
            if self.grid.gpu is None:
                return self.local.astype(wanted, order="F")
            turned = self.local.swapaxes(0, 1)
            return (turned.copy() if wanted == self.dtype else turned.astype(wanted)).swapaxes(0, 1)

        return replace(self, local=self.grid._together(convert))

    def conj(self) -> Matrix:
        result = self.copy()
        _native.conjugate(self._spread, result._spread)
        return result

    def redistribute(self, grid: Grid | None = None, block: Block = None) -> Matrix:
        """A copy with other blocks, or on another grid of the same ranks."""
        result = empty("redistribute", self.shape, self.dtype, grid_or_default(grid or self.grid), block)
        result[:] = self
        return result

    def gather(self, root: int | None = 0) -> Array | None:
        """The whole matrix on the root, and None elsewhere. With `root=None` every rank gets it."""
        first = self.grid._root("gather", root or 0)
        extents = (self._rows.extent, self._cols.extent) if root in (None, self.grid.rank) else (0, 0)
        whole = self.grid._together(lambda: np.empty(extents, self.dtype))
        _native.gather(self._spread, whole if self.grid.rank == first else np.empty((0, 0), self.dtype), first)
        if root is None:
            for part in np.array_split(whole.reshape(-1), 1 + whole.size // 2**30):  # MPI's counts have 31 bits.
                self.grid._comm.Bcast(part, first)
        return whole.reshape(self.shape) if root in (None, self.grid.rank) else None

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the format that the name ends in. An existing file is replaced only once the new one is whole."""
        self.grid._call_roll()
        _native.write(path, self._spread, self._is_vector)

    @property
    def _spread(self) -> tuple[_native.Grid, _native.Axis, _native.Axis, Any]:
        return self.grid._native, self._rows, self._cols, self.local

    def _turned(self) -> Matrix:
        """A vector becomes a row."""
        return Matrix(self.grid._transposed(), self.local.swapaxes(0, 1), self._cols, self._rows)

    def _in(self, dtype: DType) -> Matrix:
        return self if dtype == self.dtype else self.astype(dtype)


def _may_overlap(a: Any, b: Any) -> bool:
    if isinstance(a, GpuArray) or isinstance(b, GpuArray):
        return getattr(a, "_owner", None) is getattr(b, "_owner", None)
    return np.may_share_memory(a, b)


def _own_indices(axis: _native.Axis, rank: int) -> Array:
    skipped = _native.Axis(axis.offset, axis.block, axis.ranks)
    rounds, within = np.divmod(skipped.count(rank) + np.arange(axis.count(rank)), axis.block)
    indices: Array = (rounds * axis.ranks + rank) * axis.block + within - axis.offset
    return indices


def _part(axis: _native.Axis, rank: int, wanted: slice) -> tuple[_native.Axis, slice]:
    first, end, _ = wanted.indices(axis.extent)
    part, start = axis.part(first, max(end - first, 0)), axis.count_before(rank, first)
    return part, slice(start, start + part.count(rank))


def require_matrices(call: str, *operands: object) -> None:
    for operand in operands:
        if not isinstance(operand, Matrix):
            raise TypeError(f"{call}: an operand is a {type(operand).__name__}, but must be a Matrix, as from scatter")


def empty(call: str, shape: int | Sequence[int], dtype: DTypeLike, grid: Grid, block: Block) -> Matrix:
    extents = [operator.index(extent) for extent in (shape if isinstance(shape, Sequence) else [shape])]
    if len(extents) not in (1, 2):
        raise ValueError(f"{call}: the shape is {shape}, but must have one axis or two")
    m, n = (*extents, 1)[:2]
    side = grid._native.block_for((m, n if len(extents) == 2 else m)) if block is None else block
    rows, cols = map(
        _native.Axis, (m, n), map(operator.index, side if isinstance(side, Sequence) else (side, side)), grid.shape
    )
    grid._native.check_axes(rows, cols)
    turned, wanted = (cols.count(grid.position[1]), rows.count(grid.position[0])), inexact(call, np.dtype(dtype))
    local = grid._together(
        lambda: np.empty(turned, wanted) if grid.gpu is None else GpuArray.empty(turned, wanted, grid.gpu)
    )
    return Matrix(grid, local.swapaxes(0, 1), rows, cols, len(extents) == 1)


def matmul(a: Matrix, b: Matrix) -> Matrix:
    """A·B, on A's grid. One of them may be a vector."""
    require_matrices("matmul", a, b)
    if a.shape[-1] != b.shape[0] or a.ndim == b.ndim == 1:
        raise ValueError(f"matmul: the shapes are {a.shape} and {b.shape}, but must fit, and one must have two axes")
    if a.ndim == 1:
        return matmul(b.T, a)
    dtype = np.promote_types(a.dtype, b.dtype)
    product = empty("matmul", (a.shape[0], *b.shape[1:]), dtype, a.grid, (a.block[0], b.block[1]))
    _native.multiply(a._in(dtype)._spread, b._in(dtype)._spread, product._spread)
    return product
