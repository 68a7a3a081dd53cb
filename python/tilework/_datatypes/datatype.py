from __future__ import annotations

import enum
import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Array, DType, Operand
from .._devices import as_either_output, empty_beside, finish, gpu_of
from ..layout import Layout
from .memory import as_memory, items_in, packed_bytes, span_of

Numbers: TypeAlias = Sequence[int] | Array
TypeLike: TypeAlias = "Datatype | DTypeLike"
Choice = TypeVar("Choice", bound=enum.Enum)

_ELEMENTS = {
    "?": "boolean",
    "f": "f32",
    "d": "f64",
    "g": "long_double",
    "F": "c64",
    "D": "c128",
    "G": "complex_long_double",
}


class Distribution(NamedTuple):
    """How one axis of a global array is dealt out. A block size of 0 is an even share, or 1 if cyclic."""

    kind: Literal["none", "block", "cyclic"] = "none"
    processes: int = 1
    block_size: int = 0


def _choose(name: str, choices: type[Choice], word: str) -> Choice:
    if word not in choices.__members__:
        raise ValueError(f"{name} is {word!r}, but must be one of {', '.join(choices.__members__)}")
    return choices[word]


def _from_dtype(dtype: DType) -> _core.Datatype:
    if dtype.hasobject:
        raise TypeError(f"Datatype: {dtype} holds references, which cannot be moved as bytes")
    if dtype.subdtype is not None:
        return _core.Datatype.contiguous(math.prod(dtype.shape), _from_dtype(dtype.base))
    if dtype.names is not None and dtype.fields is not None:
        fields = [dtype.fields[name] for name in dtype.names]
        offsets, types = [field[1] for field in fields], [_from_dtype(field[0]) for field in fields]
        return _core.Datatype.structure([1] * len(fields), offsets, types).resized(0, dtype.itemsize)
    name = f"{dtype.kind}{8 * dtype.itemsize}" if dtype.kind in "iu" else _ELEMENTS.get(dtype.char)
    if name is not None and dtype.isnative:
        return _core.Datatype(_core.Element[name])
    return _core.Datatype.contiguous(dtype.itemsize, _core.Datatype(_core.Element["byte"]))


def _type(like: TypeLike) -> _core.Datatype:
    return Datatype(like)._type


def _list(numbers: Numbers) -> list[int]:
    return numbers.tolist() if isinstance(numbers, np.ndarray) else list(numbers)


