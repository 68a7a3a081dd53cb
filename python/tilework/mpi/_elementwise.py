"""The collectives whose result is shaped like their argument, and the barrier."""

from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Collective(Call):
    kind: str
    """As our C++ library names it."""
    op: int = SUM
    is_backward: bool = False

    def common_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """What all ranks must agree on."""
        return shape

    def settings(self, x: ShapedArray, *counts: list[int], reverse: bool = False) -> _native.CallSettings:
        sent, received = counts or ([], [])
        shape = self.common_shape(x.shape)
        label = ", ".join(["×".join(map(str, shape))] * (len(shape) > 1) + ["backward"] * self.is_backward)
        return _native.CallSettings(self.kind, cells_of(x.dtype), self.op, sent, received, reverse, label)

    def require_linear(self) -> None:
        if self.op != SUM:
            raise NotImplementedError(f"{self.name} has a derivative for MPI.SUM, but not for {name_of(self.op)}")


@dataclass(frozen=True)
class Elementwise(Collective):
    reverse: bool = False
    """For a scan: whether it starts at the last rank."""
    counts_once: bool = False
    """For `all_reduce`: whether it transposes to the kind `identity`, and that back to it."""

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.blocking_step(self.ranks.native, self.settings(arrays[0], reverse=self.reverse))

    def is_in_place(self) -> bool:
        return True

    def is_identity(self) -> bool:
        return self.kind == "identity"

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        def back(kind: str) -> Any:
            reverse = kind.endswith("scan") and not self.reverse
            return replace(self, kind=kind, reverse=reverse, is_backward=True)(envelope, cotangent)

        rank, last = self.ranks.rank, self.ranks.size - 1
        place = last - rank if self.reverse else rank
        match self.kind:
            case "all_reduce":
                return back("identity" if self.counts_once else "all_reduce")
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
class Barrier(Call):
    def result(self, *arrays: ShapedArray) -> None:
        return None

    def step(self, *arrays: ShapedArray) -> _native.Step:
        settings = _native.CallSettings("barrier", cells_of(np.dtype(np.uint8)), NO_OP, [], [], False, "")
        return _native.blocking_step(self.ranks.native, settings)

    def reads_first(self) -> bool:
        return False


def _reduce(name: str, kind: str, x: Tree, op: MPI.Op, root: Any, comm: MPI.Comm | None, once: bool = False) -> Tree:
    call = Elementwise(name, ranks_of(name, comm), kind, handle_of(name, op), counts_once=once)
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
    x: Tree, op: MPI.Op, *, comm: MPI.Comm | None = None, adjoint: Literal["identity", "sum"] = "identity"
) -> Tree:
    """The reduction of all ranks' x.

    A sum's cotangent passes through unchanged, which is right when the result counts once, in a loss that every rank
    holds. With `adjoint="sum"` the cotangents are summed, which is right when the loss is the sum of the ranks' losses.
    """
    if adjoint not in ("identity", "sum"):
        raise ValueError(f"allreduce: adjoint is {adjoint!r}, but must be 'identity' or 'sum'")
    return _reduce("allreduce", "all_reduce", x, op, 0, comm, once=adjoint == "identity")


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
