"""Eigenvalues and eigenvectors."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _core
from .._arrays import Array, Operand, converted
from .._devices import as_either, computed_on_host, empty_beside, together
from .matrices import alike, choose, expendable, in_c_order, keeps_matrix, over_stack, real_of, square

_SELECTIONS: dict[str | int, str] = {
    name: word[0] for number, word in enumerate(("all", "value", "index")) for name in (number, word, word[0])
}


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


def _bounds(n: int, by_index: Sequence[int] | None, by_value: Sequence[float] | None) -> tuple[int, int, float, float]:
    if by_index is not None and by_value is not None:
        raise ValueError("eigh: give subset_by_index or subset_by_value, but not both")
    first, last = (0, n - 1) if by_index is None else map(operator.index, by_index)
    above, up_to = (-np.inf, np.inf) if by_value is None else map(float, by_value)
    if by_index is not None and not 0 <= first <= last < n:
        raise ValueError(f"eigh: subset_by_index is [{first}, {last}], but must ascend within [0, {n - 1}]")
    if not above < up_to:
        raise ValueError(f"eigh: subset_by_value is ({above}, {up_to}], but must ascend")
    return first, last + 1, above, up_to


@keeps_matrix(0, "a")
def eigh(
    a: Operand,
    b: Operand | Literal["L", "U"] | None = None,
    *,
    UPLO: Literal["L", "U"] | None = None,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: Literal[1, 2, 3] = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Any:
    """The ascending eigenvalues, and the eigenvectors, of the Hermitian matrix that has one triangle of A.

    The second argument is NumPy's `UPLO` or SciPy's `b`, a positive definite matrix: then `type` 1 is A·x = λ·B·x, 2 is
    A·B·x = λ·x and 3 is B·A·x = λ·x. A subset is the places [first, last], or the values in (above, up_to]. NaN and
    infinity raise LinAlgError, whatever `check_finite` says.
    """
    letter, b = (b, None) if isinstance(b, str) else (UPLO or ("L" if lower else "U"), b)
    if letter.upper() not in ("L", "U"):
        raise ValueError(f"eigh: UPLO is {letter!r}, but must be 'L' or 'U'")
    if type not in (1, 2, 3):
        raise ValueError(f"eigh: type is {type!r}, but must be 1, 2 or 3")
    if driver is not None:
        choose("eigh", "driver", driver, "ev", "evd", "evr", "evx", "gv", "gvd", "gvx")
    a, second = square("eigh", a), None if b is None else square("eigh", b)
    if second is not None:
        if second.shape != a.shape:
            raise ValueError(f"eigh: a has shape {a.shape} and b {second.shape}, but they must be equal")
        a, second = together(a, second)
        a = converted(a, np.promote_types(a.dtype, second.dtype))
        second = expendable(converted(second, a.dtype), overwrite_b, a)
    if subset_by_value is not None and a.ndim > 2:
        raise ValueError("eigh: subset_by_value takes one matrix, since those of a stack would differ in count")

    is_lower = letter.upper() == "L"
    if second is None and subset_by_index is None and subset_by_value is None and not overwrite_a:
        values = empty_beside(a, a.shape[:-1], real_of(a.dtype))
        vectors = None if eigvals_only else empty_beside(a, a.shape, a.dtype)
        _core.decompose_hermitian(a, is_lower, values[..., None], vectors)
        return values if vectors is None else EighResult(values, vectors)

    bounds = _bounds(a.shape[-1], subset_by_index, subset_by_value)
    count = bounds[1] - bounds[0]
    values = empty_beside(a, (*a.shape[:-2], count), real_of(a.dtype))
    vectors = None if eigvals_only else empty_beside(a, (*a.shape[:-1], count), a.dtype)
    a = expendable(a, overwrite_a)
    for k in np.ndindex(a.shape[:-2]):
        b_k, vectors_k = (None if x is None else x[k] for x in (second, vectors))
        count = _core.decompose_pencil(a[k], b_k, is_lower, type - 1, bounds, values[k], vectors_k)
    values = values[..., :count]
    return values if vectors is None else EighResult(values, in_c_order(vectors[..., :count]))


def eigvalsh(a: Operand, b: Operand | Literal["L", "U"] | None = None, **options: Any) -> Array:
    """The values of `eigh` alone."""
    values: Array = eigh(a, b, eigvals_only=True, **options)
    return values


@computed_on_host
def eigh_tridiagonal(
    d: Operand,
    e: Operand,
    eigvals_only: bool = False,
    select: str | int = "a",
    select_range: Sequence[Any] | None = None,
    check_finite: bool = True,
    tol: float = 0.0,
    lapack_driver: str = "auto",
) -> Any:
    """`eigh` for the real matrix with diagonal d and off-diagonal e.

    `select` is "a" for all, "v" for the values in (above, up_to], or "i" for the places [first, last].
    """
    call = "eigh_tridiagonal"
    choose(call, "select", select.lower() if isinstance(select, str) else select, *_SELECTIONS)
    choose(call, "lapack_driver", lapack_driver, "auto", "stemr", "sterf", "stebz", "stev", "stevd")
    kind = _SELECTIONS[select.lower() if isinstance(select, str) else select]
    diagonal, off = alike(call, as_either(d)[..., None, :], as_either(e)[..., None, :])
    if diagonal.dtype.kind == "c":
        raise TypeError(f"{call}: the matrix must be real")
    if kind != "a" and (select_range is None or len(select_range) != 2):
        raise ValueError(f"{call}: select_range must be two numbers")
    bounds = _bounds(diagonal.shape[-1], select_range if kind == "i" else None, select_range if kind == "v" else None)

    def decompose(first: Array, second: Array) -> tuple[Array, Array]:
        values, vectors = _core.decompose_tridiagonal(first[0], second[0], bounds, not eigvals_only)
        return values[:, 0], in_c_order(vectors)

    values, vectors = over_stack(decompose, diagonal, off)
    return values if eigvals_only else EighResult(values, vectors)


def eigvalsh_tridiagonal(d: Operand, e: Operand, *arguments: Any, **options: Any) -> Array:
    """The values of `eigh_tridiagonal` alone."""
    values: Array = eigh_tridiagonal(d, e, True, *arguments, **options)
    return values


def _standard(call: str, a: Operand, wants_vectors: bool) -> list[Array]:
    a = square(call, a)
    values = np.empty(a.shape[:-1], np.promote_types(a.dtype, np.complex64))
    vectors = np.empty(a.shape, values.dtype) if wants_vectors else None
    _core.decompose_general(a, values[..., None], vectors)
    results = [values] if vectors is None else [values, vectors]
    return [x.real.copy() for x in results] if a.dtype.kind == "f" and not np.count_nonzero(values.imag) else results


def quotients(alpha: Array, beta: Array) -> Array:
    """The eigenvalues α/β. Dividing the parts separately keeps conjugates exact."""
    values = np.full_like(alpha, np.inf)
    with np.errstate(over="ignore"):
        for part, dividend in (values.real, alpha.real), (values.imag, alpha.imag):
            np.divide(dividend, beta.real, out=part, where=beta != 0)
    return values


def _as_in_scipy(call: str, a: Operand, b: Operand | None, left: bool, right: bool, homogeneous: bool) -> Any:
    def decompose(first: Array, second: Array | None = None) -> tuple[Array, ...]:
        alpha = np.empty(len(first), np.promote_types(first.dtype, np.complex64))
        beta = np.ones(len(first), real_of(first.dtype))
        sides = [np.empty(first.shape, alpha.dtype) if wanted else None for wanted in (left, right)]
        _core.find_eigenpairs(first, second, alpha, beta, sides[0], sides[1])
        is_real = first.dtype.kind == "f" and not alpha.imag.any()
        values = np.stack([alpha, beta]) if homogeneous else quotients(alpha, beta)
        return values, *(x.real.copy() if is_real else x for x in sides if x is not None)

    results = over_stack(decompose, *alike(call, *(square(call, x) for x in (a, b) if x is not None)))
    return results if left or right else results[0]


@keeps_matrix(0, "a")
@computed_on_host
def eig(
    a: Operand,
    b: Operand | None = None,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Any:
    """The eigenvalues, in no order, and right eigenvectors of length 1. Both are real if A and all the values are.

    With B the problem is A·x = λ·B·x, and λ may be infinite. Then, or with `left` or `homogeneous_eigvals`, the
    results are SciPy's: the values, which are complex, or else their α and β; the left vectors; the right ones.
    """
    if b is not None or left or homogeneous_eigvals:
        return _as_in_scipy("eig", a, b, left, right, homogeneous_eigvals)
    return EigResult(*_standard("eig", a, True)) if right else _standard("eig", a, False)[0]


@computed_on_host
def eigvals(
    a: Operand,
    b: Operand | None = None,
    overwrite_a: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array:
    """The values of `eig` alone."""
    if b is None and not homogeneous_eigvals:
        return _standard("eigvals", a, False)[0]
    values: Array = _as_in_scipy("eigvals", a, b, False, False, homogeneous_eigvals)
    return values
