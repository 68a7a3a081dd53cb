"""Norms, ranks, condition numbers, pseudo-inverses and null spaces."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Array, Operand, as_array
from .._devices import computed_on_host
from .._products.matmul import matmul
from .matrices import (
    FLOAT64,
    adjoint,
    choose,
    in_c_order,
    keeps_matrix,
    over_stack,
    rectangular,
    require_finite,
    square,
    widened,
)
from .orthogonal import svd, svdvals
from .solvers import inv, slogdet

_Order: TypeAlias = float | Literal["fro", "nuc"] | None


def _sum_of_powers(x: Array, ord: _Order, axis: int | tuple[int, int] | None, keepdims: bool) -> Any:
    """NumPy's norm. Where its powers may have left the range, that of x divided by its largest element."""
    with np.errstate(over="ignore", under="ignore"):
        plain = np.linalg.norm(x, ord, axis, keepdims)
        power = 2 if ord is None or isinstance(ord, str) else abs(ord)
        if x.dtype.kind not in "fc" or not 1 < power < np.inf or x.size == 0:
            return plain
        limits = np.finfo(x.dtype)
        safe = (limits.tiny / limits.eps) ** (1 / power)
        if np.all((safe < plain) & (plain < 1 / safe)):
            return plain
        sizes = np.abs(x)
        unit = (np.min if isinstance(ord, int | float) and ord < 0 else np.max)(sizes, axis, keepdims=True)
        unit = np.where((unit > 0) & np.isfinite(unit), unit, 1)
        return (np.linalg.norm(sizes / unit, ord, axis, keepdims) * unit.reshape(np.shape(plain)))[()]


def norm(
    x: Operand,
    ord: _Order = None,
    axis: int | tuple[int, int] | None = None,
    keepdims: bool = False,
    check_finite: bool = False,
) -> Any:
    """A vector's or a matrix's norm. Those that need no singular values are sums, which NumPy computes."""
    if type(x) is np.ndarray and axis is None and not keepdims and not check_finite and x.dtype is FLOAT64:
        if ord is None or (ord, x.ndim) in (("fro", 2), (2, 1)):
            if 1e-290 < (squares := np.vdot(x, x) if x.size < 1000 else np.vdot(*[x.ravel("K")] * 2)) < 1e290:
                return squares**0.5
        elif x.ndim == 2 and ord in (1, np.inf):
            return np.maximum.reduce(np.add.reduce(np.abs(x), 0 if ord == 1 else 1), initial=0)
    return _any_norm(x, ord, axis, keepdims, check_finite)


@computed_on_host
def _any_norm(x: Operand, ord: _Order, axis: int | tuple[int, int] | None, keepdims: bool, check_finite: bool) -> Any:
    x = as_array(x)
    if check_finite:
        require_finite("norm", x)
    axes = (0, 1) if axis is None and x.ndim == 2 else axis
    if not isinstance(axes, tuple) or len(axes) != 2 or ord not in (2, -2, "nuc"):
        return _sum_of_powers(x, ord, axis, keepdims)
    values = svdvals(x if axis is None else np.moveaxis(x, axes, (-2, -1)))
    result = values.sum(-1) if ord == "nuc" else values.max(-1, initial=0) if ord == 2 else values.min(-1)
    return np.expand_dims(result, axes) if keepdims else result


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: _Order = "fro") -> Any:
    """The norm of each matrix of a stack."""
    return norm(x, ord, (-2, -1), keepdims)


