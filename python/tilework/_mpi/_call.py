"""The one primitive behind every function. Its parameter is a `Call`, which knows its own rules."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from mpi4py import MPI

from . import _native, _order
from ._ranks import Envelope, Ranks
from ._startup import TARGET


@dataclass(frozen=True)
class StatusSlot:
    """Compares by address, where mpi4py's statuses compare by value."""

    address: int = 0
    owner: MPI.Status | None = field(default=None, compare=False)

    @staticmethod
    def of(name: str, status: MPI.Status | None) -> "StatusSlot":
        if status is not None and not isinstance(status, MPI.Status):
            raise TypeError(f"{name}: status is {status!r}, but must be an MPI.Status")
        return NO_STATUS if status is None else StatusSlot(MPI._addressof(status), status)


NO_STATUS = StatusSlot()


RECEIPT = ShapedArray((3,), np.dtype(np.int32))
"""A second result, in which a differentiated message tells its derivatives how to travel."""


class Marks(NamedTuple):
    """What JAX's transformations have made of a call. JAX decides that on each rank alone, so the ranks compare."""

    role: str = ""
    """'tangent' or 'backward', if the call is part of a derivative."""
    order: int = 0
    """How many times it has been differentiated."""
    lanes: tuple[int, ...] = ()
    """The size of each `vmap` that maps it."""

    def in_role(self, role: str) -> "Marks":
        """Those of a call that is derived from this one. It is mapped alike, and not yet differentiated."""
        return Marks(role, 0, self.lanes)

    def describe(self) -> str:
        order = {0: "", 1: "differentiated"}.get(self.order, f"differentiated to order {self.order}")
        lanes = f"mapped over {'×'.join(map(str, self.lanes))}" if self.lanes else ""
        return ", ".join(filter(None, [self.role, order, lanes]))

    def remedy(self) -> str:
        if self == Marks():
            return ""
        if self.role and not self.order and not self.lanes:
            return "Every rank must take the same derivatives."
        return (
            "JAX differentiates or maps a call only where its operand depends on the input. Make every rank's do so,"
            " even a template: 0 * x will do."
        )


@dataclass(frozen=True)
class Call:
    """Takes some arrays, of which MPI sees at most two, and gives at most one. Equal calls share their code."""

    name: str
    ranks: Ranks
    marks: Marks = field(default=Marks(), kw_only=True)

    batch_axis: ClassVar[int] = 0
    """Where all ranks put the axis of a `vmap`, wherever each of them has it."""

    is_counted: ClassVar[bool] = True
    """Whether it is a blocking call that every rank makes."""

    maps_itself: ClassVar[bool] = False
    reads_second: ClassVar[bool] = False

    def result(self, *arrays: ShapedArray) -> ShapedArray | None:
        return ShapedArray(arrays[0].shape, arrays[0].dtype)

    def step(self, *arrays: ShapedArray) -> _native.Step:
        raise NotImplementedError

    def describe(self) -> str:
        return f"{self.name} ({marks})" if (marks := self.marks.describe()) else self.name

    def has_receipt(self) -> bool:
        return False

    def reads_first(self) -> bool:
        """Otherwise the arrays are only templates, and need not be computed."""
        return True

    def is_in_place(self) -> bool:
        return False

    def is_identity(self) -> bool:
        """Whether it returns its array and tells no one."""
        return False

    def batched(self) -> "Call":
        """The call for arrays that have gained the batch axis."""
        return self

    def mapped(self, envelope: Envelope, arrays: Sequence[Any], is_mapped: Sequence[bool]) -> Any:
        """Instead of that, the result of the `vmap`, if it `maps_itself`. Here its axis is the first."""
        raise NotImplementedError

    def envelope_of_lanes(self, envelopes: Any) -> Any:
        """The one envelope that stands for a row of them for each lane."""
        raise NotImplementedError(f"{self.name}: vmap cannot map over ranks or tags; use jax.lax.map")

    def require_linear(self) -> None:
        raise NotImplementedError(f"{self.name} has no derivative; use sendrecv, or jax.lax.stop_gradient")

    def differentiated(self, has_tangent: Sequence[bool]) -> "Call":
        """The same call on the primals, when these of its arrays have tangents."""
        return replace(self, marks=self.marks._replace(order=self.marks.order + 1))

    def in_role(self, role: str, **changes: Any) -> "Call":
        return replace(self, marks=self.marks.in_role(role), **changes)

    def tangent(self, envelope: Envelope, tangents: Sequence[Any], results: Sequence[Any]) -> Any:
        """The result's tangent. Those of the arrays may be symbolic zeros."""
        return self.in_role("tangent")(envelope, *map(ad.instantiate_zeros, tangents))

    def transpose(self, cotangent: Any, envelope: Envelope, *arrays: ShapedArray) -> Any:
        """The cotangent of the first array. The others get none."""
        raise NotImplementedError

    def __call__(self, envelope: Envelope, *arrays: Any, status: StatusSlot = NO_STATUS) -> Any:
        if any(type(number) is not int for number in envelope):
            traced = jnp.stack([jnp.asarray(number, jnp.int32) for number in envelope])
            results = _primitive.bind(*arrays, traced, call=self, envelope=None, status=status)
        else:
            results = _primitive.bind(*arrays, call=self, envelope=envelope, status=status)
        return results[0] if results else None


