"""One system on all the ranks, each of which has some neighbouring rows."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from mpi4py import MPI

from .._stacking import solve_side_by_side
from . import _native
from ._call import Call
from ._leaves import cells_of
from ._parts import allgatherv, alltoallv, checked_counts
from ._ranks import Envelope, open_side_channel, ranks_of


@dataclass(frozen=True)
class Opening(Call):
    """Takes empty slices of A and B, and sends nothing. Its marks show if the ranks differentiate a solve unalike."""

    def result(self, *arrays: ShapedArray) -> None:
        return None

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.Step()

    def reads_first(self) -> bool:
        return False

    def require_linear(self) -> None:
        pass

    def differentiated(self, has_tangent: Sequence[bool]) -> Call:
        named = replace(self, name=f"{self.name} for {' and '.join(itertools.compress('ab', has_tangent))}")
        return Call.differentiated(named, has_tangent)


@dataclass(frozen=True)
class Factor(Call):
    n: int

    maps_itself: ClassVar[bool] = True

    def result(self, *arrays: ShapedArray) -> ShapedArray:
        return ShapedArray((_native.factor_bytes(self.ranks.native, cells_of(arrays[0].dtype), self.n),), np.uint8)

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.factor_step(self.ranks.native, cells_of(arrays[0].dtype), self.n)

    def mapped(self, envelope: Envelope, arrays: Sequence[Any], is_mapped: Sequence[bool]) -> Any:
        return jax.lax.map(lambda a: self(envelope, a), arrays[0])


@dataclass(frozen=True)
class Substitute(Call):
    """Takes B and the factors."""

    n: int
    is_transposed: bool

    maps_itself: ClassVar[bool] = True
    reads_second: ClassVar[bool] = True

    def step(self, *arrays: ShapedArray) -> _native.Step:
        b = arrays[0]
        return _native.solve_step(self.ranks.native, cells_of(b.dtype), self.n, b.shape[1], self.is_transposed)

    def mapped(self, envelope: Envelope, arrays: Sequence[Any], is_mapped: Sequence[bool]) -> Any:
        b, factors = arrays
        if not is_mapped[1]:
            return solve_side_by_side(lambda sides: self(envelope, sides, factors), b)
        b = b if is_mapped[0] else jnp.broadcast_to(b, (len(factors), *b.shape))
        return jax.lax.map(lambda pair: self(envelope, *pair), (b, factors))


def _regrouped(x: jax.Array, before: Sequence[int], after: Sequence[int], rank: int, comm: MPI.Comm) -> Any:
    """The same rows in the same order, with other counts."""
    if before == after:
        return x
    old, new = (list(itertools.pairwise(itertools.accumulate(counts, initial=0))) for counts in (before, after))

    def overlaps(own: tuple[int, int], others: list[tuple[int, int]]) -> list[int]:
        return [max(min(own[1], end) - max(own[0], first), 0) for first, end in others]

    return alltoallv(x, overlaps(old[rank], new), overlaps(new[rank], old), comm=comm)


def solve_together(a: jax.Array, b: jax.Array, comm: MPI.Comm, counts: Sequence[int] | None) -> jax.Array:
    ranks, n = ranks_of("solve", comm), a.shape[-1]
    given = checked_counts("solve", ranks, counts) or tuple(
        n // ranks.size + (r < n % ranks.size) for r in range(ranks.size)
    )
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError(f"solve: the shapes are {a.shape} and {b.shape}, but with a comm stacks need vmap")
    if sum(given) != n or given[ranks.rank] != len(a):
        raise ValueError(
            f"solve: rank {ranks.rank} has {len(a)} rows of {n} columns, but the counts are {given}. They must add up"
            " to the columns, and give each rank's rows."
        )
    if n == 0:
        return b
    if ranks.size == MPI.COMM_WORLD.size:
        open_side_channel()
    Opening("solve", ranks)(Envelope(), *(jax.lax.slice_in_dim(x, 0, 0) for x in (a, b)))
    most = -(-n // ranks.size)
    even = tuple(min(max(n - r * most, 0), most) for r in range(ranks.size))
    factors = Factor("solve", ranks, n)(Envelope(), _regrouped(jax.lax.stop_gradient(a), given, even, ranks.rank, comm))

    def substitute(b: jax.Array, is_transposed: bool) -> Any:
        x = Substitute("solve", ranks, n, is_transposed)(
            Envelope(), _regrouped(b, given, even, ranks.rank, comm), factors
        )
        return _regrouped(x, even, given, ranks.rank, comm)

    x: jax.Array = jax.lax.custom_linear_solve(
        lambda x: jnp.matmul(a, allgatherv(x, given, comm=comm), precision="highest"),
        b,
        solve=lambda _, b: substitute(b, False),
        transpose_solve=lambda _, b: substitute(b, True),
    )
    return x
