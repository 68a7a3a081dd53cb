"""The exchange of ghost cells."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from mpi4py import MPI

from . import _native
from ._call import Call
from ._leaves import Tree, cells_of, map_arrays
from ._ranks import Envelope, ranks_of

MOST_AXES = 8


@dataclass(frozen=True)
class Halo(Call):
    grid: tuple[int, ...]
    widths: tuple[int, ...]
    periodic: tuple[bool, ...]
    corners: bool
    accumulates: bool = False

    def step(self, *arrays: ShapedArray) -> _native.Step:
        (block,) = arrays
        rest = int(block.ndim > len(self.grid))  # The axes past the grid's count as one.
        shape = block.shape[: len(self.grid)] + (math.prod(block.shape[len(self.grid) :]),) * rest
        axes = self.grid + (1,) * rest, self.widths + (0,) * rest, self.periodic + (False,) * rest
        cells = cells_of(block.dtype)
        return _native.halo_step(self.ranks.native, cells, shape, *axes, self.corners, self.accumulates)

    def result(self, *arrays: ShapedArray) -> ShapedArray | None:
        if min(arrays[0].ndim, len(self.grid) + 1) > MOST_AXES:
            raise ValueError(f"halo_exchange: x can have {MOST_AXES} axes, counting all that follow the grid's as one")
        return super().result(*arrays)

    def is_in_place(self) -> bool:
        return True

    def batched(self) -> Call:
        return replace(self, grid=(1, *self.grid), widths=(0, *self.widths), periodic=(False, *self.periodic))

    def require_linear(self) -> None:
        pass

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        back = self.in_role("backward", accumulates=not self.accumulates)
        # Datatypes add nothing narrower than f32.
        wide = cotangent.astype(jnp.float32) if cotangent.dtype.itemsize < 4 else cotangent
        return back(envelope, wide).astype(cotangent.dtype)


def _for_each_axis(what: str, value: Any, axes: int) -> tuple[int, ...]:
    values = tuple(map(operator.index, value)) if np.ndim(value) else (operator.index(value),) * axes
    if len(values) != axes:
        raise ValueError(f"halo_exchange: {what} is {value}, but the grid has {axes} axes")
    return values


def halo_exchange(
    x: Tree,
    width: int | Sequence[int] = 1,
    *,
    grid: Sequence[int] | None = None,
    periodic: bool | Sequence[bool] | None = None,
    corners: bool = True,
    comm: MPI.Comm | None = None,
) -> Tree:
    """x with its outer `width` layers, the ghost cells, filled from the neighbouring ranks' inner cells.

    `grid` says how many ranks lie along each of x's leading axes, counting with the last fastest; any other axes have
    no ghosts. It and `periodic` come from `comm` if that is Cartesian. Otherwise the ranks lie along the first axis,
    all axes have ghosts, and none wraps around. Ghosts without a neighbour stay as they are.
    """
    ranks = ranks_of("halo_exchange", comm)
    if isinstance(comm, MPI.Cartcomm):
        grid = comm.dims if grid is None else grid
        periodic = [bool(wraps) for wraps in comm.periods] if periodic is None else periodic
    shapes = [jax.typeof(leaf).shape for leaf in jax.tree.leaves(x)]
    if grid is None:
        grid = (ranks.size, *[1] * (min(map(len, shapes), default=1) - 1))
    grid = tuple(map(operator.index, grid))
    if math.prod(grid) != ranks.size or min(grid, default=0) < 1:
        raise ValueError(f"halo_exchange: the grid is {grid}, but there are {ranks.size} ranks")
    widths = _for_each_axis("width", width, len(grid))
    wraps = _for_each_axis("periodic", np.asarray(False if periodic is None else periodic, int), len(grid))
    for shape in shapes:
        if len(shape) < len(grid) or not all(0 <= 3 * w <= n for w, n in zip(widths, shape, strict=False)):
            raise ValueError(
                f"halo_exchange: x has the shape {shape} and the widths are {widths}, but each axis needs two layers of"
                " ghosts, and as many inner cells as one of them"
            )
    call = Halo("halo_exchange", ranks, grid, widths, tuple(map(bool, wraps)), bool(corners))
    return map_arrays("halo_exchange", lambda array: call(Envelope(), array), x)