def only_if(condition: Any, x: Any) -> Any:
    """Zeros that still depend on x, so that a rank keeps its part in the next transposition."""
    return x if condition is True else jnp.where(condition, x, np.zeros((), jax.typeof(x).dtype))


def _arrays(operands: Sequence[Any], envelope: Envelope | None) -> Sequence[Any]:
    """An envelope that is traced is the last operand."""
    return operands if envelope else operands[:-1]


def _results(call: Call, arrays: Sequence[ShapedArray]) -> list[ShapedArray]:
    result = call.result(*arrays)
    return [] if result is None else [result] + [RECEIPT] * call.has_receipt()


def _abstract_eval(*operands: ShapedArray, call: Call, envelope: Envelope | None, status: StatusSlot) -> Any:
    return _results(call, _arrays(operands, envelope)), set() if call.is_identity() else {_order.EFFECT}


@functools.lru_cache(maxsize=4096)
def _prepare(call: Call, *arrays: ShapedArray) -> tuple[_native.Step, list[ShapedArray], int]:
    """The step, its results, and their bytes."""
    results, step = _results(call, arrays), call.step(*arrays)
    if call.is_counted:
        step = _native.counted_step(call.ranks.native, step, call.describe(), call.marks.remedy())
    return step, results, sum(result.size * result.dtype.itemsize for result in results)


_NOTHING = np.empty(0, np.uint8)


def _run_eagerly(*operands: Any, call: Call, envelope: Envelope | None, status: StatusSlot) -> Any:
    """On the CPU there is nothing to compile: the step runs on this thread, after the calls before it."""
    arrays = _arrays(operands, envelope)
    if call.is_identity():
        return [jnp.asarray(arrays[0])]
    placed = next((x for x in arrays if isinstance(x, jax.Array) and x.committed), None)
    device = _order.default_device() if placed is None else placed.device
    if getattr(device, "platform", None) != "cpu":
        return _order.run_compiled(_primitive, *operands, call=call, envelope=envelope, status=status)

    avals = [jax.typeof(x) for x in arrays]
    step, results, size = _prepare(call, *avals)
    source = np.asarray(arrays[0], avals[0].dtype).ravel().view(np.uint8) if call.reads_first() else _NOTHING
    second = np.asarray(arrays[1]).ravel().view(np.uint8) if call.reads_second else _NOTHING
    receipt_size = RECEIPT.size * RECEIPT.dtype.itemsize if len(results) > 1 else 0
    _order.wait_for_turn()
    numbers: Any = envelope or operands[-1].tolist()
    output = step.run(source, second, size, receipt_size, numbers, status.address)
    return [
        _order.adopt(np.ndarray(result.shape, result.dtype, output, start), result, device, placed is not None)
        for result, start in zip(results, (0, size - receipt_size), strict=False)
    ]


