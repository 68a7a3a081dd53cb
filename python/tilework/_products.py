"""What products and convolutions share: choosing types, describing memory, and delivering the result."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import DType, Operand, converted, is_usable
from ._devices import address_of, as_either, as_either_output, beside, empty_beside, finish, gpu_of
from ._gpu import GpuArray

Activation: TypeAlias = Literal["relu", "gelu", "silu"] | None

_FORMAT_NAMES = {
    **{"float64": "f64", "float32": "f32", "complex128": "c128", "complex64": "c64", "int32": "i32"},
    **{"float16": "f16", "bfloat16": "bf16", "float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "int8": "i8"},
}
_DTYPE_NAMES = {format_name: name for name, format_name in _FORMAT_NAMES.items()}


@functools.cache
def format_of(dtype: DType) -> _core.NumberFormat | None:
    return _core.NumberFormat[_FORMAT_NAMES[dtype.name]] if dtype.name in _FORMAT_NAMES else None


@functools.cache
def _sum_type(a: DType, b: DType) -> DType | None:
    left, right = format_of(a), format_of(b)
    sums = None if left is None or right is None else _core.sum_format(left, right)
    return None if sums is None else np.dtype(_DTYPE_NAMES[sums.name])


def _can_store(sums: DType, c: DType) -> bool:
    held, wanted = format_of(sums), format_of(c)
    return held is not None and wanted is not None and c.isnative and _core.can_store(held, wanted)


def readable(call: str, x: Any, dtype: DType | None = None) -> Any:
    """An array that the kernels can read: by default of its own type, or failing that a wide one."""
    if dtype is None:
        is_known = format_of(x.dtype) is not None
        if not is_known and x.dtype.kind not in "biuf":
            raise TypeError(f"{call}: arrays of {x.dtype} are not supported")
        dtype = np.dtype(x.dtype.name if is_known else np.float64)
    if isinstance(x, np.ndarray):
        return converted(x, dtype)
    if x.dtype != dtype:
        raise TypeError(f"{call}: {x.dtype} would have to become {dtype}, but weights and GPU arrays are not converted")
    return x


@dataclasses.dataclass(frozen=True)
class Strided:
    """Where an array lies, on either device. Strides count elements."""

    array: Any
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def of(x: Any) -> Strided:
        return Strided(x, x.shape, tuple(stride // x.itemsize for stride in x.strides))

    def with_axis(self, place: int) -> Strided:
        """With a new axis of one element, which `place` others follow."""
        at = len(self.shape) - place
        return Strided(self.array, (*self.shape[:at], 1, *self.shape[at:]), (*self.strides[:at], 0, *self.strides[at:]))

    def broadcast(self, shape: Sequence[int], complaint: str) -> Strided:
        extra = len(shape) - len(self.shape)
        if extra < 0 or any(have not in (1, want) for have, want in zip(self.shape, shape[extra:], strict=True)):
            raise ValueError(f"{complaint} has shape {self.array.shape}, but must broadcast to {tuple(shape)}")
        strides = (0 if have == 1 else stride for have, stride in zip(self.shape, self.strides, strict=True))
        return Strided(self.array, tuple(shape), (*[0] * extra, *strides))

    def memory(self, offset: int = 0) -> tuple[int, _core.NumberFormat]:
        number_format = format_of(self.array.dtype)
        assert number_format is not None
        return address_of(self.array) + offset * self.array.itemsize, number_format

    def matrix(self) -> _core.Matrix:
        """Of an array with two axes."""
        return _core.Matrix(*self.memory(), (*self.shape, 1), (*self.strides, 0), gpu_of(self.array))


@dataclasses.dataclass(frozen=True)
class Epilogue:
    bias: Operand | None = None
    activation: Activation = None
    alpha: complex = 1
    beta: complex = 0
    row_scales: Operand | None = None
    col_scales: Operand | None = None
    clamp: tuple[float | None, float | None] | None = None
    tf32: bool = False
    split_k: int = 0

    def changes_sums(self) -> bool:
        steps = self.bias, self.activation, self.row_scales, self.col_scales, self.clamp
        return self.alpha != 1 or self.beta != 0 or any(step is not None for step in steps)

    def operands(self, call: str, device_of: object) -> list[Any]:
        """The row scales, column scales and bias, each None or an array on the device of another."""
        given = self.row_scales, self.col_scales, self.bias
        return [None if x is None else beside(device_of, readable(call, as_either(x))) for x in given]

    def options(self, call: str, operands: Sequence[_core.Matrix | None]) -> _core.Options:
        if self.activation not in (None, "relu", "gelu", "silu"):
            raise ValueError(f"{call}: activation is {self.activation!r}, but must be 'relu', 'gelu', 'silu' or None")
        lowest, highest = self.clamp or (None, None)
        limits = -math.inf if lowest is None else float(lowest), math.inf if highest is None else float(highest)
        activation = _core.Activation[self.activation or "none"]
        return _core.Options(
            complex(self.alpha), complex(self.beta), operands, activation, limits, bool(self.tf32), self.split_k
        )


def _common_type(call: str, a: Any, b: Any, depth: int) -> tuple[DType, DType]:
    """For inputs that the kernels do not take together: NumPy's result type, and one to multiply in."""
    result = np.result_type(*(np.float32 if x.dtype.name.startswith(("bfloat", "float8")) else x.dtype for x in (a, b)))
    if result.char in "fdFDe":
        return result, result
    if result.kind not in "biu" or not all(isinstance(x, np.ndarray) for x in (a, b)):
        raise TypeError(f"{call}: arrays of {result} are not supported")
    largest_a, largest_b = (max(int(x.max(initial=0)), -int(x.min(initial=0))) for x in (a, b))
    if largest_a * largest_b * depth > 2**53:
        raise OverflowError(f"{call}: these integers are too large to multiply exactly; convert them to float64")
    return result, np.dtype(np.float64)


