"""Calls that return at once, and waiting for them."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import jax
import numpy as np
from jax.core import ShapedArray
from mpi4py import MPI

from . import _native
from ._call import Call, StatusSlot
from ._elementwise import NO_OP
from ._leaves import Tree, cells_of, handle_of, unwrap, wrap
from ._messages import receiving, sending
from ._ranks import Envelope, Integer, ranks_of


@dataclass(frozen=True)
class Start(Call):
    kind: str
    op: int = NO_OP

    is_counted: ClassVar[bool] = False

    def result(self, *arrays: ShapedArray) -> ShapedArray:
        return ShapedArray((), np.dtype(np.int32))

    def step(self, *arrays: ShapedArray) -> _native.Step:
        settings = _native.CallSettings(self.kind, cells_of(arrays[0].dtype), self.op, [], [], False, "")
        return _native.start_step(self.ranks.native, settings)

    def batched(self) -> Call:
        raise NotImplementedError(f"{self.name} cannot be mapped by vmap; pass it the whole batch")


@dataclass(frozen=True)
class Wait(Call):
    arrives: ShapedArray | None

    is_counted: ClassVar[bool] = False

    def result(self, *arrays: ShapedArray) -> ShapedArray | None:
        return self.arrives

    def step(self, *arrays: ShapedArray) -> _native.Step:
        return _native.wait_step()

    def batched(self) -> Call:
        raise NotImplementedError("wait cannot be mapped by vmap")


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Request:
    """One array's call in flight, to be given to `wait` once. It may pass through `jit` and the carries of loops."""

    _handle: jax.Array
    _wait: Wait = field(metadata={"static": True})
    _generator: Any = field(metadata={"static": True})


def _start(call: Start, envelope: Envelope, x: Tree) -> Tree:
    def request(numbers: Any, generator: Any) -> Request:
        arrives = None if call.kind == "send" else ShapedArray(np.shape(numbers), jax.typeof(numbers).dtype)
        return Request(call(envelope, numbers), Wait("wait", call.ranks, arrives), generator if arrives else None)

    leaves, structure = jax.tree.flatten(x)
    arrays = [unwrap(call.name, leaf, call.op if call.kind == "all_reduce" else None) for leaf in leaves]
    return jax.tree.unflatten(structure, [request(*array) for array in arrays])


def isend(x: Tree, dest: Integer, *, tag: Integer = 0, comm: MPI.Comm | None = None) -> Tree:
    """Starts `send`, and returns a `Request` for each array."""
    ranks = ranks_of("isend", comm)
    return _start(Start("isend", ranks, "send"), sending("isend", ranks, dest, tag), x)


def irecv(
    x: Tree, source: Integer = MPI.ANY_SOURCE, *, tag: Integer = MPI.ANY_TAG, comm: MPI.Comm | None = None
) -> Tree:
    """Starts `recv`, and returns a `Request` for each array."""
    ranks = ranks_of("irecv", comm)
    return _start(Start("irecv", ranks, "receive"), receiving("irecv", ranks, x, source, tag), x)


def iallreduce(x: Tree, op: MPI.Op, *, comm: MPI.Comm | None = None) -> Tree:
    """Starts `allreduce`, and returns a `Request` for each array. All ranks must use this form, or none."""
    return _start(
        Start("iallreduce", ranks_of("iallreduce", comm), "all_reduce", handle_of("iallreduce", op)), Envelope(), x
    )


def wait(requests: Tree, *, status: MPI.Status | None = None) -> Tree:
    """The result of each request in a pytree: an array, or None for a send."""
    slot = StatusSlot.of("wait", status)
    leaves, structure = jax.tree.flatten(requests, is_leaf=lambda node: isinstance(node, Request))
    if not all(isinstance(leaf, Request) for leaf in leaves):
        raise TypeError("wait: it takes what isend, irecv and iallreduce return")
    return jax.tree.unflatten(
        structure, [wrap(r._wait(Envelope(), r._handle, status=slot), r._generator) for r in leaves]
    )