_statuses_in_programs: dict[int, StatusSlot] = {}
"""A program may write to these after its function and its owner are gone."""


def _lower(context: Any, *operands: Any, call: Call, envelope: Envelope | None, status: StatusSlot) -> Any:
    if call.is_identity():
        return operands[:1]
    step = _prepare(call, *_arrays(context.avals_in, envelope))[0]
    used = [0] * call.reads_first() + [1] * call.reads_second + [-1] * (envelope is None)
    _statuses_in_programs[status.address] = status
    return _order.lower_in_order(
        context,
        TARGET,
        [operands[k] for k in used],
        [context.avals_in[k] for k in used],
        call.is_in_place(),
        step=np.int64(step.publish()),
        envelope=np.array(envelope or (), np.int32),
        status=np.int64(status.address),
    )


def has_tangent(tangent: Any) -> bool:
    return not isinstance(tangent, ad.Zero) and jax.typeof(tangent).dtype != jax.dtypes.float0


def _zero_tangents(results: Sequence[Any]) -> list[Any]:
    return [ad.Zero(jax.typeof(result).to_tangent_aval()) for result in results]


def _differentiate(operands: Sequence[Any], tangents: Sequence[Any], *, call: Call, envelope: Any, status: Any) -> Any:
    tangents = _arrays(tangents, envelope)
    varying = [has_tangent(tangent) for tangent in tangents]
    if not any(varying):
        results = _primitive.bind(*operands, call=call, envelope=envelope, status=status)
        return results, _zero_tangents(results)
    call.require_linear()
    results = _primitive.bind(*operands, call=call.differentiated(varying), envelope=envelope, status=status)
    if not results:
        return [], []
    kept = results[: 1 + call.has_receipt()]
    zeros = _zero_tangents(kept)
    tangent = call.tangent(envelope or Envelope(*operands[-1]), tangents, results)
    return kept, [tangent, *zeros[1:]] if jnp.issubdtype(kept[0].dtype, jnp.inexact) else zeros


def _transpose(cotangents: Sequence[Any], *operands: Any, call: Call, envelope: Any, status: Any) -> Any:
    call.require_linear()
    avals = [x.aval if ad.is_undefined_primal(x) else jax.typeof(x) for x in _arrays(operands, envelope)]
    # The other ranks expect this one, even if all it has to give is zeros.
    first = call.transpose(ad.instantiate_zeros(cotangents[0]), envelope or Envelope(*operands[-1]), *avals)
    return [first if ad.is_undefined_primal(operands[0]) else None, *[None] * (len(operands) - 1)]


def _batch(operands: Sequence[Any], axes: Sequence[int | None], *, call: Call, envelope: Any, status: Any) -> Any:
    size = next(x.shape[axis] for x, axis in zip(operands, axes, strict=True) if axis is not None)
    if envelope is None and axes[-1] is not None:
        operands = [*operands[:-1], call.envelope_of_lanes(jnp.moveaxis(operands[-1], axes[-1], 0))]
    call = replace(call, marks=call.marks._replace(lanes=(*call.marks.lanes, size)))
    if call.maps_itself:
        leading = [x if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in zip(operands, axes, strict=True)]
        return [call.mapped(envelope, leading, [axis is not None for axis in axes])], [0]
    arrays = [
        jnp.moveaxis(jnp.broadcast_to(x, (size, *jnp.shape(x))) if axis is None else x, axis or 0, call.batch_axis)
        for x, axis in zip(_arrays(operands, envelope), axes, strict=False)
    ]
    results = _primitive.bind(*arrays, *operands[len(arrays) :], call=call.batched(), envelope=envelope, status=status)
    return results, [call.batch_axis % x.ndim if x.ndim and k == 0 else None for k, x in enumerate(results)]


_primitive = Primitive("mpi")
_primitive.multiple_results = True
_primitive.def_impl(_run_eagerly)
_primitive.def_effectful_abstract_eval(_abstract_eval)
mlir.register_lowering(_primitive, _lower)
ad.primitive_jvps[_primitive] = _differentiate
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
