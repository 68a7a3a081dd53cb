"""The collectives whose result is shaped like their argument, and the barrier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from mpi4py import MPI

from . import _native
from ._call import Call, only_if
from ._leaves import Tree, cells_of, handle_of, identity_of, map_arrays, name_of
from ._ranks import Envelope, Integer, ranks_of

SUM, NO_OP = MPI.SUM.handle, MPI.OP_NULL.handle
UNEQUAL_COTANGENTS = (
    "allreduce: the ranks have different cotangents, so its default derivative would be wrong. If the loss is the sum"
    ' of the ranks\' losses, give adjoint="sum"; adjoint="identity" skips this check.'
)


@dataclass(frozen=True)
class Collective(Call):
    kind: str
    """As our C++ library names it."""
    op: int = SUM

    def common_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """What all ranks must agree on."""
        return shape

    def settings(self, x: ShapedArray, *counts: list[int], reverse: bool = False) -> _native.CallSettings:
        sent, received = counts or ([], [])
        shape = self.common_shape(x.shape)
        label = ", ".join(["×".join(map(str, shape))] * (len(shape) > 1) + [self.marks.role] * bool(self.marks.role))
        return _native.CallSettings(self.kind, cells_of(x.dtype), self.op, sent, received, reverse, label)

    def require_linear(self) -> None:
        if self.op != SUM:
            raise NotImplementedError(f"{self.name} has a derivative for MPI.SUM, but not for {name_of(self.op)}")


@dataclass(frozen=True)
class Elementwise(Collective):
    reverse: bool = False
    """For a scan: whether it starts at the last rank."""
    adjoint: str | None = "sum"
    """For `all_reduce`, as in `allreduce`. The kind `identity` transposes back to it."""

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.collective_step(self.ranks.native, self.settings(arrays[0], reverse=self.reverse))

    def is_in_place(self) -> bool:
        return True

    def is_identity(self) -> bool:
        return self.kind == "identity"

    def differentiated(self, has_tangent: Sequence[bool]) -> Call:
        """A cotangent that passes through unchecked needs nothing of the other ranks."""
        return self if self.adjoint == "identity" else super().differentiated(has_tangent)

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        def back(kind: str) -> Any:
            reverse = kind.endswith("scan") and not self.reverse
            return self.in_role("backward", kind=kind, reverse=reverse)(envelope, cotangent)

        rank, last = self.ranks.rank, self.ranks.size - 1
        place = last - rank if self.reverse else rank
        match self.kind:
            case "all_reduce" if self.adjoint is None:
                marks = self.marks.in_role("backward")
                return Comparison(self.name, self.ranks, UNEQUAL_COTANGENTS, marks=marks)(envelope, cotangent)
            case "all_reduce":
                return back("identity" if self.adjoint == "identity" else "all_reduce")
            case "identity":
                return back("all_reduce")
            case "broadcast":
                return only_if(envelope.root == rank, back("reduce"))
            case "reduce":
                return back("broadcast") + only_if(envelope.root != rank, cotangent)
            case "scan":
                return back("scan")
            case _:  # An exclusive scan leaves its first rank's array as it is.
                return only_if(place != last, back("exclusive_scan")) + only_if(place == 0, cotangent)


@dataclass(frozen=True)
class Comparison(Call):
    """Gives its array, and ends the job unless all ranks have the same. As a linear map it is allreduce's transpose."""

    complaint: str

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.compare_step(self.ranks.native, cells_of(arrays[0].dtype), self.complaint)

    def is_in_place(self) -> bool:
        return True

    def require_linear(self) -> None:
        pass

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        marks = self.marks.in_role("backward")
        return Elementwise(self.name, self.ranks, "all_reduce", adjoint=None, marks=marks)(envelope, cotangent)


@dataclass(frozen=True)
class Barrier(Call):
    def result(self, *arrays: ShapedArray) -> None:
        return None

    def step(self, *arrays: ShapedArray) -> _native.Step:
        settings = _native.CallSettings("barrier", cells_of(np.dtype(np.uint8)), NO_OP, [], [], False, "")
        return _native.collective_step(self.ranks.native, settings)

    def reads_first(self) -> bool:
        return False


def _reduce(
    name: str, kind: str, x: Tree, op: MPI.Op, root: Any, comm: MPI.Comm | None, adjoint: str | None = "sum"
) -> Tree:
    call = Elementwise(name, ranks_of(name, comm), kind, handle_of(name, op), adjoint=adjoint)
    envelope = Envelope(call.ranks.checked(name, "root", root))
    return map_arrays(name, lambda array: call(envelope, array), x, call.op)


def barrier(*, comm: MPI.Comm | None = None) -> None:
    """Waits until every rank has come here."""
    Barrier("barrier", ranks_of("barrier", comm))(Envelope())


def bcast(x: Tree, root: Integer, *, comm: MPI.Comm | None = None) -> Tree:
    """The root's x. On other ranks x is a template."""
    call = Elementwise("bcast", ranks_of("bcast", comm), "broadcast")
    envelope = Envelope(call.ranks.checked("bcast", "root", root))
    return map_arrays("bcast", lambda array: call(envelope, array), x)


def reduce(x: Tree, op: MPI.Op, root: Integer, *, comm: MPI.Comm | None = None) -> Tree:
    """The reduction of all ranks' x on the root, and x elsewhere."""
    return _reduce("reduce", "reduce", x, op, root, comm)


def allreduce(
    x: Tree, op: MPI.Op, *, comm: MPI.Comm | None = None, adjoint: Literal["identity", "sum"] | None = None
) -> Tree:
    """The reduction of all ranks' x.

    With `adjoint="identity"` a sum's cotangent passes through unchanged, which is right when the result counts once, in
    a loss that every rank holds. The default is the same, but ends the job unless all ranks have the same cotangent.
    With `adjoint="sum"` the cotangents are summed, which is right when the loss is the sum of the ranks' losses.
    """
    if adjoint not in (None, "identity", "sum"):
        raise ValueError(f"allreduce: adjoint is {adjoint!r}, but must be 'identity' or 'sum'")
    return _reduce("allreduce", "all_reduce", x, op, 0, comm, adjoint)


def scan(x: Tree, op: MPI.Op, *, comm: MPI.Comm | None = None) -> Tree:
    """The reduction of x over this rank and those before it."""
    return _reduce("scan", "scan", x, op, 0, comm)


def exscan(x: Tree, op: MPI.Op, *, comm: MPI.Comm | None = None) -> Tree:
    """The reduction of x over the ranks before this one. Rank 0 gets the identity, or x for your own operation."""

    def start_from_identity(array: Any) -> Any:
        identity = identity_of(op.handle, array.dtype)
        return array if identity is None else jnp.where(True, identity, array)

    result = _reduce("exscan", "exclusive_scan", x, op, 0, comm)
    return map_arrays("exscan", start_from_identity, result) if ranks_of("exscan", comm).rank == 0 else result
