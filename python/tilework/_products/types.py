"""Which types a product is computed in, and returned in."""

import dataclasses
import functools
import importlib
from typing import Any

import numpy as np

from .. import _core
from .._arrays import DType, converted

_FORMAT_NAMES = {
    **{"float64": "f64", "float32": "f32", "complex128": "c128", "complex64": "c64", "int32": "i32"},
    **{"float16": "f16", "bfloat16": "bf16", "float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "int8": "i8"},
}
_DTYPE_NAMES = {format_name: name for name, format_name in _FORMAT_NAMES.items()}


@functools.cache
def format_of(dtype: DType) -> _core.NumberFormat | None:
    return _core.NumberFormat[_FORMAT_NAMES[dtype.name]] if dtype.name in _FORMAT_NAMES else None


def dtype_of(number_format: _core.NumberFormat) -> DType:
    name = _DTYPE_NAMES[number_format.name]
    if name.startswith(("bfloat", "float8")):
        importlib.import_module("ml_dtypes")  # It teaches NumPy these names.
    return np.dtype(name)


@functools.cache
def _sum_type(a: DType, b: DType) -> DType | None:
    left, right = format_of(a), format_of(b)
    sums = None if left is None or right is None else _core.sum_format(left, right)
    return None if sums is None else np.dtype(_DTYPE_NAMES[sums.name])


def can_store(sums: DType, c: DType) -> bool:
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


@dataclasses.dataclass(frozen=True)
class Factors:
    """The inputs as the kernels take them."""

    a: Any
    b: Any
    sums: DType
    natural: DType
    """The type of the plain product, unless the caller names another."""


def choose_factors(call: str, a: Any, b: Any, depth: int) -> Factors:
    sums = _sum_type(a.dtype, b.dtype)
    may_overflow = a.dtype == np.int8 and b.dtype == np.int8 and depth >= 2**17 and isinstance(b, np.ndarray)
    if sums is None or may_overflow:
        natural, common = _common_type(call, a, b, depth)
        sums = _sum_type(common, common) or common
        return Factors(readable(call, a, common), readable(call, b, common), sums, natural)
    a, b = readable(call, a), readable(call, b)
    wider = b.dtype if a.dtype == np.int8 else a.dtype
    return Factors(a, b, sums, sums if wider.name.startswith("float8") else wider)


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "biu"


def result_type(call: str, factors: Factors, asked: DType | None, of_out: DType | None, has_epilogue: bool) -> DType:
    """What the product is rounded to. `asked` is `out_dtype`, and `of_out` the type of `out`."""
    if asked is not None and of_out is not None and of_out != asked:
        raise ValueError(f"{call}: out has dtype {of_out}, but out_dtype is {asked}")
    if asked is not None:
        result = asked
    elif of_out is not None and can_store(factors.sums, of_out) and (not is_integer(of_out) or of_out == factors.sums):
        result = of_out
    elif is_integer(factors.natural) and has_epilogue:
        result = np.dtype(np.float32 if factors.sums == np.int32 else np.float64)
    else:
        result = factors.natural
    if factors.sums.kind == "c" and result.kind != "c":
        raise TypeError(f"{call}: the product is complex, so it cannot be stored as {result}")
    return result


def written_type(sums: DType, result: DType, is_asked: bool, has_epilogue: bool) -> DType:
    """What the kernels write. If that is not the result's type, NumPy converts it afterwards."""
    must_wrap = not is_asked and is_integer(result) and result != sums  # As NumPy's integers do. The kernels saturate.
    if can_store(sums, result) and not must_wrap:
        return result
    if sums == np.int32 and has_epilogue and not is_integer(result):
        return np.dtype(np.float32)
    return sums
