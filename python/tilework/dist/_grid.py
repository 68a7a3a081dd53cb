"""Ranks in rows and columns."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Literal, TypeVar, cast

import numpy as np
from mpi4py import MPI

from . import _native

_Result = TypeVar("_Result")


def _release(comm: MPI.Comm, key: int, grids: dict[object, _native.Grid]) -> None:
    for grid in grids.values():
        grid.release()


_KEY = MPI.Comm.Create_keyval(delete_fn=_release)
_native.announce_exit_when_finalizing()


def _kept_grid(comm: MPI.Comm, shape: tuple[int, int] | None, order: str) -> _native.Grid:
    """Freeing is collective, and so not for the garbage collector. A grid's communicators last as long as `comm`."""
    grids = comm.Get_attr(_KEY)
    if not isinstance(grids, dict):
        comm.Set_attr(_KEY, grids := {})
    if (shape, order) not in grids:
        grids[shape, order] = _native.make_grid(comm.handle, shape, order == "C")
    return cast(_native.Grid, grids[shape, order])


class Grid:
    """The ranks of a communicator, counted along the rows, or for order 'F' along the columns.

    The default shape is the squarest. A rank that names a `gpu` keeps its share of each matrix there. The grid can be
    used until `comm` is freed.
    """

    def __init__(
        self,
        comm: MPI.Comm = MPI.COMM_WORLD,
        shape: tuple[int, int] | None = None,
        *,
        order: Literal["C", "F"] = "C",
        gpu: int | None = None,
    ) -> None:
        if not isinstance(comm, MPI.Intracomm) or not comm:
            raise TypeError(f"Grid: comm is {comm!r}, but must be one of mpi4py's intracommunicators, not yet freed")
        if order not in ("C", "F"):
            raise ValueError(f"Grid: order is {order!r}, but must be 'C' or 'F'")
        if shape is not None and np.shape(shape) != (2,):
            raise TypeError(f"Grid: shape is {shape!r}, but must be the rows and the columns")
        _native.call_roll(comm.handle)
        self._native = _kept_grid(comm, None if shape is None else (shape[0], shape[1]), order).on(gpu)
        self.rank, self.size, self.gpu = comm.rank, comm.size, gpu

    @property
    def _comm(self) -> MPI.Comm:
        if not (comm := MPI.Intracomm.fromhandle(self._native.handle)):
            raise ValueError("the grid's communicator has been freed")
        return comm

    @property
    def shape(self) -> tuple[int, int]:
        return self._native.shape

    @property
    def position(self) -> tuple[int, int]:
        """This rank's row and column."""
        return self._native.position

    def __repr__(self) -> str:
        return f"Grid(shape={self.shape})"

    def _transposed(self) -> Grid:
        result = copy.copy(self)
        result._native = self._native.transposed()
        return result

    def _call_roll(self) -> None:
        """Comes before the first message of each call, and ends the job if a rank has exited."""
        _native.call_roll(self._comm.handle)

    def _together(self, work: Callable[[], _Result]) -> _Result:
        """Runs work that does not communicate. If it fails on any rank, all raise the error of the first."""
        try:
            result, failure = work(), None
        except Exception as error:
            result, failure = None, error
        self._call_roll()
        if (first := self._comm.allreduce(self.size if failure is None else self.rank, MPI.MIN)) < self.size:
            shared = self._comm.bcast(failure, first)
            raise failure if failure is not None and first == self.rank else shared
        return cast(_Result, result)

    def _root(self, call: str, root: int) -> int:
        if root not in range(self.size):
            raise ValueError(f"{call}: root is {root}, but must be from 0 to {self.size - 1}")
        return root


@functools.cache
def _default() -> Grid:
    return Grid()


def grid_or_default(grid: Grid | None) -> Grid:
    if not isinstance(grid, Grid | None):
        raise TypeError(f"grid is {grid!r}, but must be a Grid")
    return grid or _default()
