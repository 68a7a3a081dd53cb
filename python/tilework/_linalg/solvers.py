"""Square systems, inverses and determinants."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arrays import Array, Operand, broadcast, converted, stacked
from .._devices import as_either, beside, empty_beside, on_host, together
from .._warnings import warn
from .matrices import (
    FLOAT64,
    Transpose,
    adjoint,
    as_matrices,
    choose,
    inexact,
    keeps_matrix,
    real_of,
    rectangular,
    require_finite,
    require_square,
    result_for,
    square,
    transpose_of,
    widened,
)


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


def _system(
    call: str, a: Any, b: Any, overwrite_b: bool = False, check: bool = False
) -> tuple[Array, Array, Array, Array]:
    """A, B and room for X as stacks of one type and count; and X again, in the shape that the caller expects."""
    if type(a) is not np.ndarray or type(b) is not np.ndarray:
        a, b = together(a, b)
    require_square(call, a)
    if b.ndim == 0 or b.shape[-2 if b.ndim > 1 else 0] != a.shape[-1]:
        raise ValueError(f"{call}: the matrix has shape {a.shape} and b {b.shape}, but their rows must be equal")
    dtype = inexact(call, a.dtype)
    if b.dtype != dtype:
        dtype = np.promote_types(dtype, inexact(call, b.dtype))
    a, b = converted(a, dtype), converted(b, dtype)
    if check:
        require_finite(call, a, b)
    is_vector = b.ndim == 1
    if a.shape[:-2] != b.shape[:-2]:
        a, b = stacked(call, a, b[:, None] if is_vector else b)
    x = result_for(b, overwrite_b, a)
    return a, b, x, x[..., 0] if is_vector and x.ndim > 1 else x


_STRUCTURES: dict[Any, str] = {
    None: "gen",
    "general": "gen",
    "banded": "gen",
    "symmetric": "sym",
    "hermitian": "her",
    "positive definite": "pos",
    **{
        name: name
        for name in ("gen", "sym", "her", "pos", "diagonal", "tridiagonal", "upper triangular", "lower triangular")
    },
}


def _as_assumed(a: Array, structure: str, lower: bool) -> Array:
    """The matrix that the part of A which `structure` names stands for."""
    if structure == "gen":
        return a
    given = on_host(a)
    below = np.subtract.outer(*[np.arange(a.shape[-1])] * 2)
    if structure in ("sym", "her", "pos"):
        image = given.swapaxes(-1, -2) if structure == "sym" else adjoint(given)
        whole = np.where(below >= 0 if lower else below <= 0, given, image)
        if structure != "sym":
            whole = np.where(below == 0, whole.real, whole)
    else:
        lowest, highest = {"d": (0, 0), "t": (-1, 1), "u": (-np.inf, 0), "l": (0, np.inf)}[structure[0]]
        whole = np.where((lowest <= below) & (below <= highest), given, 0)
    result: Array = beside(a, whole)
    return result


def _solve_assuming(
    call: str, a: Array, b: Array, x: Array, assume_a: str | None, lower: bool, transposed: bool
) -> None:
    choose(call, "assume_a", assume_a, *_STRUCTURES)
    structure = _STRUCTURES[assume_a]
    is_hermitian = structure in ("her", "pos") or (structure == "sym" and a.dtype.kind == "f")
    if is_hermitian and (structure == "pos" or a.ndim == 2):
        matrix = a.swapaxes(-1, -2) if transposed else a
        if _core.solve_hermitian(matrix, bool(lower) != transposed, structure == "pos", b, x):
            warn("the matrix is singular to working precision, so the result may have no correct digits")
        return
    matrix = _as_assumed(a, structure, lower)
    _solve_checked(matrix.swapaxes(-1, -2) if transposed else matrix, b, x)


def _solve_checked(a: Array, b: Array, x: Array) -> None:
    if doubt := _core.solve(a, b, x):
        place = f"system {doubt[0] + 1}: " if a.ndim > 2 else ""
        warn(f"{place}{doubt[1]}, so the result may have no correct digits")


def solve(
    a: Operand,
    b: Operand,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = False,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """X, where A·X = B, or Aᵀ·X = B if `transposed`. B is a vector if it has one axis.

    The method suits A, and X is checked against A, which is therefore never overwritten. A zero pivot raises
    LinAlgError, and a matrix that is singular to working precision, or an X out of range, gives LinAlgWarning.
    `assume_a` and `lower` say which part of A is read, as in SciPy.
    """
    a, sides, x, result = _system("solve", a, b, False, check_finite)
    if assume_a is None and not transposed:
        _solve_checked(a, sides, x)
    else:
        _solve_assuming("solve", a, sides, x, assume_a, lower, bool(transposed))
    return as_matrices(result) if isinstance(b, np.matrix) else result


def inv(
    a: Operand,
    overwrite_a: bool = False,
    check_finite: bool = False,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """The inverse. To apply it, `solve` is faster and more accurate."""
    matrix = square("inv", a)
    if check_finite:
        require_finite("inv", matrix)
    inverse: Array = empty_beside(matrix, matrix.shape, matrix.dtype)
    if assume_a is not None:
        choose("inv", "assume_a", assume_a, *_STRUCTURES)
        matrix = _as_assumed(matrix, _STRUCTURES[assume_a], lower)
        if _STRUCTURES[assume_a] == "pos":
            _core.factor_cholesky(matrix, True, inverse)  # Raises unless it is.
    _core.invert(matrix, inverse)
    return as_matrices(inverse) if isinstance(a, np.matrix) else inverse


def _log_determinant(a: Array) -> tuple[Any, Any]:
    sign, logarithm = np.empty(a.shape[:-2], a.dtype), np.empty(a.shape[:-2], real_of(a.dtype))
    _core.log_determinant(a, sign[..., None, None], logarithm[..., None, None])
    return sign[()], logarithm[()]


def slogdet(a: Operand) -> SlogdetResult:
    """The determinant as sign·exp(logabsdet), which cannot overflow. A singular matrix gives (0, -inf)."""
    a = square("slogdet", a)
    if a.ndim == 2 and a.dtype is FLOAT64 and isinstance(a, np.ndarray):
        unit, exponent = _core.log_determinant_of_one(a)
        return SlogdetResult(np.float64(unit.real), np.float64(exponent))
    sign, logarithm = _log_determinant(a)
    return SlogdetResult(beside(a, sign), beside(a, logarithm))


def det(a: Operand, overwrite_a: bool = False, check_finite: bool = False) -> Any:
    """The determinant."""
    a = square("det", a)
    if check_finite:
        require_finite("det", a)
    if a.ndim == 2 and a.dtype is FLOAT64 and isinstance(a, np.ndarray):
        unit, exponent = _core.log_determinant_of_one(a)
        return unit.real * np.exp(exponent)
    sign, logarithm = _log_determinant(widened(a))
    return beside(a, (sign * np.exp(logarithm)).astype(a.dtype))


@keeps_matrix(0, "a")
def cholesky(
    a: Operand, lower: bool = True, overwrite_a: bool = False, check_finite: bool = False, *, upper: bool = False
) -> Array:
    """L, where A = L·Lᴴ, from the lower triangle of A; or if `upper` or not `lower`, U, where A = Uᴴ·U."""
    a = square("cholesky", a)
    if check_finite:
        require_finite("cholesky", a)
    factor = result_for(a, overwrite_a)
    _core.factor_cholesky(a, bool(lower) and not upper, factor)
    return factor


def lu_factor(a: Operand, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """L and U in one matrix, and the pivots: step i exchanged row i with row `pivots[i]`. Warns if A is singular."""
    a = rectangular("lu_factor", a)
    if check_finite:
        require_finite("lu_factor", a)
    factors, pivots = result_for(a, overwrite_a), empty_beside(a, (*a.shape[:-2], min(a.shape[-2:])), np.int64)
    if (zero := _core.factor_lu(a, factors, pivots[..., None])) >= 0:
        warn(f"the matrix is singular: pivot {zero + 1} is zero")
    return factors, pivots.astype(np.int32)


def lu_solve(
    lu_and_piv: tuple[Operand, Operand],
    b: Operand,
    trans: Transpose = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where A·X = B, or Aᵀ·X = B or Aᴴ·X = B for `trans` 1 or 2, from the result of `lu_factor`."""
    factors, pivots = map(as_either, lu_and_piv)
    if pivots.shape != factors.shape[:-1] or (pivots.dtype.kind not in "iu" and pivots.size > 0):
        raise ValueError(f"lu_solve: factors of shape {factors.shape} need one integer pivot for each row")
    factors, b, x, result = _system("lu_solve", factors, b, overwrite_b)
    if check_finite:
        require_finite("lu_solve", b)
    pivots = broadcast(beside(factors, on_host(pivots).astype(np.int64)), factors.shape[:-1])
    _core.solve_lu(factors, pivots[..., None], transpose_of("lu_solve", trans), b, x)
    return result