class Datatype:
    """A sequence of elements at byte offsets, with the constructors and bounds of the MPI standard.

    `Datatype(dtype)` takes any NumPy dtype, and leaves out a structured one's padding; so does every `old` below.
    Strides and displacements count extents of `old`; in the forms that start with h, and in `structure`, bytes.
    """

    _type: _core.Datatype

    def __init__(self, dtype: TypeLike | _core.Datatype) -> None:
        if isinstance(dtype, Datatype):
            dtype = dtype._type
        self._type = dtype if isinstance(dtype, _core.Datatype) else _from_dtype(np.dtype(dtype))

    @staticmethod
    def contiguous(count: int, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.contiguous(count, _type(old)))

    @staticmethod
    def vector(count: int, length: int, stride: int, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.vector(count, length, stride, _type(old)))

    @staticmethod
    def hvector(count: int, length: int, stride: int, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.hvector(count, length, stride, _type(old)))

    @staticmethod
    def indexed(lengths: Numbers, displacements: Numbers, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.indexed(_list(lengths), _list(displacements), _type(old)))

    @staticmethod
    def hindexed(lengths: Numbers, displacements: Numbers, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.hindexed(_list(lengths), _list(displacements), _type(old)))

    @staticmethod
    def indexed_block(length: int, displacements: Numbers, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.indexed_block(length, _list(displacements), _type(old)))

    @staticmethod
    def hindexed_block(length: int, displacements: Numbers, old: TypeLike) -> Datatype:
        return Datatype(_core.Datatype.hindexed_block(length, _list(displacements), _type(old)))

    @staticmethod
    def structure(lengths: Numbers, displacements: Numbers, types: Sequence[TypeLike]) -> Datatype:
        return Datatype(_core.Datatype.structure(_list(lengths), _list(displacements), list(map(_type, types))))

    @staticmethod
    def subarray(
        sizes: Numbers, subsizes: Numbers, starts: Numbers, old: TypeLike, *, order: Literal["C", "F"] = "C"
    ) -> Datatype:
        axes = _choose("order", _core.Order, order)
        return Datatype(_core.Datatype.subarray(_list(sizes), _list(subsizes), _list(starts), axes, _type(old)))

    @staticmethod
    def darray(
        rank: int,
        sizes: Numbers,
        distributions: Sequence[Distribution],
        old: TypeLike,
        *,
        order: Literal["C", "F"] = "C",
    ) -> Datatype:
        """The part of a global array that `rank` owns. Ranks count through the grid with its last axis fastest."""
        dealt = [Distribution(*entry) for entry in distributions]
        axes = [_core.Distribution(_choose("kind", _core.Kind, d.kind), d.processes, d.block_size) for d in dealt]
        return Datatype(
            _core.Datatype.darray(rank, _list(sizes), axes, _choose("order", _core.Order, order), _type(old))
        )

    @staticmethod
    def from_layout(layout: Layout, old: TypeLike) -> Datatype:
        """`old` at each offset of a layout, in the order of its indices."""
        return Datatype(_core.Datatype.from_layout(layout._layout, _type(old)))

    @staticmethod
    def unflatten(flattened: bytes | bytearray | memoryview) -> Datatype:
        return Datatype(_core.Datatype.unflatten(memoryview(flattened).tobytes()))

    def resized(self, lower_bound: int, extent: int) -> Datatype:
        return Datatype(self._type.resized(lower_bound, extent))

    def dup(self) -> Datatype:
        return Datatype(self)

    @property
    def size(self) -> int:
        """The bytes that one item packs into."""
        return self._type.size()

    @property
    def lower_bound(self) -> int:
        return self._type.lower_bound()

    @property
    def extent(self) -> int:
        """The distance from one item to the next."""
        return self._type.extent()

    @property
    def true_lower_bound(self) -> int:
        return self._type.true_lower_bound()

    @property
    def true_extent(self) -> int:
        """The bytes that an item's elements really span."""
        return self._type.true_extent()

    def pack(
        self,
        source: Operand,
        count: int | None = None,
        *,
        origin: int = 0,
        offset: int = 0,
        out: Operand | None = None,
        op: str = "replace",
    ) -> Array:
        """The packed bytes from `offset` on, of `count` items or all that fit, from `origin` bytes into `source`.

        With `out`, packs as much as fits there, combining by `op`, and returns the part that was written.
        """
        source, offset = as_memory("pack", source), operator.index(offset)
        _, count, item = items = items_in("pack", self._type, source, count, origin)
        if out is not None:
            packed = packed_bytes("pack", as_either_output(out, "pack: out"))
        elif op == "replace":
            packed = empty_beside(source, [max(count * item.size() - max(offset, 0), 0)], np.uint8)
        else:
            raise ValueError(f"pack: op={op!r} needs an `out` to combine with")
        done = _core.pack(gpu_of(source, packed), items, span_of(packed), offset, _choose("op", _core.Operation, op))
        if out is not None:
            finish(source, packed)
        written: Array = packed[:done]
        return written

    def unpack(
        self,
        packed: Operand,
        destination: Operand,
        count: int | None = None,
        *,
        origin: int = 0,
        offset: int = 0,
        op: str = "replace",
    ) -> int:
        """Puts bytes that were packed from `offset` on into their places, combining by `op`, and returns how many."""
        target = as_either_output(destination, "unpack: the destination")
        items = items_in("unpack", self._type, target, count, origin)
        source = packed_bytes("unpack", as_memory("unpack", packed))
        done = _core.unpack(gpu_of(target, source), span_of(source), items, offset, _choose("op", _core.Operation, op))
        finish(source, target)
        return done

    def copy(self, source: Operand, destination: Operand, into: TypeLike | None = None, *, op: str = "replace") -> None:
        """As if all the items in `source` were packed, and unpacked as items of `into`, or of this type."""
        source, target = as_memory("copy", source), as_either_output(destination, "copy: the destination")
        items = items_in("copy", self._type, source, None, 0)
        places = items_in("copy", self._type if into is None else _type(into), target, None, 0)
        _core.copy(gpu_of(source, target), items, places, _choose("op", _core.Operation, op))
        finish(source, target)

    def segments(self, count: int = 1) -> list[tuple[int, int]]:
        """The offset and length of each stretch of memory, in packed order, with neighbours merged."""
        return self._type.segments(count)

    def flatten(self) -> bytes:
        """Bytes that this and every later version can unflatten, on any machine."""
        return self._type.flatten()

    def __reduce__(self) -> tuple[object, ...]:
        return Datatype.unflatten, (self.flatten(),)

    def __repr__(self) -> str:
        return f"<Datatype of extent {self.extent}: {self._type.describe()}>"
