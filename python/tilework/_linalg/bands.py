"""Band matrices, in SciPy's storage: each diagonal is a row, and each element keeps its column."""

import operator

import numpy as np

from .. import _core
from .._arrays import Array, Operand
from .._devices import as_either, computed_on_host, on_host
from .matrices import alike, copy_of, expendable, in_c_order, rectangular, require_finite


def _system(call: str, band: Operand, b: Operand, check: bool) -> tuple[Array, Array, Array]:
    """The band; a copy of B as a stack of matrices; and that again, in the shape that the caller expects."""
    sides = as_either(b)
    matrix, x = alike(call, rectangular(call, band), sides[:, None] if sides.ndim == 1 else sides)
    if x.shape[-2] != matrix.shape[-1]:
        raise ValueError(
            f"{call}: the band has shape {matrix.shape} and b {sides.shape}, but b needs a row for each column"
        )
    if check:
        require_finite(call, matrix, x)
    x = copy_of(x)
    return matrix, x, x[..., 0] if sides.ndim == 1 else x


@computed_on_host
def solve_banded(
    l_and_u: tuple[int, int],
    ab: Operand,
    b: Operand,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where A·X = B. A has l diagonals below the main one and u above, and `ab[u + i - j, j]` is `a[i, j]`."""
    below, above = map(operator.index, l_and_u)
    band, x, result = _system("solve_banded", ab, b, check_finite)
    *counts, rows, n = band.shape
    if min(below, above) < 0 or rows != below + above + 1:
        raise ValueError(f"solve_banded: ab has {rows} rows, but needs one for each of {below} + {above} + 1 diagonals")
    storage = np.empty((*counts, n, below + rows), band.dtype).swapaxes(-1, -2)
    for k in np.ndindex(*counts):
        _core.copy_array(band[k], storage[k][below:])
    _core.solve_band(storage, below, above, x)
    return result


@computed_on_host
def cholesky_banded(ab: Operand, overwrite_ab: bool = False, lower: bool = False, check_finite: bool = True) -> Array:
    """The Cholesky factor of one triangle of a band, in the same storage. A lower one has its diagonal first."""
    factor = expendable(rectangular("cholesky_banded", ab), overwrite_ab)
    if check_finite:
        require_finite("cholesky_banded", factor)
    _core.factor_definite_band(factor, bool(lower))
    return in_c_order(factor)


@computed_on_host
def cho_solve_banded(
    cb_and_lower: tuple[Operand, bool], b: Operand, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """X, where A·X = B, from the result of `cholesky_banded` and its `lower`."""
    factor, x, result = _system("cho_solve_banded", on_host(cb_and_lower[0]), b, check_finite)
    _core.solve_definite_band(factor, bool(cb_and_lower[1]), x)
    return result


@computed_on_host
def solveh_banded(
    ab: Operand,
    b: Operand,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    lower: bool = False,
    check_finite: bool = True,
) -> Array:
    """X, where A·X = B for a positive definite A, stored as for `cholesky_banded`."""
    band, x, result = _system("solveh_banded", ab, b, check_finite)
    factor = expendable(band, overwrite_ab)
    _core.factor_definite_band(factor, bool(lower))
    _core.solve_definite_band(factor, bool(lower), x)
    return result
