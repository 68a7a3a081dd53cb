"""Hierarchical shape:stride layouts and their algebra, under the names of CuTe's `pycute`.

A layout is a function from coordinates to offsets. An integer may stand for any tuple in a coordinate: it counts
through that tuple's shape with the leftmost mode fastest. An operation whose result no layout can express raises
ValueError. In a notebook a layout shows as a picture.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._tuples import (
    Coordinate,
    Integer,
    IntTuple,
    elem_scale,
    flatten,
    has_none,
    inner_product,
    is_int,
    is_tuple,
    prefix_product,
    product,
    shape_div,
    shiftl,
    shiftr,
    signum,
    slice_,
    tuple_max,
)

__all__ = [
    "BankConflicts",
    "ComposedLayout",
    "Coordinate",
    "IntTuple",
    "Integer",
    "Layout",
    "LayoutBase",
    "Swizzle",
    "Tiler",
    "coalesce",
    "complement",
    "composition",
    "cosize",
    "crd2crd",
    "crd2idx",
    "elem_scale",
    "filter",
    "flatten",
    "has_none",
    "hier_unzip",
    "idx2crd",
    "inner_product",
    "is_int",
    "is_layout",
    "is_tuple",
    "left_inverse",
    "logical_divide",
    "logical_product",
    "make_layout",
    "prefix_product",
    "product",
    "right_inverse",
    "shape_div",
    "shiftl",
    "shiftr",
    "signum",
    "size",
    "slice_",
    "slice_and_offset",
    "tiled_divide",
    "tiled_product",
    "tuple_max",
    "zipped_divide",
    "zipped_product",
]

Tiler: TypeAlias = "Layout | int | None | tuple[Tiler, ...]"
"""A layout; n for n:1; None to leave a mode alone; or a tuple of tilers, which act mode by mode."""


class BankConflicts(NamedTuple):
    """The most words that one bank of shared memory serves in one request; 1 means no conflict."""

    down_columns: int
    along_rows: int


class LayoutBase:
    """A grid of offsets, with the first mode down and the others across. `element_bytes` adds the banks."""

    def _picture(self) -> _core.Picture:
        raise NotImplementedError

    def size(self) -> int:
        raise NotImplementedError

    def to_grid(self, element_bytes: int | None = None) -> str:
        return self._picture().grid(element_bytes)

    def to_svg(self, element_bytes: int | None = None) -> str:
        return self._picture().svg(element_bytes)

    def bank_conflicts(self, element_bytes: int) -> BankConflicts:
        return BankConflicts(*self._picture().bank_conflicts(element_bytes))

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self.size() <= _LARGEST_SHOWN else None


_LARGEST_SHOWN = 4096  # A larger picture would add megabytes to a notebook unasked.


class Layout(LayoutBase):
    """`Layout((4, 8), (8, 1))` is a row-major 4×8 matrix. Without strides, the leftmost mode is fastest."""

    def __init__(self, shape: IntTuple, stride: IntTuple | None = None) -> None:
        self._layout = _core.Layout(shape, stride)

    @staticmethod
    def parse(text: str) -> Layout:
        """From text such as '(4,8):(8,1)'."""
        return _wrap(_core.Layout.parse(text))

    @property
    def shape(self) -> Any:
        return self._layout.shape()

    @property
    def stride(self) -> Any:
        return self._layout.stride()

    def size(self) -> int:
        """The number of coordinates."""
        return self._layout.size()

    def cosize(self) -> int:
        """One more than the largest offset."""
        return self._layout.cosize()

    def __call__(self, *coordinate: Coordinate) -> Any:
        """The offset of a coordinate; or, if that has Nones, the layout of those modes."""
        at = coordinate[0] if len(coordinate) == 1 else coordinate
        return _wrap(self._layout.slice(at)) if has_none(at) else self._layout.offset(at)

    def __len__(self) -> int:
        return len(self.shape) if is_tuple(self.shape) else 1

    def __getitem__(self, mode: int | slice) -> Layout:
        if is_tuple(self.shape):
            return Layout(self.shape[mode], self.stride[mode])
        return Layout((self.shape,)[mode], (self.stride,)[mode])

    def __iter__(self) -> Iterator[Layout]:
        return (self[mode] for mode in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and (self.shape, self.stride) == (other.shape, other.stride)

    def __hash__(self) -> int:
        return hash((self.shape, self.stride))

    def __reduce__(self) -> tuple[object, ...]:
        return Layout, (self.shape, self.stride)

    def __str__(self) -> str:
        return f"{self.shape}:{self.stride}"

    def __repr__(self) -> str:
        return f"Layout({self.shape}, {self.stride})"

    def _picture(self) -> _core.Picture:
        return _core.Picture(self._layout, _core.Swizzle(0, 0, 0), 0)


@dataclass(frozen=True)
class Swizzle:
    """XORs the `bits` bits of an offset from position `base` up with those `shift` places higher."""

    bits: int
    base: int
    shift: int

    def __post_init__(self) -> None:
        self._swizzle()

    def __call__(self, offset: int) -> int:
        return self._swizzle()(offset)

    def size(self) -> int:
        """It permutes each aligned range of this many offsets."""
        return self._swizzle().size()

    cosize = size

    def __str__(self) -> str:
        return f"Sw<{self.bits},{self.base},{self.shift}>"

    def _swizzle(self) -> _core.Swizzle:
        return _core.Swizzle(self.bits, self.base, self.shift)


@dataclass(frozen=True)
class ComposedLayout(LayoutBase):
    """The function layoutB(offset + layoutA(coordinate)). It can be drawn if layoutB is a swizzle."""

    layoutB: Swizzle | Layout
    offset: int
    layoutA: Layout

    @staticmethod
    def parse(text: str) -> ComposedLayout:
        """From text such as 'Sw<3,0,3> o (8,8):(8,1)'."""
        swizzle, offset, layout = _core.parse_swizzled(text)
        return ComposedLayout(Swizzle(*swizzle), offset, _wrap(layout))

    def __str__(self) -> str:
        return f"{self.layoutB} o {self.offset} o {self.layoutA}"

    def __call__(self, *coordinate: IntTuple) -> int:
        return self.layoutB(self.offset + self.layoutA(*coordinate))

    def __len__(self) -> int:
        return len(self.layoutA)

    def __getitem__(self, mode: int) -> ComposedLayout:
        return ComposedLayout(self.layoutB, self.offset, self.layoutA[mode])

    def size(self) -> int:
        return self.layoutA.size()

    def cosize(self) -> int:
        return self.layoutB.cosize()

    def _picture(self) -> _core.Picture:
        if not isinstance(self.layoutB, Swizzle):
            raise TypeError("only a swizzled layout can be drawn; use composition() for two layouts")
        return _core.Picture(self.layoutA._layout, self.layoutB._swizzle(), self.offset)

    def _repr_svg_(self) -> str | None:
        return super()._repr_svg_() if isinstance(self.layoutB, Swizzle) else None


def _wrap(result: _core.Layout) -> Layout:
    return Layout(result.shape(), result.stride())


def _plain(layout: Any) -> _core.Layout:
    if isinstance(layout, Swizzle | ComposedLayout):
        raise TypeError(f"the algebra takes no swizzle, as in {layout}; make a ComposedLayout of its result instead")
    return (layout if isinstance(layout, Layout) else Layout(layout))._layout


def _unwrap(tiler: Tiler | Sequence[Tiler]) -> object:
    if isinstance(tiler, Sequence) and not isinstance(tiler, str):
        return tuple(map(_unwrap, tiler))
    return _plain(tiler) if isinstance(tiler, LayoutBase | Swizzle) else tiler


def is_layout(x: object) -> bool:
    return isinstance(x, LayoutBase)


def size(layout: Layout | ComposedLayout | IntTuple) -> int:
    return layout.size() if isinstance(layout, Layout | ComposedLayout) else product(layout)


def cosize(layout: Layout | ComposedLayout) -> int:
    return layout.cosize()


def crd2idx(crd: Coordinate, shape: IntTuple, stride: IntTuple | None = None) -> int:
    """The offset of a coordinate, in which None counts as 0."""
    return _core.Layout(shape, stride).offset(crd)


def idx2crd(idx: IntTuple, shape: IntTuple, stride: IntTuple | None = None) -> Any:
    """The coordinate of an index; or with strides, that of an offset, which the layout must reach exactly once."""
    if isinstance(idx, tuple):
        layout = Layout(shape, stride)
        pairs = zip(idx, layout, strict=True)
        return tuple(idx2crd(part, mode.shape, None if stride is None else mode.stride) for part, mode in pairs)
    if stride is not None:
        layout = Layout(shape, stride)
        offset, idx = idx, left_inverse(layout)(idx)
        if idx >= layout.size() or layout(idx) != offset:
            raise ValueError(f"idx2crd: {layout} does not reach offset {offset}")
    return _core.to_coordinate(idx, shape)


def crd2crd(crd: IntTuple, dst_shape: IntTuple, src_shape: IntTuple | None = None) -> Any:
    """A coordinate, nested as `dst_shape` is. Turning a tuple into a number takes its own shape, `src_shape`."""
    if not isinstance(crd, tuple):
        return idx2crd(crd, dst_shape)
    if isinstance(dst_shape, tuple):
        sources = src_shape if isinstance(src_shape, tuple) else (None,) * len(crd)
        return tuple(crd2crd(*parts) for parts in zip(crd, dst_shape, sources, strict=True))
    if src_shape is None:
        raise ValueError(f"crd2crd: turning {crd} into a number needs src_shape")
    return crd2idx(crd, src_shape)


def make_layout(*layouts: Any) -> Layout:
    """The layout whose modes are these layouts, or those of one iterable."""
    modes = tuple(layouts[0] if len(layouts) == 1 and not is_layout(layouts[0]) else layouts)
    return Layout(tuple(mode.shape for mode in modes), tuple(mode.stride for mode in modes))


def slice_and_offset(crd: Coordinate, layout: Layout) -> tuple[Layout, int]:
    """The modes that the coordinate has None for, and the offset at which they start."""
    return _wrap(layout._layout.slice(crd)), layout._layout.offset(crd)


def coalesce(layout: Layout, profile: Tiler = None) -> Layout:
    """The same function with the fewest modes. With a profile such as (1, 1), each mode is coalesced on its own."""
    return _wrap(_core.coalesce(_plain(layout), _unwrap(profile) if is_tuple(profile) else 1))


def filter(layout: Layout, profile: Tiler = None) -> Layout:
    """Coalesces, and drops the modes of stride 0."""
    return _wrap(_core.filter(_plain(layout), _unwrap(profile) if is_tuple(profile) else 1))


def composition(layoutA: Layout, layoutB: Tiler) -> Layout:
    """R(c) = A(B(c)) for every coordinate c of B."""
    return _wrap(_core.composition(_plain(layoutA), _unwrap(layoutB)))


def complement(layout: Layout | int, max_idx: int = 1) -> Layout:
    """The increasing offsets at which copies of the layout start, so that none meet and together they reach max_idx."""
    return _wrap(_plain(layout).complement(max_idx))


def right_inverse(layout: Layout | int) -> Layout:
    """A(R(i)) = i, for as many i as A counts through from 0 without a gap."""
    return _wrap(_plain(layout).right_inverse())


def left_inverse(layout: Layout | int) -> Layout:
    """R(A(i)) = i for every index i of A."""
    return _wrap(_plain(layout).left_inverse())


def logical_divide(layoutA: Layout, layoutB: Tiler) -> Layout:
    """A in tiles: (position in the tile, which tile), or that for each mode if B is a tuple."""
    return _wrap(_core.logical_divide(_plain(layoutA), _unwrap(layoutB)))


def hier_unzip(splitter: Callable[[Layout, Any], Layout], layoutA: Layout, layoutB: Tiler) -> Layout:
    """Splits each mode of A in two by its tiler, and gathers the first halves and the second ones."""
    if layoutB is None:
        return make_layout(Layout(1, 0), layoutA)
    if not isinstance(layoutB, tuple):
        return splitter(layoutA, layoutB)
    modes = list(layoutA)
    if len(modes) < len(layoutB):
        raise ValueError(f"hier_unzip: {layoutA} has fewer than {len(layoutB)} modes")
    halves = [hier_unzip(splitter, *pair) for pair in zip(modes, layoutB, strict=False)]
    seconds = [half[1] for half in halves] + modes[len(halves) :]
    return make_layout(make_layout(half[0] for half in halves), make_layout(seconds))


def zipped_divide(layoutA: Layout, layoutB: Tiler) -> Layout:
    """The logical division, as ((tile m, tile n), (rest m, rest n))."""
    return _wrap(_core.zipped_divide(_plain(layoutA), _unwrap(layoutB)))


def tiled_divide(layoutA: Layout, layoutB: Tiler) -> Layout:
    """The logical division, as ((tile m, tile n), rest m, rest n)."""
    return _wrap(_core.tiled_divide(_plain(layoutA), _unwrap(layoutB)))


def logical_product(layoutA: Layout, layoutB: Tiler) -> Layout:
    """Copies of A that do not meet, arranged as B: (position in the copy, which copy)."""
    return _wrap(_core.logical_product(_plain(layoutA), _unwrap(layoutB)))


def zipped_product(layoutA: Layout, layoutB: Tiler) -> Layout:
    """The logical product, as ((copy m, copy n), (which m, which n))."""
    return _wrap(_core.zipped_product(_plain(layoutA), _unwrap(layoutB)))


def tiled_product(layoutA: Layout, layoutB: Tiler) -> Layout:
    """The logical product, as ((copy m, copy n), which m, which n)."""
    return _wrap(_core.tiled_product(_plain(layoutA), _unwrap(layoutB)))
