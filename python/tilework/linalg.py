"""Solvers with the names, arguments and exceptions of `numpy.linalg`, and SciPy's forms that factor once.

The last two axes of an array are a matrix, and any others make a stack, which broadcasts. Results are in C order.
"""

import warnings
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError

from . import _core
from ._arrays import Array, DType, Operand, as_array, converted, stacked

__all__ = [
    "LinAlgError",
    "LinAlgWarning",
    "SlogdetResult",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "det",
    "inv",
    "lu_factor",
    "lu_solve",
    "slogdet",
    "solve",
    "solve_triangular",
]

_Transpose: TypeAlias = Literal[0, 1, 2, "N", "T", "C"]
_TRANSPOSES = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


class LinAlgWarning(RuntimeWarning):
    """A matrix that was factored is singular."""


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def _inexact(call: str, dtype: DType) -> DType:
    if dtype.char in "fdFD":
        return dtype if dtype.isnative else dtype.newbyteorder()
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    raise TypeError(f"{call}: arrays of {dtype} are not supported")


def _require_square(call: str, a: Array) -> None:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"{call}: the matrix has shape {a.shape}, but its last two axes must be equal")


def _require_finite(call: str, *arrays: Array) -> None:
    if not all(np.isfinite(a).all() for a in arrays):
        raise ValueError(f"{call}: the arrays must not contain infs or NaNs")


def _square(call: str, a: Operand) -> Array:
    a = as_array(a)
    _require_square(call, a)
    return converted(a, _inexact(call, a.dtype))


def _result_for(a: Array, overwrite: bool) -> Array:
    return a if overwrite and a.flags.writeable and a.flags.forc else np.empty(a.shape, a.dtype)


def _system(
    call: str, a: Operand, b: Operand, overwrite_b: bool = False, check: bool = False
) -> tuple[Array, Array, Array, Array]:
    """A, B and room for X as stacks of one type and count; and X again, in the shape that the caller expects."""
    a, b = as_array(a), as_array(b)
    _require_square(call, a)
    if b.ndim == 0 or b.shape[-2 if b.ndim > 1 else 0] != a.shape[-1]:
        raise ValueError(f"{call}: the matrix has shape {a.shape} and b {b.shape}, but their rows must be equal")
    dtype = _inexact(call, a.dtype)
    if b.dtype != dtype:
        dtype = np.promote_types(dtype, _inexact(call, b.dtype))
    a, b = converted(a, dtype), converted(b, dtype)
    if check:
        _require_finite(call, a, b)
    is_vector = b.ndim == 1
    if a.shape[:-2] != b.shape[:-2]:
        a, b = stacked(call, a, b[:, None] if is_vector else b)
    x = _result_for(b, overwrite_b and not np.may_share_memory(a, b))
    return a, b, x, x[..., 0] if is_vector and x.ndim > 1 else x


def _transpose(call: str, trans: _Transpose) -> int:
    if trans not in _TRANSPOSES:
        raise ValueError(f"{call}: trans is {trans!r}, but must be 0, 1, 2, 'N', 'T' or 'C'")
    return _TRANSPOSES[trans]


def solve(a: Operand, b: Operand) -> Array:
    """X, where A·X = B, by LU with partial pivoting. B is a vector if it has one axis."""
    a, b, x, result = _system("solve", a, b)
    _core.solve(a, b, x)
    return result


def inv(a: Operand) -> Array:
    """The inverse. To apply it, `solve` is faster and more accurate."""
    a = _square("inv", a)
    inverse = np.empty(a.shape, a.dtype)
    _core.invert(a, inverse)
    return inverse


def slogdet(a: Operand) -> SlogdetResult:
    """The determinant as sign·exp(logabsdet), which cannot overflow. A singular matrix gives (0, -inf)."""
    a = _square("slogdet", a)
    sign, logarithm = np.empty(a.shape[:-2], a.dtype), np.empty(a.shape[:-2], a.real.dtype)
    _core.log_determinant(a, sign[..., None, None], logarithm[..., None, None])
    return SlogdetResult(sign[()], logarithm[()])


def det(a: Operand) -> Any:
    """The determinant."""
    sign, logarithm = slogdet(_square("det", a))
    return sign * np.exp(logarithm)


def cholesky(a: Operand, *, upper: bool = False) -> Array:
    """L, where A = L·Lᴴ, from the lower triangle of A; or U, where A = Uᴴ·U, from the upper one."""
    a = _square("cholesky", a)
    factor = np.empty(a.shape, a.dtype)
    _core.factor_cholesky(a, not upper, factor)
    return factor


def lu_factor(a: Operand, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """L and U in one matrix, and the pivots: step i exchanged row i with row `pivots[i]`. Warns if A is singular."""
    a = as_array(a)
    if a.ndim < 2:
        raise ValueError(f"lu_factor: a has shape {a.shape}, but must be a matrix")
    a = converted(a, _inexact("lu_factor", a.dtype))
    if check_finite:
        _require_finite("lu_factor", a)
    factors, pivots = _result_for(a, overwrite_a), np.empty((*a.shape[:-2], min(a.shape[-2:])), np.int64)
    if (zero := _core.factor_lu(a, factors, pivots[..., None])) >= 0:
        warnings.warn(f"the matrix is singular: pivot {zero + 1} is zero", LinAlgWarning, stacklevel=2)
    return factors, pivots.astype(np.int32)


def lu_solve(
    lu_and_piv: tuple[Operand, Operand],
    b: Operand,
    trans: _Transpose = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where A·X = B, or Aᵀ·X = B or Aᴴ·X = B for `trans` 1 or 2, from the result of `lu_factor`."""
    factors, pivots = map(as_array, lu_and_piv)
    if pivots.shape != factors.shape[:-1] or pivots.dtype.kind not in "iu":
        raise ValueError(f"lu_solve: factors of shape {factors.shape} need one integer pivot for each row")
    if check_finite:
        _require_finite("lu_solve", as_array(b))
    factors, b, x, result = _system("lu_solve", factors, b, overwrite_b)
    pivots = np.broadcast_to(pivots.astype(np.int64), factors.shape[:-1])
    _core.solve_lu(factors, pivots[..., None], _transpose("lu_solve", trans), b, x)
    return result


def cho_factor(
    a: Operand, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The Cholesky factor of one triangle of A, and `lower`, ready for `cho_solve`."""
    a = _square("cho_factor", a)
    if check_finite:
        _require_finite("cho_factor", a)
    factor = _result_for(a, overwrite_a)
    _core.factor_cholesky(a, bool(lower), factor)
    return factor, lower


def cho_solve(
    c_and_lower: tuple[Operand, bool], b: Operand, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """X, where A·X = B, from the result of `cho_factor`."""
    factor, lower = c_and_lower
    if np.ndim(lower) > 0:  # SciPy gives a stack of factors a stack of flags.
        if np.any(lower) != np.all(lower):
            raise ValueError("cho_solve: the factors must be all lower or all upper")
        lower = bool(np.all(lower))
    factor, b, x, result = _system("cho_solve", factor, b, overwrite_b, check_finite)
    _core.solve_cholesky(factor, bool(lower), b, x)
    return result


def solve_triangular(
    a: Operand,
    b: Operand,
    trans: _Transpose = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where T·X = B, or Tᵀ·X = B or Tᴴ·X = B for `trans` 1 or 2, and T is one triangle of A."""
    a, b, x, result = _system("solve_triangular", a, b, overwrite_b, check_finite)
    _core.solve_triangle(a, bool(lower), bool(unit_diagonal), _transpose("solve_triangular", trans), b, x)
    return result
