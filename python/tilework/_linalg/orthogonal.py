"""QR, the SVD, and what follows from them."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .. import _core
from .._arrays import Array, Operand, converted
from .._devices import beside, computed_on_host, empty_beside, on_host, together
from .eigen import eigh, eigvalsh
from .matrices import adjoint, choose, copy_of, expendable, inexact, keeps_matrix, real_of, rectangular, require_finite


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


@keeps_matrix(0, "a")
def qr(
    a: Operand,
    mode: Literal["reduced", "economic", "complete", "full", "r", "raw"] = "reduced",
    *,
    pivoting: bool = False,
    overwrite_a: bool = False,
    lwork: int | None = None,
    check_finite: bool = False,
) -> Any:
    """Q and R, where A = Q·R; R alone for "r"; or for "raw", LAPACK's factors transposed, and its scales.

    With `pivoting`, the order of the columns is a further result: `a[:, order]` is Q·R.
    """
    if mode not in ("reduced", "economic", "complete", "full", "r", "raw"):
        raise ValueError(f"qr: mode is {mode!r}, but must be 'reduced', 'complete', 'r' or 'raw'")
    a = rectangular("qr", a)
    if check_finite:
        require_finite("qr", a)
    *counts, m, n = a.shape
    inner = m if mode in ("complete", "full") else min(m, n)
    if mode != "raw" and not pivoting and not overwrite_a and isinstance(a, np.ndarray):
        r, basis = (
            np.empty((*counts, inner, n), a.dtype),
            None if mode == "r" else np.empty((*counts, m, inner), a.dtype),
        )
        _core.decompose_qr(a, r, basis)
        return r if basis is None else QRResult(basis, r)

    factors = expendable(a, overwrite_a)
    scales = empty_beside(factors, (*counts, min(m, n), 1), factors.dtype)
    order = empty_beside(factors, (*counts, n, 1), np.int64) if pivoting else None
    _core.factor_qr(factors, scales, order)
    extra = () if order is None else (order[..., 0],)
    if mode == "raw":
        return factors.swapaxes(-1, -2), scales[..., 0], *extra
    r = copy_of(factors[..., :inner, :])
    _core.keep_upper(r)
    if mode == "r":
        return (r, *extra) if extra else r
    q = factors[..., :inner]
    if inner > n:
        q = empty_beside(factors, (*counts, m, inner), factors.dtype)
        q[..., :n] = factors
    _core.form_q(q, scales)
    return (copy_of(q), r, *extra) if extra else QRResult(copy_of(q), r)


@keeps_matrix(1, "b")
def lstsq(
    a: Any,
    b: Any,
    rcond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
    *,
    cond: float | None = None,
) -> tuple[Array, Array, int, Array]:
    """The shortest x that minimises ‖b − A·x‖, the squared residuals, the rank and the singular values.

    Values up to `rcond`, or SciPy's `cond`, times the largest count as zero. By default the rank is judged on scaled
    columns. There are residuals only for a tall A of full rank. As in NumPy, single precision is computed in double.
    """
    choose("lstsq", "lapack_driver", lapack_driver, None, "gelsd", "gelsy", "gelss")
    if rcond is not None and cond is not None:
        raise ValueError("lstsq: give rcond or cond, but not both")
    rcond = cond if rcond is None else rcond
    a, b = together(a, b)
    if a.ndim != 2 or b.ndim not in (1, 2) or a.shape[0] != b.shape[0]:
        raise LinAlgError(f"lstsq: a has shape {a.shape} and b {b.shape}, but they must be matrices with equal rows")
    dtype = np.promote_types(inexact("lstsq", a.dtype), inexact("lstsq", b.dtype))
    (m, n), wide = a.shape, np.promote_types(dtype, np.float64)
    cutoff = None if rcond is None else float(np.finfo(wide).eps / 2 if rcond <= 0 or rcond >= 1 else rcond)
    x, values = empty_beside(a, (max(m, n), *b.shape[1:]), wide), empty_beside(a, (min(m, n),), np.float64)
    x[:m] = converted(b, wide)
    rank = _core.fit(converted(a, wide), x[:m], cutoff, x, values)
    with np.errstate(over="ignore"):
        squares = np.sum(np.abs(on_host(x[n:])) ** 2, axis=0).reshape(-1) if rank == n < m else np.empty(0)
        residuals = beside(a, squares.astype(real_of(dtype)))
    return x[:n].astype(dtype), residuals, rank, converted(values, real_of(dtype))


def _svd_of_hermitian(a: Array, compute_uv: bool) -> Any:
    if not compute_uv:
        return np.sort(np.abs(eigvalsh(a)))[..., ::-1].copy()
    values, vectors = eigh(a)
    order = np.argsort(-np.abs(values), kind="stable")
    values, u = np.take_along_axis(values, order, -1), np.take_along_axis(vectors, order[..., None, :], -1)
    return SVDResult(u, np.abs(values), adjoint(np.where(values[..., None, :] < 0, -u, u)).copy())


@keeps_matrix(0, "a")
@computed_on_host
def svd(
    a: Operand,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: Literal["gesdd", "gesvd"] = "gesdd",
) -> Any:
    """U, S and Vh, where A = U·diag(S)·Vh and S descends; or S alone."""
    if lapack_driver != "gesdd":
        choose("svd", "lapack_driver", lapack_driver, "gesdd", "gesvd")
    a = rectangular("svd", a)
    if hermitian:
        return _svd_of_hermitian(a, compute_uv)
    *counts, m, n = a.shape
    values = np.empty((*counts, min(m, n)), a.real.dtype)
    in_place = expendable(a, True) if overwrite_a and a.ndim == 2 else None
    if not compute_uv:
        _core.factor_svd(a, in_place, values[..., None], None, None)
        return values
    u = np.empty((*counts, m, m if full_matrices else min(m, n)), a.dtype)
    vh = np.empty((*counts, n if full_matrices else min(m, n), n), a.dtype)
    _core.factor_svd(a, in_place, values[..., None], u, vh)
    return SVDResult(u, values, vh)


def svdvals(a: Operand, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The singular values, largest first."""
    values: Array = svd(a, compute_uv=False, overwrite_a=overwrite_a)
    return values
