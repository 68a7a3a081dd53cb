"""Eigenvalues, eigenvectors and the Schur form."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _core
from .._arrays import Array, Operand, converted
from .._devices import computed_on_host, empty_beside, together
from .matrices import expendable, in_c_order, keeps_matrix, real_of, square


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
    a, second = square("eigh", a), None if b is None else square("eigh", b)
    if second is not None:
        if second.shape != a.shape:
            raise ValueError(f"eigh: a has shape {a.shape} and b {second.shape}, but they must be equal")
        a, second = together(a, second)
        a = converted(a, np.promote_types(a.dtype, second.dtype))
        second = expendable(converted(second, a.dtype), overwrite_b, a)
    if subset_by_value is not None and a.ndim > 2:
        raise ValueError("eigh: subset_by_value takes one matrix, since those of a stack would differ in count")

    is_lower, bounds = letter.upper() == "L", _bounds(a.shape[-1], subset_by_index, subset_by_value)
    count = bounds[1] - bounds[0]
    values = empty_beside(a, (*a.shape[:-2], count), real_of(a.dtype))
    vectors = None if eigvals_only else empty_beside(a, (*a.shape[:-1], count), a.dtype)
    if second is None and subset_by_index is None and subset_by_value is None and not overwrite_a:
        _core.decompose_hermitian(a, is_lower, values[..., None], vectors)
    else:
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


def _general(call: str, a: Operand, wants_vectors: bool) -> list[Array]:
    a = square(call, a)
    values = np.empty(a.shape[:-1], np.promote_types(a.dtype, np.complex64))
    vectors = np.empty(a.shape, values.dtype) if wants_vectors else None
    _core.decompose_general(a, values[..., None], vectors)
    results = [values] if vectors is None else [values, vectors]
    return [x.real.copy() for x in results] if a.dtype.kind == "f" and not values.imag.any() else results


@keeps_matrix(0, "a")
@computed_on_host
def eig(a: Operand) -> EigResult:
    """The eigenvalues, in no order, and right eigenvectors of length 1. Both are real if A and all the values are."""
    return EigResult(*_general("eig", a, True))


@computed_on_host
def eigvals(a: Operand) -> Array:
    """The values of `eig` alone."""
    return _general("eigvals", a, False)[0]


@computed_on_host
def schur(
    a: Operand, output: Literal["real", "complex", "r", "c"] = "real", *, overwrite_a: bool = False
) -> tuple[Array, Array]:
    """T and Z, where A = Z·T·Zᴴ. A real T has a 2×2 block on its diagonal for each conjugate pair."""
    if output not in ("real", "complex", "r", "c"):
        raise ValueError(f"schur: output is {output!r}, but must be 'real' or 'complex'")
    a = square("schur", a)
    values = np.empty((*a.shape[:-1], 1), np.promote_types(a.dtype, np.complex64))
    t = expendable(converted(a, values.dtype) if output[0] == "c" else a, overwrite_a)
    z = np.empty(t.shape, t.dtype)
    _core.factor_schur(t, values, z)
    return np.ascontiguousarray(t), z
