"""The collectives that join or divide an array, which has a part for each rank along its first axis."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import jax
from jax.core import ShapedArray
from mpi4py import MPI

from . import _native
from ._call import only_if
from ._elementwise import SUM, Collective
from ._leaves import Tree, handle_of, map_arrays
from ._ranks import Envelope, Ranks, ranks_of

Counts = tuple[int, ...] | None
"""The rows of each rank's part. Without them a part is one row, and lacks that axis on its own rank."""

_TRANSPOSES = {
    "gather": "scatter",
    "scatter": "gather",
    "all_gather": "reduce_scatter",
    "reduce_scatter": "all_gather",
    "all_to_all": "all_to_all",
}


@dataclass(frozen=True)
class Parts(Collective):
    is_root: bool = True
    """True on all ranks where there is no root."""
    sent: Counts = None
    received: Counts = None
    """Only the side that is whole has counts."""

    batch_axis: ClassVar[int] = -1

    def _divides(self) -> bool:
        return self.is_root and "gather" not in self.kind

    def common_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        if self.sent or self.received:
            return (-1, *shape[1:])
        return shape[1:] if self._divides() else shape

    def check(self, shape: tuple[int, ...]) -> None:
        """That the first axis is as long as the ranks or the counts require."""
        if counts := self.sent or self.received:
            rows = sum(counts) if self._divides() else counts[self.ranks.rank]
            reason = "the sum of the counts" if self._divides() else "this rank's count"
        elif self._divides():
            rows, reason = self.ranks.size, "the number of ranks"
        else:
            return
        if shape[:1] != (rows,):
            raise ValueError(f"{self.name}: x has the shape {shape}, but its first axis must be {rows}, {reason}")

    def result(self, *arrays: ShapedArray) -> ShapedArray:
        shape = arrays[0].shape
        if self.is_root and "scatter" in self.kind:
            shape = (self.sent[self.ranks.rank], *shape[1:]) if self.sent else shape[1:]
        elif self.is_root and self.received:
            shape = (sum(self.received), *shape[1:])
        elif self.is_root and "gather" in self.kind:
            shape = (self.ranks.size, *shape)
        return ShapedArray(shape, arrays[0].dtype)

    def step(self, *arrays: ShapedArray) -> _native.Step:
        row = math.prod(arrays[0].shape[1:])
        counts = ([count * row for count in side or ()] for side in (self.sent, self.received))
        return _native.collective_step(self.ranks.native, self.settings(arrays[0], *counts))

    def reads_first(self) -> bool:
        return self.is_root or self.kind == "gather"

    def is_in_place(self) -> bool:
        return not self.is_root and self.kind == "gather"

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        back = self.in_role("backward", kind=_TRANSPOSES[self.kind], sent=self.received, received=self.sent)
        result = back(envelope, cotangent)
        if self.is_root:
            return result
        return result + cotangent if self.kind == "gather" else only_if(False, result)


def checked_counts(name: str, ranks: Ranks, counts: Sequence[int] | None) -> Counts:
    if counts is None:
        return None
    try:
        rows = tuple(map(operator.index, counts))
    except TypeError:
        raise TypeError(f"{name}: the counts give shapes, so they must be integers that are not traced") from None
    if len(rows) != ranks.size or min(rows) < 0:
        raise ValueError(f"{name}: the counts are {rows}, but must be {ranks.size} numbers, none negative")
    return rows


def _distribute(
    name: str,
    kind: str,
    x: Tree,
    comm: MPI.Comm | None,
    *,
    root: int = 0,
    op: int | None = None,
    sent: Sequence[int] | None = None,
    received: Sequence[int] | None = None,
) -> Tree:
    ranks = ranks_of(name, comm)
    envelope = Envelope(ranks.checked(name, "root", root))
    if not isinstance(envelope.root, int):
        raise TypeError(f"{name}: the root decides the result's shape, so it cannot be traced")
    is_root = kind not in ("gather", "scatter") or envelope.root == ranks.rank
    counts = checked_counts(name, ranks, sent), checked_counts(name, ranks, received)
    if counts[0] and counts[1] and counts[0][ranks.rank] != counts[1][ranks.rank]:
        raise ValueError(f"{name}: rank {ranks.rank} must receive from itself as many rows as it sends itself")
    call = Parts(name, ranks, kind, SUM if op is None else op, is_root, *counts)
    for leaf in jax.tree.leaves(x):
        call.check(jax.typeof(leaf).shape)
    return map_arrays(name, lambda array: call(envelope, array), x, op)


def gather(x: Tree, root: int, *, comm: MPI.Comm | None = None) -> Tree:
    """All ranks' x stacked along a new first axis on the root, and x elsewhere."""
    return _distribute("gather", "gather", x, comm, root=root)


def gatherv(x: Tree, counts: Sequence[int], root: int, *, comm: MPI.Comm | None = None) -> Tree:
    """All ranks' x concatenated on the root, and x elsewhere. Rank r's has `counts[r]` rows."""
    return _distribute("gatherv", "gather", x, comm, root=root, received=counts)


def allgather(x: Tree, *, comm: MPI.Comm | None = None) -> Tree:
    """All ranks' x stacked along a new first axis."""
    return _distribute("allgather", "all_gather", x, comm)


def allgatherv(x: Tree, counts: Sequence[int], *, comm: MPI.Comm | None = None) -> Tree:
    """All ranks' x concatenated. Rank r's has `counts[r]` rows."""
    return _distribute("allgatherv", "all_gather", x, comm, received=counts)


def scatter(x: Tree, root: int, *, comm: MPI.Comm | None = None) -> Tree:
    """The root's `x[rank]`. On other ranks x is a template of the result."""
    return _distribute("scatter", "scatter", x, comm, root=root)


def scatterv(x: Tree, counts: Sequence[int], root: int, *, comm: MPI.Comm | None = None) -> Tree:
    """This rank's `counts[rank]` rows of the root's x. On other ranks x is a template of the result."""
    return _distribute("scatterv", "scatter", x, comm, root=root, sent=counts)


def reduce_scatter(x: Tree, op: MPI.Op, *, counts: Sequence[int] | None = None, comm: MPI.Comm | None = None) -> Tree:
    """The reduction of all ranks' `x[rank]`, or with counts of this rank's rows."""
    return _distribute("reduce_scatter", "reduce_scatter", x, comm, op=handle_of("reduce_scatter", op), sent=counts)


def alltoall(x: Tree, *, comm: MPI.Comm | None = None) -> Tree:
    """Row r of the result is rank r's `x[rank]`."""
    return _distribute("alltoall", "all_to_all", x, comm)


def alltoallv(x: Tree, sendcounts: Sequence[int], recvcounts: Sequence[int], *, comm: MPI.Comm | None = None) -> Tree:
    """Sends the next `sendcounts[r]` rows to each rank r, and concatenates the `recvcounts[r]` that come from it."""
    return _distribute("alltoallv", "all_to_all", x, comm, sent=sendcounts, received=recvcounts)
