"""Matrices of 8-bit or 4-bit floats with a scale for each small block."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Operand
from .._devices import as_either, beside, empty_beside, gpu_of
from .types import format_of, readable
from .work import Strided, as_bytes

Format: TypeAlias = Literal["mxfp8_e4m3", "mxfp8_e5m2", "mxfp4", "nvfp4", "fp8_e4m3", "fp8_e5m2"]


def _block_of(call: str, name: str, block: Sequence[int] | None) -> tuple[int, int]:
    if name not in _core.BlockFormat.__members__:
        raise ValueError(f"{call}: there is no format {name!r}; choose from {', '.join(_core.BlockFormat.__members__)}")
    if block is None:
        return 1, 128 if name.startswith("fp8") else 16 if name == "nvfp4" else 32
    if np.shape(block) != (2,) or min(block) < 1:
        raise ValueError(f"{call}: block is {block}, but must be two positive numbers")
    return int(block[0]), int(block[1])


class BlockScaled:
    """A matrix whose elements are `codes` times a scale for each block. The blocks run along its rows.

    `codes` holds e4m3, e5m2 or e2m1 in any one-byte type. With e2m1 a byte holds two neighbours in a row, the first in
    its lower half, and `cols` says if their number is odd. The mx formats have `scale_codes` in e8m0. nvfp4 has them
    in e4m3, and one float32 in `scales`. The fp8 formats have only `scales`, for blocks of any shape.
    """

    dtype = np.dtype(np.float32)

    def __init__(
        self,
        format: Format,
        codes: Operand,
        scale_codes: Operand | None = None,
        scales: Operand | None = None,
        *,
        block: Sequence[int] | None = None,
        cols: int | None = None,
    ) -> None:
        self.format = format
        self.block = _block_of("BlockScaled", format, block)
        self.codes = as_either(codes)
        self.scale_codes = beside(
            self.codes, np.empty((0, 0), np.uint8) if scale_codes is None else as_either(scale_codes)
        )
        factors = np.empty((0, 0), np.float32) if scales is None else as_either(scales)
        factors = readable("BlockScaled", factors.reshape((1, 1)) if factors.size == 1 else factors, self.dtype)
        self.scales = beside(self.codes, factors)
        if any(x.ndim != 2 for x in (self.codes, self.scale_codes, self.scales)):
            raise ValueError("BlockScaled: the codes and their scales must each have two axes")
        if self.codes.itemsize != 1 or self.scale_codes.itemsize != 1 or self.codes.dtype.name.startswith("float4"):
            raise TypeError("BlockScaled: codes and scale_codes must be bytes, with two codes in each for 4 bits")
        rows, bytes_in_row = self.codes.shape
        self._extents = rows, bytes_in_row * (2 if format.endswith("fp4") else 1) if cols is None else cols
        self._is_transposed = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self._extents[::-1] if self._is_transposed else self._extents

    @property
    def gpu(self) -> int | None:
        return gpu_of(self.codes, self.scale_codes, self.scales)

    @property
    def T(self) -> BlockScaled:  # noqa: N802
        """The transpose, over the same arrays. Its blocks run down its columns, as those of a right factor should."""
        transpose = copy.copy(self)
        transpose._is_transposed = not self._is_transposed
        return transpose

    def dequantize(self, dtype: DTypeLike = np.float32) -> Any:
        """The values, in float32, float16 or bfloat16."""
        if format_of(np.dtype(dtype)) is None:
            raise TypeError(f"dequantize: dtype is {np.dtype(dtype)}, but must be float32, float16 or bfloat16")
        values = empty_beside(self.codes, self.shape, dtype)
        _core.dequantize(self._described(), Strided.of(values).matrix())
        return values

    def _arrays(self) -> list[_core.Matrix]:
        return [Strided.of(x).matrix() for x in (as_bytes(self.codes), as_bytes(self.scale_codes), self.scales)]

    def _described(self) -> _core.BlockScaled:
        return _core.BlockScaled(
            _core.BlockFormat[self.format], self._extents, self.block, self._arrays(), self._is_transposed
        )


def quantize(x: Operand, format: Format, block: Sequence[int] | None = None) -> BlockScaled:
    """A matrix in a block-scaled format. `block` is for the fp8 formats, which by default have (1, 128).

    Types other than float32, float16 and bfloat16 are first rounded to float32. A block that holds an infinity or a
    NaN gets NaN as its scale.
    """
    sides = _block_of("quantize", format, block)
    matrix = as_either(x)
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise ValueError(f"quantize: x is {matrix.dtype} of shape {matrix.shape}, but must be a real matrix")
    matrix = readable("quantize", matrix, None if matrix.dtype.name.endswith("float16") else np.dtype(np.float32))
    rows, cols = matrix.shape
    blocks = -(-rows // sides[0]), -(-cols // sides[1])
    has_floats = format.startswith("fp8")
    result = BlockScaled(
        format,
        empty_beside(matrix, (rows, (cols + 1) // 2 if format.endswith("fp4") else cols), np.uint8),
        None if has_floats else empty_beside(matrix, blocks, np.uint8),
        None if format.startswith("mx") else empty_beside(matrix, blocks if has_floats else (1, 1), np.float32),
        block=sides,
        cols=cols,
    )
    _core.quantize(Strided.of(matrix).matrix(), _core.BlockFormat[format], sides, result._arrays())
    return result