class Work:
    """The inputs as the kernels take them, and the array `c` that they write, which may not be the one asked for."""

    def __init__(
        self,
        call: str,
        inputs: Sequence[Any],
        depth: int,
        shape: Sequence[int],
        out_dtype: DTypeLike | None,
        out: Operand | None,
        epilogue: Epilogue,
    ) -> None:
        a, b = inputs
        self._out = None if out is None else as_either_output(out, f"{call}: out")
        if len({getattr(x, "gpu", None) for x in (a, b, self._out) if x is not None}) > 1:
            raise ValueError(f"{call}: the inputs and the output must all be on the host, or all on one GPU")
        if self._out is not None and self._out.shape != tuple(shape):
            raise ValueError(f"{call}: out has shape {self._out.shape}, but the product has {tuple(shape)}")
        if self._out is None and epilogue.beta != 0:
            raise ValueError(f"{call}: beta scales what out holds, so there must be an out")

        sums = _sum_type(a.dtype, b.dtype)
        if sums is None or (a.dtype == np.int8 and b.dtype == np.int8 and depth >= 2**17 and isinstance(b, np.ndarray)):
            natural, common = _common_type(call, a, b, depth)
            self.a, self.b = readable(call, a, common), readable(call, b, common)
            sums = _sum_type(common, common) or common
        else:
            self.a, self.b = readable(call, a), readable(call, b)
            wider = self.b.dtype if self.a.dtype == np.int8 else self.a.dtype
            natural = sums if wider.name.startswith("float8") else wider
        if natural.kind in "biu" and epilogue.changes_sums():
            natural = np.dtype(np.float32 if sums == np.int32 else np.float64)

        self._dtype = natural if out_dtype is None else np.dtype(out_dtype)
        if self._out is not None and out_dtype is not None and self._out.dtype != self._dtype:
            raise ValueError(f"{call}: out has dtype {self._out.dtype}, but out_dtype is {self._dtype}")
        if self._out is not None and (self._out.dtype.kind not in "biu" or self._out.dtype == sums):
            self._dtype = self._out.dtype if _can_store(sums, self._out.dtype) else self._dtype
        if sums.kind == "c" and self._dtype.kind != "c":
            raise TypeError(f"{call}: the product is complex, so it cannot be stored as {self._dtype}")
        wraps = out_dtype is None and self._dtype.kind in "biu" and self._dtype != sums  # As NumPy's integers do.
        is_final = _can_store(sums, self._dtype) and not wraps
        if not is_final and gpu_of(self.a) is not None:
            raise TypeError(f"{call}: on a GPU, sums of {sums} cannot become {self._dtype}; give another out_dtype")

        self.operands = epilogue.operands(call, self.a)
        rounds_later = not is_final and sums == np.int32 and self._dtype.kind not in "biu" and epilogue.changes_sums()
        written = self._dtype if is_final else np.dtype(np.float32) if rounds_later else sums
        self.c: Any = self._out if self._is_direct(written) else empty_beside(self.a, shape, written)
        if self.c is not self._out and self._out is not None:
            if isinstance(self.c, GpuArray):
                raise TypeError(f"{call}: on a GPU, sums of {sums} cannot become {self._out.dtype}")
            if epilogue.beta != 0:
                np.copyto(np.asarray(self.c), self._out, casting="unsafe")

    def _is_direct(self, dtype: DType) -> bool:
        out = self._out
        if not isinstance(out, np.ndarray):
            return out is not None and out.dtype == dtype
        inputs = (x for x in (self.a, self.b, *self.operands) if isinstance(x, np.ndarray))
        return dtype == self._dtype and is_usable(out, dtype) and not any(np.may_share_memory(out, x) for x in inputs)

    def result(self) -> Any:
        """Once `c` has been written."""
        c = self.c
        if c.dtype != self._dtype:
            c = (c.astype(np.int64) if self._dtype.kind in "iu" else c).astype(self._dtype)
        if self._out is None:
            return c if c.shape or isinstance(c, GpuArray) else c[()]
        if c is not self._out:
            np.copyto(self._out, c)
        finish(self._out)
        return self._out
