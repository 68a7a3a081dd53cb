"""The products and rearrangements in `numpy.linalg`. Matrix products of floating-point numbers are the library's."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from .._arrays import Array, Operand, as_array
from .._devices import as_either, computed_on_host
from .._products import matmul as products
from .matrices import keeps_matrix, require_square
from .solvers import inv, solve


def matmul(x1: Operand, x2: Operand, /) -> Any:
    """The matrix product, in NumPy's types."""
    a, b = as_either(x1), as_either(x2)
    if (
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and not (a.dtype.char in "fdFD" and b.dtype.char in "fdFD")
    ):
        return np.matmul(a, b)
    return products.matmul(a, b)


@keeps_matrix(0, "a")
@computed_on_host
def matrix_power(a: Operand, n: int) -> Array:
    """Aⁿ for any integer n, by repeated squaring."""
    base, n = as_array(a), operator.index(n)
    require_square("matrix_power", base)
    if n == 0:
        return np.broadcast_to(np.eye(base.shape[-1], dtype=base.dtype), base.shape).copy()
    base = inv(base) if n < 0 else base
    power = base.copy()
    for bit in bin(abs(n))[3:]:
        power = matmul(power, power)
        power = matmul(power, base) if bit == "1" else power
    return power


def multi_dot(arrays: Sequence[Operand], *, out: Array | None = None) -> Any:
    """The product of several matrices, in the order that takes least work. The first and the last may be vectors."""
    given = [as_either(x) for x in arrays]
    if len(given) < 2:
        raise ValueError("multi_dot: there must be at least two arrays")
    if any(x.ndim != 2 for x in given[1:-1]) or any(x.ndim not in (1, 2) for x in given):
        raise LinAlgError("multi_dot: each array must be a matrix, but that the first and the last may be vectors")
    sides = [1 if given[0].ndim == 1 else given[0].shape[0], *(x.shape[-1] for x in given[:-1])]
    sides.append(1 if given[-1].ndim == 1 else given[-1].shape[1])

    @functools.cache
    def plan(first: int, end: int) -> tuple[int, int]:
        """The least work for these arrays, and where to split them for it."""
        costs = (
            (plan(first, k)[0] + plan(k, end)[0] + sides[first] * sides[k] * sides[end], k)
            for k in range(first + 1, end)
        )
        return min(costs, default=(0, first))

    def multiply(first: int, end: int) -> Any:
        middle = plan(first, end)[1]
        return given[first] if end == first + 1 else matmul(multiply(first, middle), multiply(middle, end))

    if out is None:
        return multiply(0, len(given))
    out[...] = multiply(0, len(given))
    return out


@computed_on_host
def tensordot(x1: Operand, x2: Operand, /, *, axes: int | Sequence[Any] = 2) -> Any:
    """The sum of products over the last `axes` axes of x1 and the first of x2, or over two lists of axes."""
    a, b = as_array(x1), as_array(x2)
    of_a, of_b = (
        (range(-axes, 0), range(axes))
        if isinstance(axes, int | np.integer)
        else (np.atleast_1d(x).tolist() for x in axes)
    )
    a, b = np.moveaxis(a, of_a, range(-len(of_a), 0)), np.moveaxis(b, of_b, range(len(of_b)))
    rows, inner, cols = a.shape[: a.ndim - len(of_a)], b.shape[: len(of_b)], b.shape[len(of_b) :]
    if a.shape != rows + inner:
        raise ValueError(
            f"tensordot: the axes to be summed have sizes {a.shape[len(rows) :]} and {inner}, but must be equal"
        )
    m, k, n = map(math.prod, (rows, inner, cols))
    return matmul(a.reshape(m, k), b.reshape(k, n)).reshape(rows + cols)


@computed_on_host
def tensorsolve(a: Operand, b: Operand, axes: Sequence[int] | None = None) -> Array:
    """X, where `tensordot(a, x, axes=x.ndim)` is b. Any `axes` of a are first moved to its end."""
    a, b = as_array(a), as_array(b)
    a = a if axes is None else np.moveaxis(a, axes, range(-len(axes), 0))
    if a.size != b.size**2 or math.prod(a.shape[b.ndim :]) != b.size:
        raise LinAlgError(f"tensorsolve: a has shape {a.shape} and b {b.shape}, but the system must be square")
    return solve(a.reshape(b.size, b.size), b.ravel()).reshape(a.shape[b.ndim :])


@computed_on_host
def tensorinv(a: Operand, ind: int = 2) -> Array:
    """The inverse with respect to `tensordot` over `ind` axes."""
    a = as_array(a)
    if ind <= 0:
        raise ValueError(f"tensorinv: ind is {ind}, but must be positive")
    return inv(a.reshape(math.prod(a.shape[:ind]), math.prod(a.shape[ind:]))).reshape(a.shape[ind:] + a.shape[:ind])


@computed_on_host
def outer(x1: Operand, x2: Operand, /) -> Array:
    """The product of each element of one vector with each of another."""
    a, b = as_array(x1), as_array(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"outer: the arrays have shapes {a.shape} and {b.shape}, but must be vectors")
    return np.outer(a, b)


def _along(call: str, x1: Operand, x2: Operand, axis: int) -> tuple[Array, Array]:
    a, b = np.moveaxis(as_array(x1), axis, -1), np.moveaxis(as_array(x2), axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"{call}: the vectors have lengths {a.shape[-1]} and {b.shape[-1]}, but they must be equal")
    return a, b


@computed_on_host
def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The cross products of the vectors of length 3 along an axis."""
    if _along("cross", x1, x2, axis)[0].shape[-1] != 3:
        raise ValueError("cross: the vectors must have length 3")
    return np.cross(as_array(x1), as_array(x2), axis=axis)


@computed_on_host
def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Any:
    """The inner products of the vectors along an axis, with those of x1 conjugated."""
    a, b = _along("vecdot", x1, x2, axis)
    return np.einsum("...i,...i", a.conj() if a.dtype.kind == "c" else a, b)


def matrix_transpose(x: Operand, /) -> Array:
    """A view with the last two axes exchanged."""
    a: Array = as_either(x)
    if a.ndim < 2:
        raise ValueError(f"matrix_transpose: the array has shape {a.shape}, but must have at least two axes")
    return a.swapaxes(-1, -2)


@computed_on_host
def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """Of each matrix, the diagonal that lies `offset` above the main one."""
    return np.diagonal(as_array(x), offset, -2, -1)


@computed_on_host
def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Any:
    """The sum of `diagonal`."""
    return np.trace(as_array(x), offset, -2, -1, dtype)
