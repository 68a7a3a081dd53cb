"""What products and convolutions share: describing memory, and delivering the result."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import DType, Operand, is_usable
from .._devices import address_of, as_either, as_either_output, beside, empty_beside, finish, gpu_of
from .._gpu import GpuArray
from .types import choose_factors, format_of, readable, result_type, written_type

Activation: TypeAlias = Literal["relu", "gelu", "silu"] | None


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

    def tensor(self, axes: Sequence[int]) -> _core.Tensor:
        """With these of its axes, in this order."""
        extents, strides = ([numbers[axis] for axis in axes] for numbers in (self.shape, self.strides))
        return _core.Tensor(*self.memory(), extents, strides, gpu_of(self.array))


def as_bytes(x: Any) -> Any:
    """An array of any one-byte type, as the int8 that the library's matrices can describe."""
    return x.view(np.int8)


OPERAND_NAMES = "row_scales", "col_scales", "bias", "addend", "multiplier", "before_activation"
Reductions: TypeAlias = Sequence[tuple[_core.Reducer, _core.Matrix] | None]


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
    tf32x3: bool = False
    addend: Operand | None = None
    multiplier: Operand | None = None
    before_activation: Operand | None = None

    def changes_sums(self) -> bool:
        steps = self.bias, self.activation, self.row_scales, self.col_scales, self.clamp, self.multiplier
        return self.alpha != 1 or self.beta != 0 or any(step is not None for step in steps)

    def operands(self, call: str, device_of: object, shape: Sequence[int]) -> dict[str, Any]:
        """Those that are given, as arrays on the device of another."""
        inputs = {name: x for name in OPERAND_NAMES[:-1] if (x := getattr(self, name)) is not None}
        arrays = {name: beside(device_of, readable(call, as_either(x))) for name, x in inputs.items()}
        if isinstance(self.before_activation, list | tuple):
            raise TypeError(
                f"{call}: before_activation is a {type(self.before_activation).__name__}, but must be an array"
            )
        if self.before_activation is not None:
            second = arrays["before_activation"] = as_either_output(
                self.before_activation, f"{call}: before_activation"
            )
            if second.shape != tuple(shape):
                raise ValueError(
                    f"{call}: before_activation has shape {second.shape}, but the product has {tuple(shape)}"
                )
            if readable(call, second) is not second:
                raise TypeError(f"{call}: before_activation cannot be written as {second.dtype}, or is not aligned")
        return arrays

    def options(
        self, call: str, operands: Mapping[str, _core.Matrix], reductions: Reductions = (None, None)
    ) -> _core.Options:
        if self.activation not in (None, "relu", "gelu", "silu"):
            raise ValueError(f"{call}: activation is {self.activation!r}, but must be 'relu', 'gelu', 'silu' or None")
        lowest, highest = self.clamp or (None, None)
        limits = -math.inf if lowest is None else float(lowest), math.inf if highest is None else float(highest)
        activation = _core.Activation[self.activation or "none"]
        matrices = [operands.get(name) for name in OPERAND_NAMES]
        arithmetic = bool(self.tf32), bool(self.tf32x3), self.split_k
        return _core.Options(
            complex(self.alpha), complex(self.beta), matrices, activation, limits, *arithmetic, reductions
        )


def _checked_out(call: str, inputs: Sequence[Any], shape: Sequence[int], out: Operand | None, is_read: bool) -> Any:
    array = None if out is None else as_either_output(out, f"{call}: out")
    if len({getattr(x, "gpu", None) for x in (*inputs, array) if x is not None}) > 1:
        raise ValueError(f"{call}: the inputs and the output must all be on the host, or all on one GPU")
    if array is not None and array.shape != tuple(shape):
        raise ValueError(f"{call}: out has shape {array.shape}, but the product has {tuple(shape)}")
    if array is None and is_read:
        raise ValueError(f"{call}: beta scales what out holds, so there must be an out or an addend")
    return array


def _require_written(call: str, sums: DType, written: DType, result: DType, of_out: DType | None) -> None:
    if written != result:
        raise TypeError(f"{call}: on a GPU, sums of {sums} cannot become {result}; give another out_dtype")
    if of_out is not None and of_out != written:
        raise TypeError(f"{call}: on a GPU, sums of {sums} cannot become {of_out}")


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
        reads_out = epilogue.beta != 0 and epilogue.addend is None
        self._out = _checked_out(call, inputs, shape, out, reads_out)
        factors = choose_factors(call, inputs[0], inputs[1], depth)
        self.a, self.b, self.sums = factors.a, factors.b, factors.sums

        asked = None if out_dtype is None else np.dtype(out_dtype)
        of_out = None if self._out is None else self._out.dtype
        self._dtype = result_type(call, factors, asked, of_out, epilogue.changes_sums())
        written = written_type(factors.sums, self._dtype, asked is not None, epilogue.changes_sums())
        if getattr(self.a, "gpu", None) is not None:  # There nothing can be converted afterwards.
            _require_written(call, factors.sums, written, self._dtype, of_out)

        self.operands = epilogue.operands(call, getattr(self.a, "codes", self.a), shape)
        second = self.operands.get("before_activation")
        if isinstance(second, np.ndarray) and isinstance(self._out, np.ndarray) and np.shares_memory(second, self._out):
            raise ValueError(f"{call}: out overlaps before_activation; give it memory of its own")
        self.c: Any = (
            self._out if self._is_direct(written) else empty_beside(getattr(self.a, "codes", self.a), shape, written)
        )
        if self.c is not self._out and reads_out:
            np.copyto(np.asarray(self.c), self._out, casting="unsafe")

    def _is_direct(self, dtype: DType) -> bool:
        out = self._out
        if not isinstance(out, np.ndarray):
            return out is not None and out.dtype == dtype
        inputs = (x for x in (self.a, self.b, *self.operands.values()) if isinstance(x, np.ndarray))
        return dtype == self._dtype and is_usable(out, dtype) and not any(np.may_share_memory(out, x) for x in inputs)

    def result(self) -> Any:
        """Once `c` has been written."""
        c = self.c
        finish(self.operands.get("before_activation"))
        if c.dtype != self._dtype:
            c = (c.astype(np.int64) if self._dtype.kind in "iu" else c).astype(self._dtype)
        if self._out is None:
            return c if c.shape or isinstance(c, GpuArray) else c[()]
        if c is not self._out:
            np.copyto(self._out, c)
        finish(self._out)
        return self._out