@computed_on_host
def vector_norm(
    x: Operand, /, *, axis: int | tuple[int, ...] | None = None, keepdims: bool = False, ord: float = 2
) -> Any:
    """The norm of the elements along some axes, or along all, taken as one vector."""
    a = as_array(x)
    axes = tuple(range(a.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    moved = np.moveaxis(a, axes, range(-len(axes), 0))
    kept = a.ndim - len(axes)
    result = norm(moved.reshape(*moved.shape[:kept], math.prod(moved.shape[kept:])), ord, -1)
    return np.expand_dims(result, axes) if keepdims else result


@computed_on_host
def cond(x: Operand, p: _Order = None) -> Any:
    """‖A‖·‖A⁻¹‖, by default in the 2-norm. It is infinite for a singular matrix."""
    x = rectangular("cond", x)
    if 0 in x.shape[-2:]:
        raise LinAlgError("cond: an empty matrix has no condition number")
    with np.errstate(all="ignore"):
        if p in (None, 2, -2):
            values = svdvals(x)
            ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
            return np.where(np.isnan(ratio), np.inf, ratio)[()]
        largest = np.abs(square("cond", x)).max((-2, -1), keepdims=True)
        x = x / np.where(largest > 0, np.ldexp(np.ones_like(largest), np.frexp(largest)[1] - 1), 1)
        is_singular = np.asarray(slogdet(x).sign == 0)
        inverse = inv(np.where(is_singular[..., None, None], np.eye(x.shape[-1], dtype=x.dtype), x))
        has_nan = np.isnan(largest[..., 0, 0])
        is_infinite = is_singular | (~np.isfinite(inverse).all((-2, -1)) & ~has_nan)
        inverse[is_infinite] = 0
        return np.where(is_infinite, np.inf, norm(x, p, (-2, -1)) * norm(inverse, p, (-2, -1)))[()]


def _relative_cutoff(a: Array, values: Array, rtol: ArrayLike | None) -> Array:
    fraction = max(a.shape[-2:]) * np.finfo(a.dtype).eps if rtol is None else np.asarray(rtol)[..., None]
    cutoff: Array = fraction * values.max(-1, keepdims=True, initial=0)
    return cutoff


@computed_on_host
def matrix_rank(
    A: Operand, tol: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = None
) -> Any:
    """How many singular values exceed `tol`, or `rtol` times the largest: by default max(m, n) times epsilon."""
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, but not both")
    a = as_array(A)
    if a.ndim < 2:
        return int(a.any())
    a = rectangular("matrix_rank", a)
    values = svd(a, compute_uv=False, hermitian=hermitian)
    cutoff = _relative_cutoff(a, values, rtol) if tol is None else np.asarray(tol)[..., None]
    return np.count_nonzero(values > cutoff, axis=-1)


_UNSET: Any = object()


@keeps_matrix(0, "a")
@computed_on_host
def pinv(
    a: Operand,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = _UNSET,
    atol: float | None = None,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Any:
    """The pseudo-inverse, without singular values up to `atol` plus `rcond` or `rtol` times the largest.

    That is max(m, n) times epsilon for `rtol=None`. If neither is given it is NumPy's 1e-15, or what rounding
    leaves of a zero value if that is more. As in NumPy, single precision is computed in double.
    """
    if rcond is not None and rtol is not _UNSET:
        raise ValueError("pinv: give rcond or rtol, but not both")
    a = rectangular("pinv", a)
    u, values, vh = svd(widened(a), full_matrices=False, hermitian=hermitian)
    if rtol is _UNSET:
        rtol = max(1e-15, _core.default_cutoff(*a.shape[-2:])) if rcond is None else rcond
    is_kept = values > _relative_cutoff(a, values, rtol) + (atol or 0)
    reciprocals = np.divide(1, values, out=np.zeros_like(values), where=is_kept)
    inverse: Array = matmul(adjoint(vh) * reciprocals[..., None, :], adjoint(u))
    inverse = inverse.astype(a.dtype, copy=False)
    return (inverse, np.count_nonzero(is_kept, axis=-1)) if return_rank else inverse


@computed_on_host
def pinvh(
    a: Operand,
    atol: float | None = None,
    rtol: float | None = None,
    lower: bool = True,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Any:
    """The pseudo-inverse of the Hermitian matrix that has one triangle of A.

    Eigenvalues up to `atol` plus `rtol` times the largest count as zero. By default `rtol` is n times epsilon.
    """
    a = square("pinvh", a)
    inverse, ranks = np.empty(a.shape, a.dtype), np.empty(a.shape[:-2], np.int64)
    _core.invert_hermitian(
        a, bool(lower), float(atol or 0), None if rtol is None else float(rtol), inverse, ranks[..., None, None]
    )
    return (inverse, ranks[()]) if return_rank else inverse


@computed_on_host
def null_space(
    A: Operand,
    rcond: float | None = None,
    *,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: Literal["gesdd", "gesvd"] = "gesdd",
) -> Array:
    """Orthonormal columns that span the singular vectors whose values are at most `rcond` times the largest.

    By default that is max(m, n) times epsilon.
    """
    choose("null_space", "lapack_driver", lapack_driver, "gesdd", "gesvd")
    cutoff = None if rcond is None else float(rcond)
    basis: Array = over_stack(lambda a: (in_c_order(_core.find_null_space(a, cutoff)),), rectangular("null_space", A))[
        0
    ]
    return basis