def cho_factor(
    a: Operand, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The Cholesky factor of one triangle of A, and `lower`, ready for `cho_solve`."""
    a = square("cho_factor", a)
    if check_finite:
        require_finite("cho_factor", a)
    factor = result_for(a, overwrite_a)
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
    trans: Transpose = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where T·X = B, or Tᵀ·X = B or Tᴴ·X = B for `trans` 1 or 2, and T is one triangle of A."""
    a, b, x, result = _system("solve_triangular", a, b, overwrite_b, check_finite)
    _core.solve_triangle(a, bool(lower), bool(unit_diagonal), transpose_of("solve_triangular", trans), b, x)
    return result


def solve_tridiagonal(below: Operand, diagonal: Operand, above: Operand, b: Operand, axis: int = -1) -> Array:
    """x for each system that lies along `axis`, by elimination with pivoting.

    `below` and `above` are one shorter along it. The other axes broadcast, and an array with one axis serves all.
    """
    given = together(below, diagonal, above, b)
    dtype = np.result_type(*(inexact("solve_tridiagonal", x.dtype) for x in given))
    rank = max(x.ndim for x in given)
    if min(x.ndim for x in given) == 0 or not -rank <= axis < rank or any(1 < x.ndim < rank for x in given):
        raise ValueError(f"solve_tridiagonal: each array must have one axis or all, and axis {axis} must be among them")
    lanes = [np.moveaxis(converted(x, dtype), axis if x.ndim > 1 else 0, -1) for x in given]
    n, lengths = lanes[1].shape[-1], [x.shape[-1] for x in lanes]
    if lengths != [max(n - 1, 0), n, max(n - 1, 0), n]:
        raise ValueError(f"solve_tridiagonal: the lengths are {lengths}, but must be n - 1, n, n - 1 and n")
    *diagonals, sides = stacked("solve_tridiagonal", *(x[..., None] for x in lanes))
    x = np.moveaxis(sides[..., 0], -1, axis).copy()
    _core.solve_tridiagonal(diagonals[0], diagonals[1], diagonals[2], np.moveaxis(x, axis, -1)[..., None])
    return x
