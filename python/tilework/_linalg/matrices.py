"""Checking and converting the matrices that `tilework.linalg` is given."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeGuard, TypeVar, cast

import numpy as np
from numpy.linalg import LinAlgError

from .. import _core
from .._arrays import Array, DType, Operand, converted, stacked
from .._devices import as_either, empty_beside

Transpose: TypeAlias = Literal[0, 1, 2, "N", "T", "C"]
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])
FLOAT64 = np.dtype(np.float64)
_TRANSPOSES = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


def transpose_of(call: str, trans: Transpose) -> int:
    if trans not in _TRANSPOSES:
        raise ValueError(f"{call}: trans is {trans!r}, but must be 0, 1, 2, 'N', 'T' or 'C'")
    return _TRANSPOSES[trans]


def inexact(call: str, dtype: DType) -> DType:
    if dtype.char in "fdFD":
        return dtype if dtype.isnative else dtype.newbyteorder()
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    raise TypeError(f"{call}: arrays of {dtype} are not supported")


def widened(a: Array) -> Array:
    """In double precision, in which NumPy computes even for single."""
    return converted(a, np.promote_types(a.dtype, np.float64))


def as_matrices(result: _Result) -> _Result:
    if isinstance(result, tuple):
        return cast(_Result, getattr(result, "_make", tuple)(map(as_matrices, result)))
    return cast(_Result, result.view(np.matrix)) if isinstance(result, np.ndarray) and result.ndim == 2 else result


def keeps_matrix(position: int, name: str) -> Callable[[_Function], _Function]:
    """If that argument is a `numpy.matrix`, then so is each result with two axes, as in NumPy.

    It adds a quarter of a microsecond, so `solve` and `inv` do without it.
    """

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            result = function(*arguments, **options)
            given = arguments[position] if position < len(arguments) else options[name]
            return as_matrices(result) if isinstance(given, np.matrix) else result

        return cast(_Function, call)

    return decorate


def real_of(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower())


def require_square(call: str, a: Array) -> None:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"{call}: the matrix has shape {a.shape}, but its last two axes must be equal")


def _is_finite(a: Array) -> bool:
    if isinstance(a, np.ndarray) and not (a.ndim == 2 and a.size > 10_000 and is_ready(a)):
        return bool(np.isfinite(a).all())
    return a.size == 0 or _core.all_finite(a if a.ndim == 2 else a.reshape((a.size // a.shape[-1], a.shape[-1])))


def require_finite(call: str, *arrays: Array) -> None:
    if not all(map(_is_finite, arrays)):
        raise ValueError(f"{call}: the arrays must not contain infs or NaNs")


def is_ready(a: Any) -> TypeGuard[Array]:
    """A quick test for the usual argument, which needs no conversion."""
    return type(a) is np.ndarray and a.dtype is FLOAT64 and a.ndim > 1 and a.flags.aligned


def square(call: str, a: Operand) -> Array:
    if is_ready(a) and a.shape[-1] == a.shape[-2]:
        return a
    a = as_either(a)
    require_square(call, a)
    return converted(a, inexact(call, a.dtype))


def may_overwrite(a: Array, other: Array | None = None) -> bool:
    """Whether `a` can serve as workspace while `other` is still read. An array on a GPU never does."""
    return a.flags.writeable and a.flags.forc and (other is None or not np.may_share_memory(a, other))


def result_for(a: Array, overwrite: bool, other: Array | None = None) -> Array:
    result: Array = a if overwrite and may_overwrite(a, other) else empty_beside(a, a.shape, a.dtype)
    return result


def rectangular(call: str, a: Operand) -> Array:
    if is_ready(a):
        return a
    a = as_either(a)
    if a.ndim < 2:
        raise LinAlgError(f"{call}: the array has shape {a.shape}, but must have at least two axes")
    return converted(a, inexact(call, a.dtype))


def copy_of(a: Array) -> Array:
    """In C order. NumPy's own copy is slow to transpose."""
    if not isinstance(a, np.ndarray) or a.size < 10_000 or a.ndim > _core.max_rank:
        return a.copy()
    copy = np.empty(a.shape, a.dtype)
    _core.copy_array(a, copy)
    return copy


def expendable(a: Array, overwrite: bool, other: Array | None = None) -> Array:
    """`a` if it may be destroyed, and otherwise a copy whose matrices have contiguous columns."""
    return a if overwrite and may_overwrite(a, other) else copy_of(a.swapaxes(-1, -2)).swapaxes(-1, -2)


def alike(call: str, *operands: Operand) -> tuple[Array, ...]:
    """Stacks of one type and count. A number or a vector stands for a matrix of one row."""
    arrays = [np.atleast_2d(as_either(x)) for x in operands]
    dtype = np.result_type(*(inexact(call, x.dtype) for x in arrays))
    return stacked(call, *(converted(x, dtype) for x in arrays))


def over_stack(function: Callable[..., tuple[Any, ...]], *stacks: Array) -> tuple[Any, ...]:
    """Calls a function of single matrices on each member, and stacks each of its results."""
    counts = stacks[0].shape[:-2]
    if not counts:
        return function(*stacks)
    if 0 in counts:  # The identity shows the shapes and types.
        results = function(*(np.eye(*x.shape[-2:], dtype=x.dtype) for x in stacks))
        return tuple(np.empty(counts + np.shape(x), np.asarray(x).dtype) for x in results)
    members = [function(*(x[k] for x in stacks)) for k in np.ndindex(counts)]
    return tuple(np.reshape(parts, counts + np.shape(parts[0])) for parts in zip(*members, strict=True))


def choose(call: str, name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise ValueError(f"{call}: {name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")


def in_c_order(a: Array) -> Array:
    return a if a.flags.c_contiguous else copy_of(a)


def adjoint(a: Array) -> Array:
    return a.conj().swapaxes(-1, -2)
