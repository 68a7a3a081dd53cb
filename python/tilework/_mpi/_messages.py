"""Messages between two ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from jax.core import ShapedArray
from jax.interpreters import ad
from mpi4py import MPI

from . import _native
from ._call import Call, StatusSlot, has_tangent
from ._elementwise import NO_OP
from ._leaves import Tree, cells_of, map_arrays, unwrap, wrap
from ._ranks import Envelope, Integer, Ranks, checked_tag, ranks_of


@dataclass(frozen=True)
class Message(Call):
    """Its arrays are what is sent, a template of what is received, or both. What does not arrive is zero."""

    kind: str
    from_anyone: bool = False
    sent_tangents: int = 0
    """Bit k says whether what is sent had a tangent when the call was differentiated for the k-th time."""

    is_counted: ClassVar[bool] = False

    def result(self, *arrays: ShapedArray) -> ShapedArray | None:
        return None if self.kind == "send" else super().result(arrays[-1])

    def step(self, *arrays: ShapedArray) -> _native.Step:
        role, order, lanes = self.marks
        cells = cells_of(arrays[0].dtype) if arrays[0].dtype == arrays[-1].dtype else _native.Cells("", 1)
        settings = _native.CallSettings(self.kind, cells, NO_OP, [], [], False, role)
        message = _native.MessageSettings(self.describe(), bool(role), bool(lanes), order, self.sent_tangents)
        return _native.message_step(self.ranks.native, settings, message)

    def has_receipt(self) -> bool:
        return self.marks.order > 0

    def reads_first(self) -> bool:
        return self.kind != "receive"

    def envelope_of_lanes(self, envelopes: Any) -> Any:
        """A mapped `cond` maps a derivative's envelope, and leaves zeros in the lanes that took another branch."""
        if not self.marks.role:
            return super().envelope_of_lanes(envelopes)
        tags = Envelope(*envelopes.T).sendtag
        nowhere = jnp.array(Envelope(), jnp.int32)
        return jnp.where(jnp.max(tags) < _native.first_derivative_tag, nowhere, envelopes[jnp.argmax(tags)])

    def require_linear(self) -> None:
        if self.kind != "send_receive":
            super().require_linear()
        if self.from_anyone:
            raise NotImplementedError("sendrecv has no derivative for ANY_SOURCE; name the source")
        if not self.ranks.native.has_side_channel():
            raise NotImplementedError("sendrecv has a derivative only within COMM_WORLD, if all its ranks import us")

    def differentiated(self, has_tangent: Sequence[bool]) -> Call:
        marked = replace(self, sent_tangents=self.sent_tangents | has_tangent[0] << self.marks.order)
        return Call.differentiated(marked, has_tangent)

    def tangent(self, envelope: Envelope, tangents: Sequence[Any], results: Sequence[Any]) -> Any:
        """Only a message that has a tangent is followed by one."""
        sendtag, recvtag, arriving_tangents = jnp.unstack(results[1])
        source = jnp.where(arriving_tangents >> self.marks.order & 1, envelope.source, MPI.PROC_NULL)
        dest = envelope.dest if has_tangent(tangents[0]) else MPI.PROC_NULL
        nothing = jnp.zeros(0)
        sent = tangents[0] if has_tangent(tangents[0]) else nothing
        template = ad.instantiate_zeros(tangents[1]) if jnp.issubdtype(results[0].dtype, jnp.inexact) else nothing
        return self.in_role("tangent", sent_tangents=0)(Envelope(0, dest, source, sendtag, recvtag), sent, template)

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        """Tags come in pairs, one for each way. Without a receipt, as in `linear_transpose`, the first pair serves."""
        first = _native.first_derivative_tag
        tags = (envelope.recvtag ^ 1, envelope.sendtag ^ 1) if self.marks.role else (first, first)
        opposite = Envelope(0, envelope.source, envelope.dest, *tags)
        template = jnp.zeros(arrays[0].shape, arrays[0].dtype)
        return self.in_role("backward", sent_tangents=0)(opposite, cotangent, template)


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
