"""Checking and converting the matrices that `tilework.linalg` is given."""

import numpy as np
from numpy.linalg import LinAlgError

from ._arrays import Array, DType, Operand, as_array, converted


def inexact(call: str, dtype: DType) -> DType:
    if dtype.char in "fdFD":
        return dtype if dtype.isnative else dtype.newbyteorder()
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    raise TypeError(f"{call}: arrays of {dtype} are not supported")


def require_square(call: str, a: Array) -> None:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"{call}: the matrix has shape {a.shape}, but its last two axes must be equal")


def require_finite(call: str, *arrays: Array) -> None:
    if not all(np.isfinite(a).all() for a in arrays):
        raise ValueError(f"{call}: the arrays must not contain infs or NaNs")


def square(call: str, a: Operand) -> Array:
    a = as_array(a)
    require_square(call, a)
    return converted(a, inexact(call, a.dtype))


def result_for(a: Array, overwrite: bool) -> Array:
    return a if overwrite and a.flags.writeable and a.flags.forc else np.empty(a.shape, a.dtype)


def rectangular(call: str, a: Operand) -> Array:
    a = as_array(a)
    if a.ndim < 2:
        raise LinAlgError(f"{call}: the array has shape {a.shape}, but must have at least two axes")
    return converted(a, inexact(call, a.dtype))


def expendable(a: Array, overwrite: bool) -> Array:
    """`a` if it may be destroyed, and otherwise a copy whose matrices have contiguous columns."""
    return a if overwrite and a.flags.writeable and a.flags.forc else a.swapaxes(-1, -2).copy().swapaxes(-1, -2)


def adjoint(a: Array) -> Array:
    return a.conj().swapaxes(-1, -2)
