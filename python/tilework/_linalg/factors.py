"""Factorizations whose factors are written out as whole matrices."""

from typing import Any, Literal

import numpy as np

from .. import _core
from .._arrays import Array, Operand
from .._devices import computed_on_host
from .matrices import choose, copy_of, expendable, real_of, rectangular, require_finite, square


def _places_after(pivots: Array, rows: int) -> Array:
    """Where each row is, once LU's exchanges have been made."""
    places = np.empty((*pivots.shape[:-1], rows), np.int32)
    for k in np.ndindex(pivots.shape[:-1]):
        order = list(range(rows))
        for i, partner in enumerate(pivots[k].tolist()):
            order[i], order[partner] = order[partner], order[i]
        places[k][order] = np.arange(rows)
    return places


@computed_on_host
def lu(
    a: Operand, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True, p_indices: bool = False
) -> tuple[Array, ...]:
    """P, L and U, where A = P·L·U; or with `permute_l`, P·L and U. With `p_indices`, P is such that A is `L[P] @ U`."""
    a = rectangular("lu", a)
    if check_finite:
        require_finite("lu", a)
    *counts, m, n = a.shape
    factors, pivots = np.empty(a.shape, a.dtype), np.empty((*counts, min(m, n)), np.int64)
    _core.factor_lu(a, factors, pivots[..., None])
    lower, upper = (factors, copy_of(factors[..., :n, :])) if m >= n else (copy_of(factors[..., :m]), factors)
    _core.keep_upper(lower.swapaxes(-1, -2))
    _core.keep_upper(upper)
    lower[..., range(min(m, n)), range(min(m, n))] = 1
    places = _places_after(pivots, m)
    if permute_l:
        return np.take_along_axis(lower, places[..., None], -2), upper
    if p_indices:
        return places, lower, upper
    permutation = np.zeros((*counts, m, m), real_of(a.dtype))
    np.put_along_axis(permutation, places[..., None], 1, -1)
    return permutation, lower, upper


@computed_on_host
def ldl(
    A: Operand, lower: bool = True, hermitian: bool = True, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array, Array]:
    """L, D and an order, where A = L·D·Lᴴ, or L·D·Lᵀ if not `hermitian`, from one triangle of A.

    D has blocks of one or two rows, and `L[order]` is a triangle of the same kind.
    """
    a = square("ldl", A)
    if check_finite:
        require_finite("ldl", a)
    factor, blocks, order = np.empty(a.shape, a.dtype), np.empty(a.shape, a.dtype), np.empty(a.shape[:-1], np.int64)
    _core.decompose_ldl(expendable(a, overwrite_a), bool(lower), bool(hermitian), factor, blocks, order[..., None])
    return factor, blocks, order


@computed_on_host
def polar(a: Operand, side: Literal["right", "left"] = "right") -> Any:
    """U and P, where A = U·P, or P·U for "left". U has orthonormal columns or rows, and P is positive semidefinite."""
    choose("polar", "side", side, "right", "left")
    a = rectangular("polar", a)
    size = a.shape[-1 if side == "right" else -2]
    u, p = np.empty(a.shape, a.dtype), np.empty((*a.shape[:-2], size, size), a.dtype)
    _core.decompose_polar(a, side == "right", u, p)
    return u, p
