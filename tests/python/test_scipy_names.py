"""Written-out factors, band solvers, the rest of `numpy.linalg`, and SciPy's keywords."""

import os
from pathlib import Path

import gallery
import numpy as np
import pytest
import scipy.linalg
from gallery import normal
from test_gallery import Problem, adjoint, size, wide
from tilework import linalg


def assert_alike(found, expected, tolerance=1e-11):
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair, tolerance)
        return
    assert np.shape(found) == np.shape(expected)
    assert np.asarray(found).dtype.kind == np.asarray(expected).dtype.kind
    np.testing.assert_allclose(found, expected, 0, tolerance * np.abs(expected).max(initial=0))


@pytest.mark.parametrize("n", [7, 260])
@pytest.mark.parametrize("name", [name for name in gallery.ALL if name != "growth"])
def test_factors_multiply_to_the_matrix(name, n, dtype):
    n = n if n < 100 or dtype == np.float64 else 70
    a = gallery.make(name, n, dtype)
    for problem in Problem(a), Problem(a[:, : n // 2]), Problem(a[: n // 2]):
        p, lower, upper = linalg.lu(problem.given)
        assert np.array_equal(lower, np.tril(lower, -1) + np.eye(*lower.shape))
        assert np.array_equal(upper, np.triu(upper))
        problem.assert_small(size(p @ wide(lower) @ (wide(upper) / problem.unit) - problem.a))

        u, positive = map(wide, linalg.polar(problem.given))
        problem.assert_small(size(u @ (positive / problem.unit) - problem.a))
        problem.assert_orthonormal(u if u.shape[0] >= u.shape[1] else adjoint(u))
        problem.assert_small(-np.linalg.eigvalsh(positive / problem.unit)[0])

        basis, values = wide(linalg.null_space(problem.given)), np.linalg.svd(problem.a, compute_uv=False)
        cutoff, rank = n * np.finfo(dtype).eps * problem.norm, len(basis) - basis.shape[1]
        assert np.sum(values > 1.5 * cutoff) <= rank <= np.sum(values > cutoff / 1.5)
        if basis.size > 0:
            problem.assert_orthonormal(basis)
            assert size(problem.a @ basis) <= 4 * cutoff

    square = Problem(a)
    h, q = map(wide, linalg.hessenberg(a, True))
    assert not np.tril(h, -2).any()
    square.assert_small(size(q @ (h / square.unit) @ adjoint(q) - square.a))
    for is_lower in (True, False) if name in gallery.SYMMETRIC else ():
        factor, blocks, order = linalg.ldl(np.tril(a) if is_lower else np.triu(a), is_lower)
        assert not (np.triu(factor[order], 1) if is_lower else np.tril(factor[order], -1)).any()
        square.assert_small(size(wide(factor) @ (wide(blocks) / square.unit) @ adjoint(wide(factor)) - square.a))
        inverse = wide(linalg.pinvh(a, rtol=1e-3, lower=is_lower)) * square.unit
        square.assert_small(size(inverse @ square.a @ inverse - inverse), size(inverse) * 1e3)


A, B, TALL = normal(9, 9), normal(9, 2, seed=1), normal(9, 5, seed=2)
COMPLEX, DEFINITE = A + 1j * normal(9, 9, seed=3), gallery.covariance(9)
BAND = normal(4, 9) + np.array([[0], [0], [0], [9]])
STRUCTURES = ["gen", "sym", "her", "diagonal", "tridiagonal", "banded", "upper triangular", "lower triangular"]
WHOLE = COMPLEX - 1j * np.diag(COMPLEX.diagonal().imag)

AS_IN_SCIPY = [
    *[
        ("solve", (a, B), {"assume_a": s, "lower": lower})
        for a in (A, WHOLE)
        for s in STRUCTURES
        for lower in (True, False)
    ],
    ("solve", (A, B), {"transposed": True, "overwrite_b": False, "check_finite": True}),
    ("solve", (np.triu(DEFINITE), B), {"assume_a": "pos"}),
    ("solve", (np.stack([A, A.T]), np.stack([B, B])), {"assume_a": "sym"}),
    ("inv", (np.tril(DEFINITE),), {"assume_a": "pos", "lower": True}),
    ("inv", (COMPLEX,), {"assume_a": "her"}),
    ("det", (A,), {"check_finite": True}),
    ("cholesky", (np.triu(DEFINITE),), {"lower": False}),
    ("qr", (TALL,), {"mode": "full", "check_finite": False}),
    ("qr", (COMPLEX,), {"pivoting": True, "lwork": None}),
    ("svdvals", (TALL,), {"check_finite": False}),
    ("svd", (TALL,), {"compute_uv": False, "lapack_driver": "gesvd"}),
    ("eigvalsh", (A, DEFINITE), {"driver": "gvx", "subset_by_index": (1, 3)}),
    ("pinv", (TALL,), {"atol": 2.0, "return_rank": True}),
    ("pinvh", (A,), {"atol": 1.0, "lower": False, "return_rank": True}),
    ("polar", (COMPLEX[:5], "left"), {}),
    ("lu", (TALL.T,), {"p_indices": True}),
    ("lu", (np.stack([COMPLEX, A]),), {"permute_l": True}),
    ("ldl", (A + A.T,), {}),
    ("ldl", (COMPLEX + COMPLEX.T,), {"lower": False, "hermitian": False}),
    ("hessenberg", (A,), {"calc_q": True}),
    ("solve_banded", ((1, 2), BAND, B), {}),
    ("solve_banded", ((20, 30), normal(51, 300) + 1j, normal(300)), {}),
    ("solveh_banded", (BAND, B[:, 0]), {}),
    ("solveh_banded", (np.r_[np.full((1, 300), 60), normal(20, 300) * 1j], normal(300)), {"lower": True}),
    ("solveh_banded", (np.r_[normal(20, 300) * 1j, np.full((1, 300), 60)], normal(300)), {}),
    ("cholesky_banded", (BAND[::-1],), {"lower": True}),
    ("cho_solve_banded", ((BAND, False), B), {}),
    ("eigvalsh_tridiagonal", (A[0], A[1, 1:]), {"select": "v", "select_range": (-1, 1)}),
]


@pytest.mark.parametrize(("name", "arguments", "options"), AS_IN_SCIPY)
def test_the_results_are_scipys(name, arguments, options):
    assert_alike(getattr(linalg, name)(*arguments, **options), getattr(scipy.linalg, name)(*arguments, **options))


CUBE, INTEGERS = normal(4, 3, 6, 2), np.arange(9).reshape(3, 3)
AS_IN_NUMPY = [
    *[("matrix_power", (a, n), {}) for a in (A, INTEGERS, np.stack([A, COMPLEX])) for n in (0, 1, 6)],
    ("matrix_power", (A, -3), {}),
    ("multi_dot", ([A[0], A, TALL, TALL.T, B],), {}),
    ("multi_dot", ([A[0], COMPLEX, A[1]],), {}),
    ("matmul", (INTEGERS, INTEGERS), {}),
    ("matmul", (A.astype("f4"), COMPLEX), {}),
    ("tensordot", (CUBE, CUBE), {"axes": ([0, 3], [0, 3])}),
    ("tensordot", (A, A), {}),
    ("tensordot", (B, B), {"axes": 0}),
    ("tensorsolve", (CUBE, CUBE[..., 0, 0]), {}),
    ("tensorsolve", (CUBE, CUBE[0, 0]), {"axes": (0, 1)}),
    ("tensorinv", (CUBE,), {}),
    ("outer", (A[0], B[0]), {}),
    ("cross", (CUBE, CUBE[::-1]), {"axis": 1}),
    ("vecdot", (COMPLEX, A[0]), {"axis": 0}),
    ("matrix_transpose", (CUBE,), {}),
    ("diagonal", (CUBE,), {"offset": -1}),
    ("trace", (CUBE,), {"offset": 1}),
    *[("matrix_norm", (CUBE,), {"ord": order, "keepdims": True}) for order in ("fro", "nuc", 1, -2)],
    *[("vector_norm", (CUBE,), {"axis": axis, "ord": 3, "keepdims": True}) for axis in (None, 1, (3, 0))],
    *[("norm", (TALL, order), {}) for order in (None, "fro", 1, np.inf, 2)],
]


@pytest.mark.parametrize(("name", "arguments", "options"), AS_IN_NUMPY)
def test_the_results_are_numpys(name, arguments, options):
    assert_alike(getattr(linalg, name)(*arguments, **options), getattr(np.linalg, name)(*arguments, **options))


def test_no_name_of_numpys_is_missing():
    assert set(np.linalg.__all__) <= set(linalg.__all__)


def test_what_is_assumed_is_checked():
    with pytest.raises(linalg.LinAlgError, match="not positive definite"):
        linalg.solve(A, B, assume_a="pos")
    with pytest.raises(ValueError, match="assume_a is 'upper'"):
        linalg.solve(A, B, assume_a="upper")
    with pytest.raises(ValueError, match="infs or NaNs"):
        linalg.solve(A * np.nan, B, check_finite=True)
    with pytest.raises(linalg.LinAlgError, match="singular"):
        linalg.solve_banded((1, 1), np.zeros((3, 9)), B)


def tridiagonal_matrices():
    yield "glued", np.tile(np.abs(np.arange(-10.0, 11)), 30), np.tile(np.r_[np.ones(20), 1e-11], 30)[:-1]
    yield "Laplacian", np.full(1300, 2.0), np.full(1299, -1.0)
    yield "repeated", np.arange(500.0) % 3, np.zeros(499)
    for path in sorted(Path(os.environ.get("TILEWORK_TEST_DATA", "absent"), "tridiagonal").glob("*.dat")):
        _, diagonal, off = np.loadtxt(path, skiprows=1, ndmin=2, converters=lambda x: float(x.replace("D", "E"))).T
        if len(diagonal) <= 2200:
            yield path.stem, diagonal, off[:-1]


@pytest.mark.parametrize(("d", "e"), [pytest.param(d, e, id=name) for name, d, e in tridiagonal_matrices()])
def test_all_or_a_few_values_of_a_tridiagonal_matrix(d, e):
    n, expected = len(d), scipy.linalg.eigvalsh_tridiagonal(d, e, lapack_driver="sterf")
    limit = 10 * np.sqrt(n) * np.finfo(float).eps
    for first, last in (0, n - 1), (0, n // 25), (n // 2, n // 2 + n // 30), (n // 3, n - 1):
        values, x = linalg.eigh_tridiagonal(d, e, select="i", select_range=(first, last))
        for found in values, linalg.eigvalsh_tridiagonal(d, e, "i", (first, last)):
            assert np.abs(found - expected[first : last + 1]).max() <= limit * np.abs(expected).max()
        residual = (d[:, None] - values) * x
        residual[1:] += e[:, None] * x[:-1]
        residual[:-1] += e[:, None] * x[1:]
        assert size(residual) <= limit * np.abs(expected).max()
        assert size(x.T @ x - np.eye(len(values))) <= limit


def test_a_few_vectors_of_a_huge_tridiagonal_matrix():
    n = 200_000
    values, x = linalg.eigh_tridiagonal(np.full(n, 2.0), np.full(n - 1, -1.0), select="v", select_range=(0, 3e-9))
    assert values == pytest.approx(4 * np.sin(np.arange(1, 4) * np.pi / (2 * n + 2)) ** 2, abs=1e-15)
    assert x.shape == (n, 3)
