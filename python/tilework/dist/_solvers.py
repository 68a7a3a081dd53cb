"""Factorizations and solvers, with SciPy's names. A failure raises LinAlgError on every rank."""

from typing import Any, Literal

import numpy as np

from .._arrays import Array, DType
from .._linalg.matrices import Transpose, transpose_of
from .._warnings import warn
from . import _native
from ._matrix import Matrix, empty, require_matrices


def _work(call: str, a: Matrix, overwrite: bool) -> Matrix:
    require_matrices(call, a)
    if a.ndim != 2:
        raise np.linalg.LinAlgError(f"{call}: a has shape {a.shape}, but must have two axes")
    a.grid._call_roll()
    return a._in(a.dtype) if overwrite else a.astype(a.dtype)


def _type_of_system(call: str, a: Matrix, b: Matrix, is_square: bool = True) -> DType:
    require_matrices(call, a, b)
    if a.ndim != 2 or (is_square and a.shape[0] != a.shape[1]):
        raise np.linalg.LinAlgError(
            f"{call}: the matrix has shape {a.shape}, but must {'be square' if is_square else 'have two axes'}"
        )
    if a.shape[0] != b.shape[0]:
        raise ValueError(f"{call}: the matrix has shape {a.shape} and b {b.shape}, but their rows must be equal")
    return np.promote_types(a.dtype, b.dtype)


def _system(call: str, a: Matrix, b: Matrix, overwrite_b: bool, is_square: bool = True) -> tuple[Matrix, Matrix]:
    """A, and B where X will be, in one type."""
    dtype = _type_of_system(call, a, b, is_square)
    a.grid._call_roll()
    return a._in(dtype), b._in(dtype) if overwrite_b else b.astype(dtype)


def _first_of(call: str, pair: tuple[Matrix, Any]) -> Matrix:
    if isinstance(pair, Matrix):
        raise TypeError(f"{call}: the first argument must be the pair that the factorization returned")
    return pair[0]


def solve(a: Matrix, b: Matrix, *, assume_a: Literal["gen", "pos"] = "gen", overwrite_a: bool = False) -> Matrix:
    """X, where A·X = B, dealt out as B is, and checked as by `linalg.solve`. 'pos' reads the upper triangle."""
    if assume_a not in ("gen", "pos"):
        raise ValueError(f"solve: assume_a is {assume_a!r}, but must be 'gen' or 'pos'")
    a, x = _system("solve", a, b, overwrite_b=False)
    if _native.solve(a._spread, b._in(x.dtype)._spread, assume_a == "pos", False, x._spread):
        warn("the matrix is singular to working precision, so the result may have no correct digits")
    return x


def lstsq(a: Matrix, b: Matrix, *, overwrite_a: bool = False) -> Matrix:
    """The shortest X that minimises ‖B − A·X‖, by QR. For a deficient rank, rank 0 needs room for all of A."""
    dtype = _type_of_system("lstsq", a, b, is_square=False)
    x = empty("lstsq", (a.shape[1], *b.shape[1:]), dtype, b.grid, b.block)
    _native.solve(a._in(dtype)._spread, b._in(dtype)._spread, False, True, x._spread)
    return x


def lu_factor(a: Matrix, overwrite_a: bool = False) -> tuple[Matrix, Array]:
    """L and U in one matrix, and on every rank all the pivots: step i exchanged row i with row `pivots[i]`."""
    factors = _work("lu_factor", a, overwrite_a)
    pivots = np.empty(min(a.shape), np.int64)
    _native.factor_lu(pivots, factors._spread)
    return factors, pivots


def lu_solve(lu_and_piv: tuple[Matrix, Array], b: Matrix, trans: Transpose = 0, overwrite_b: bool = False) -> Matrix:
    """X, where A·X = B, or Aᵀ·X = B or Aᴴ·X = B for `trans` 1 or 2, from the result of `lu_factor`."""
    factors, x = _system("lu_solve", _first_of("lu_solve", lu_and_piv), b, overwrite_b)
    _native.solve_lu(factors._spread, np.array(lu_and_piv[1], np.int64), transpose_of("lu_solve", trans), x._spread)
    return x


def cho_factor(a: Matrix, lower: bool = False, overwrite_a: bool = False) -> tuple[Matrix, bool]:
    """A with the Cholesky factor in place of one triangle, and `lower`, ready for `cho_solve`."""
    factor = _work("cho_factor", a, overwrite_a)
    _native.factor_cholesky(bool(lower), factor._spread)
    return factor, lower


def cho_solve(c_and_lower: tuple[Matrix, bool], b: Matrix, overwrite_b: bool = False) -> Matrix:
    """X, where A·X = B, from the result of `cho_factor`."""
    factor, x = _system("cho_solve", _first_of("cho_solve", c_and_lower), b, overwrite_b)
    _native.solve_cholesky(factor._spread, bool(c_and_lower[1]), x._spread)
    return x


def qr_factor(a: Matrix, overwrite_a: bool = False) -> tuple[Matrix, Array]:
    """R with Q's reflectors below it, and on every rank their scales."""
    factors = _work("qr_factor", a, overwrite_a)
    scales = np.empty(min(a.shape), a.dtype)
    _native.factor_qr(scales, factors._spread)
    return factors, scales


def apply_q(qr_and_scales: tuple[Matrix, Array], c: Matrix, trans: Transpose = 0, overwrite_c: bool = False) -> Matrix:
    """Q·C, or Qᵀ·C or Qᴴ·C for `trans` 1 or 2, from the result of `qr_factor`. Q is square."""
    factors, x = _system("apply_q", _first_of("apply_q", qr_and_scales), c, overwrite_c, is_square=False)
    _native.apply_q(factors._spread, np.array(qr_and_scales[1], x.dtype), transpose_of("apply_q", trans), x._spread)
    return x


def solve_triangular(
    a: Matrix,
    b: Matrix,
    trans: Transpose = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
) -> Matrix:
    """X, where T·X = B, or Tᵀ·X = B or Tᴴ·X = B for `trans` 1 or 2. If T is singular, X is not finite."""
    a, x = _system("solve_triangular", a, b, overwrite_b)
    how = transpose_of("solve_triangular", trans)
    _native.solve_triangle(
        (a.T if how else a)._spread, bool(lower) != bool(how), bool(unit_diagonal), how == 2, x._spread
    )
    return x


def norm(a: Matrix, ord: Any = None) -> float:
    """On every rank, the Euclidean or Frobenius norm, or for `ord` 1 or inf that one."""
    require_matrices("norm", a)
    if ord not in (None, 1, np.inf, 2 if a.ndim == 1 else "fro"):
        raise ValueError(f"norm: ord is {ord!r}, but must be None, 1 or inf")
    a.grid._call_roll()
    return _native.norm((a._turned() if ord == np.inf else a)._spread, ord not in (1, np.inf))
