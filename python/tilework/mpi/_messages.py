"""Messages between two ranks."""

from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
from jax.core import ShapedArray
from mpi4py import MPI

from . import _native
from ._call import Call, StatusSlot
from ._elementwise import NO_OP
from ._leaves import Tree, cells_of, map_arrays, unwrap, wrap
from ._ranks import Envelope, Integer, Ranks, checked_tag, ranks_of

BACKWARD_TAG = 32767
"""A receiver need not know the tag of its message, so cotangents have their own: the largest that every MPI has."""


@dataclass(frozen=True)
class Message(Call):
    """Its arrays are what is sent, a template of what is received, or both. What does not arrive is zero."""

    kind: str
    from_anyone: bool = False
    is_backward: bool = False

    def result(self, *arrays: ShapedArray) -> ShapedArray | None:
        return None if self.kind == "send" else super().result(arrays[-1])

    def step(self, *arrays: ShapedArray) -> _native.Step:
        cells = cells_of(arrays[0].dtype) if arrays[0].dtype == arrays[-1].dtype else _native.Cells("", 1)
        label = "backward" if self.is_backward else ""
        return _native.blocking_step(
            self.ranks.native, _native.CallSettings(self.kind, cells, NO_OP, [], [], False, label)
        )

    def reads_first(self) -> bool:
        return self.kind != "receive"

    def require_linear(self) -> None:
        if self.kind != "send_receive":
            super().require_linear()
        if self.from_anyone:
            raise NotImplementedError("sendrecv has no derivative for ANY_SOURCE; name the source")

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        opposite = Envelope(dest=envelope.source, source=envelope.dest, sendtag=BACKWARD_TAG, recvtag=BACKWARD_TAG)
        return replace(self, is_backward=True)(opposite, cotangent, jnp.zeros(arrays[0].shape, arrays[0].dtype))


def sending(name: str, ranks: Ranks, dest: Integer, tag: Integer) -> Envelope:
    return Envelope(dest=ranks.checked(name, "dest", dest, MPI.PROC_NULL), sendtag=checked_tag(name, "the tag", tag))


def receiving(name: str, ranks: Ranks, templates: Tree, source: Integer, tag: Integer) -> Envelope:
    source = ranks.checked(name, "source", source, MPI.PROC_NULL, MPI.ANY_SOURCE)
    if _is(source, MPI.ANY_SOURCE) and len(jax.tree.leaves(templates)) > 1:
        raise ValueError(f"{name}: each array of a pytree is a message of its own, so the source must be named")
    return Envelope(source=source, recvtag=checked_tag(name, "the tag", tag, MPI.ANY_TAG))


def _is(rank: Integer, wildcard: int) -> bool:
    return isinstance(rank, int) and rank == wildcard


def _or_template(source: Integer, template: Any, received: Any) -> Any:
    if isinstance(source, int) and source != MPI.PROC_NULL:
        return received
    return jnp.where(source == MPI.PROC_NULL, template, received)


def send(x: Tree, dest: Integer, *, tag: Integer = 0, comm: MPI.Comm | None = None) -> None:
    """Sends x, and may wait until it is received."""
    call = Message("send", ranks_of("send", comm), "send")
    envelope = sending("send", call.ranks, dest, tag)
    for numbers, _ in [unwrap("send", leaf) for leaf in jax.tree.leaves(x)]:
        call(envelope, numbers)


def recv(
    x: Tree,
    source: Integer = MPI.ANY_SOURCE,
    *,
    tag: Integer = MPI.ANY_TAG,
    comm: MPI.Comm | None = None,
    status: MPI.Status | None = None,
) -> Tree:
    """A message, in a new array like x. A short one is padded with zeros, and `MPI.PROC_NULL` gives x."""
    call = Message("recv", ranks_of("recv", comm), "receive")
    envelope, slot = receiving("recv", call.ranks, x, source, tag), StatusSlot.of("recv", status)
    return map_arrays("recv", lambda array: _or_template(envelope.source, array, call(envelope, array, status=slot)), x)


def sendrecv(
    sendbuf: Tree,
    recvbuf: Tree,
    source: Integer,
    dest: Integer,
    *,
    sendtag: Integer = 0,
    recvtag: Integer = MPI.ANY_TAG,
    comm: MPI.Comm | None = None,
    status: MPI.Status | None = None,
) -> Tree:
    """`send` and `recv` at once, which cannot deadlock in a ring."""
    name, ranks = "sendrecv", ranks_of("sendrecv", comm)
    incoming, slot = receiving(name, ranks, recvbuf, source, recvtag), StatusSlot.of(name, status)
    envelope = sending(name, ranks, dest, sendtag)._replace(source=incoming.source, recvtag=incoming.recvtag)
    call = Message(name, ranks, "send_receive", _is(envelope.source, MPI.ANY_SOURCE))
    sent, (templates, structure) = jax.tree.leaves(sendbuf), jax.tree.flatten(recvbuf)
    if len(sent) != len(templates):
        raise ValueError(f"sendrecv: sendbuf has {len(sent)} arrays and recvbuf {len(templates)}, but they go in pairs")
    pairs = [(unwrap(name, x)[0], *unwrap(name, template)) for x, template in zip(sent, templates, strict=True)]
    return jax.tree.unflatten(
        structure,
        [
            wrap(_or_template(envelope.source, template, call(envelope, x, template, status=slot)), generator)
            for x, template, generator in pairs
        ],
    )
