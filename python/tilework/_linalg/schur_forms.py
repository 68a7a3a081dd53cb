"""The Hessenberg form, and the Schur forms of a matrix and of a pencil."""

import inspect
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _core
from .._arrays import Array, Operand, converted
from .._devices import computed_on_host
from .eigen import quotients
from .matrices import alike, choose, expendable, in_c_order, over_stack, real_of, square

_Output: TypeAlias = Literal["real", "complex", "r", "c"]
_Sort: TypeAlias = Literal["lhp", "rhp", "iuc", "ouc"] | Callable[..., Any]


def _in_type_of(call: str, output: _Output, a: Array) -> Array:
    choose(call, "output", output, "real", "complex", "r", "c")
    return converted(a, np.promote_types(a.dtype, np.complex64)) if output[0] == "c" else a


def _in_region(call: str, region: str, values: Array, has_boundary: bool) -> Array:
    """The left or right half plane, or the inside or outside of the unit circle. Infinity is only in the last."""
    choose(call, "sort", region, "lhp", "rhp", "iuc", "ouc")
    side = values.real if region in ("lhp", "rhp") else np.abs(values) - 1
    is_inside: Array = (side < 0 if region in ("lhp", "iuc") else side > 0) & (np.isfinite(values) | (region == "ouc"))
    return is_inside | (side == 0) if has_boundary and region in ("rhp", "iuc") else is_inside


def _selected_by(sort: Callable[..., Any], values: Array, is_real: bool) -> Array:
    """As in SciPy, a function for a real form takes the real part, and the imaginary part if it has room for that."""
    if not is_real:
        return np.array([bool(sort(x)) for x in values.tolist()], bool)
    try:
        inspect.signature(sort).bind(0, 0)
    except TypeError:
        return np.array([bool(sort(x.real)) for x in values.tolist()], bool)
    return np.array([bool(sort(x.real, x.imag)) for x in values.tolist()], bool)


@computed_on_host
def hessenberg(a: Operand, calc_q: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """H, which is zero below its subdiagonal, and with `calc_q` also Q, where A = Q·H·Qᴴ."""
    h = expendable(square("hessenberg", a), overwrite_a)
    q = np.empty(h.shape, h.dtype) if calc_q else None
    _core.reduce_hessenberg(h, q)
    return in_c_order(h) if q is None else (in_c_order(h), q)


@computed_on_host
def schur(
    a: Operand,
    output: _Output = "real",
    lwork: int | None = None,
    overwrite_a: bool = False,
    sort: _Sort | None = None,
    check_finite: bool = True,
) -> Any:
    """T and Z, where A = Z·T·Zᴴ. A real T has a 2×2 block on its diagonal for each conjugate pair.

    With `sort`, a region or a function of an eigenvalue, those that it selects come first. Their count is a third
    result.
    """
    t = expendable(_in_type_of("schur", output, square("schur", a)), overwrite_a)
    values = np.empty((*t.shape[:-1], 1), np.promote_types(t.dtype, np.complex64))
    z = np.empty(t.shape, t.dtype)
    _core.factor_schur(t, values, z)
    if sort is None:
        return in_c_order(t), z
    counts = np.empty(t.shape[:-2], np.int64)
    for k in np.ndindex(counts.shape):
        found = values[k][:, 0]
        marks = (
            _selected_by(sort, found, t.dtype.kind == "f") if callable(sort) else _in_region("schur", sort, found, True)
        )
        counts[k] = _core.sort_schur(t[k], marks, found, z[k])
    return in_c_order(t), z, counts if counts.ndim > 0 else int(counts)


def _generalized(call: str, a: Operand, b: Operand, output: _Output, sort: _Sort | None) -> tuple[Array, ...]:
    def decompose(first: Array, second: Array) -> tuple[Array, ...]:
        s, t = expendable(first, False), expendable(second, False)
        q, z = np.zeros_like(s), np.zeros_like(s)
        alpha, beta = np.empty(len(s), np.promote_types(s.dtype, np.complex64)), np.empty(len(s), real_of(s.dtype))
        _core.factor_qz(s, t, q, z, alpha, beta, None)
        if sort is not None:
            marks = (
                sort(alpha.copy(), beta.astype(s.dtype))
                if callable(sort)
                else _in_region(call, sort, quotients(alpha, beta), False)
            )
            _core.factor_qz(s, t, q, z, alpha, beta, np.ascontiguousarray(marks, bool))
        return in_c_order(s), in_c_order(t), alpha, beta.astype(s.dtype), in_c_order(q), in_c_order(z)

    return over_stack(decompose, *(_in_type_of(call, output, x) for x in alike(call, square(call, a), square(call, b))))


@computed_on_host
def qz(
    A: Operand,
    B: Operand,
    output: _Output = "real",
    lwork: int | None = None,
    sort: None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> tuple[Array, Array, Array, Array]:
    """S, T, Q and Z, where A = Q·S·Zᴴ and B = Q·T·Zᴴ. S is as in `schur`, and T is upper triangular.

    If A − λ·B is singular for every λ, the diagonals would mean nothing, and that raises LinAlgError.
    """
    if sort is not None:
        raise ValueError("qz: sort must be None; ordqz sorts")
    s, t, _, _, q, z = _generalized("qz", A, B, output, None)
    return s, t, q, z


@computed_on_host
def ordqz(
    A: Operand,
    B: Operand,
    sort: _Sort = "lhp",
    output: _Output = "real",
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> tuple[Array, ...]:
    """S, T, α, β, Q and Z, as in `qz`. First come the eigenvalues α/β in a region, or those that `sort(α, β)` marks."""
    return _generalized("ordqz", A, B, output, sort)
