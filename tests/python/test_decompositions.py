"""QR, least squares, eigenvalues and the SVD, against NumPy and SciPy and the laws that they obey."""

import functools
import re

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import tilework
from tilework import linalg

SHAPES = [(1, 1), (0, 0), (5, 0), (7, 7), (30, 4), (4, 30), (2, 3, 6, 5), (0, 3, 3)]


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def assert_close(found, expected, scale=1):
    assert (np.shape(found), np.result_type(found)) == (np.shape(expected), np.result_type(expected))
    size = scale * np.abs(expected).max(initial=1) * max(np.shape(expected), default=1)
    np.testing.assert_allclose(found, expected, rtol=0, atol=15 * np.finfo(np.result_type(found)).eps * size)


def assert_alike(found, expected):
    assert [(x.shape, x.dtype, x.flags.c_contiguous) for x in found] == [(x.shape, x.dtype, True) for x in expected]


@pytest.mark.parametrize("shape", SHAPES)
def test_qr_and_svd_agree_with_numpy(random, dtype, laid_out, shape):
    a = random(*shape, dtype=dtype)
    for mode in "reduced", "complete", "raw":
        for found, expected in zip(linalg.qr(laid_out(a), mode), np.linalg.qr(a, mode), strict=True):
            assert_close(found, expected, 10)
    assert_close(linalg.qr(a, "r"), np.linalg.qr(a, "r"))
    q, r, order = linalg.qr(a, pivoting=True)
    assert_close(q @ r, np.take_along_axis(a, order[..., None, :], -1))

    for full in True, False:
        u, s, vh = found = linalg.svd(laid_out(a), full)
        assert_alike(found, np.linalg.svd(a, full))
        assert_close(u[..., : s.shape[-1]] * s[..., None, :] @ vh[..., : s.shape[-1], :], a)
    assert_close(linalg.svdvals(a), np.linalg.svd(a, compute_uv=False))
    assert_close(linalg.pinv(a), np.linalg.pinv(a), 100)


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape[-1] == shape[-2]] + [(2, 2, 9, 9)])
def test_eigenproblems_agree_with_numpy(random, dtype, laid_out, shape):
    a = random(*shape, dtype=dtype)
    for triangle in "LU":
        values, vectors = found = linalg.eigh(laid_out(a), triangle)
        assert_alike(found, np.linalg.eigh(a, triangle))
        assert_close(values, np.linalg.eigvalsh(a, triangle))
        assert_close(linalg.eigvalsh(a, UPLO=triangle), values)
    h = a + adjoint(a)
    u, s, vh = linalg.svd(h, hermitian=True)
    assert_close(u * s[..., None, :] @ vh, h)
    assert_close(linalg.svd(h, compute_uv=False, hermitian=True), np.linalg.svd(h, compute_uv=False))

    values, vectors = found = linalg.eig(laid_out(a))
    assert_alike(found, np.linalg.eig(a))
    assert_close(a @ vectors, vectors * values[..., None, :])
    np.testing.assert_array_equal(linalg.eigvals(a), values, strict=True)
    t, z = linalg.schur(laid_out(a))
    assert_close(z @ t @ adjoint(z), a)
    assert not np.tril(linalg.schur(a, "complex")[0], -1).any()


@pytest.mark.parametrize(
    "options",
    [{}, {"type": 2, "lower": False}, {"type": 3, "subset_by_index": [2, 5]}, {"subset_by_value": (-0.1, 0.2)}],
)
def test_generalized_and_subset_eigh_agree_with_scipy(random, dtype, options):
    a, b = random(2, 20, 20, dtype=dtype)
    a, b = a + adjoint(a), b @ adjoint(b) + 20 * np.eye(20, dtype=dtype)
    for second in b, None:
        values, vectors = found = linalg.eigh(a, second, **options)
        expected = scipy.linalg.eigh(a, second, **options)
        assert_alike(found, expected)
        assert_close(values, expected[0], 10)
        assert_close(np.abs(vectors), np.abs(expected[1]), 100)


def test_overwrite_a_saves_the_copy_and_nothing_else_touches_a(random):
    for call in linalg.eigvalsh, linalg.svdvals, linalg.cholesky, functools.partial(linalg.qr, mode="r"):
        a = np.asfortranarray(random(9, 9, dtype=float) + 9 * np.eye(9))
        kept = a.copy()
        expected = call(a)
        np.testing.assert_array_equal(a, kept)
        assert_close(call(a, overwrite_a=True), expected)
        assert (a != kept).any()


@pytest.mark.parametrize(("m", "n", "rank"), [(30, 5, 5), (5, 30, 5), (12, 12, 7), (30, 9, 2), (4, 0, 0), (0, 4, 0)])
def test_lstsq_and_matrix_rank_agree_with_numpy(random, dtype, laid_out, m, n, rank):
    a = random(m, rank, dtype=dtype) @ random(rank, n, dtype=dtype)
    for b in random(m, dtype=dtype), random(m, 3, dtype=dtype):
        rcond = 1e-5 if np.finfo(dtype).bits == 32 else None  # As in NumPy, float32's rounding counts by default.
        found, expected = linalg.lstsq(laid_out(a), laid_out(b), rcond), np.linalg.lstsq(a, b, rcond=1e-5)
        assert found[2] == linalg.matrix_rank(a) == rank
        for k in 0, 1, 3:
            assert_close(found[k], expected[k], 30)


def test_norms_and_conditions_agree_with_numpy(random, dtype):
    a = random(3, 5, 5, dtype=dtype) + 4 * np.eye(5, dtype=dtype)
    for order in None, 1, -1, 2, -2, np.inf, "fro", "nuc":
        assert_close(linalg.norm(a[0], order), np.linalg.norm(a[0], order))
        assert_close(linalg.norm(a, order, (2, 0), keepdims=True), np.linalg.norm(a, order, (2, 0), keepdims=True))
        assert_close(linalg.cond(a, order), np.linalg.cond(a, order), 30)
    assert linalg.cond(np.zeros((2, 2))) == linalg.cond(np.ones((2, 2)), 1) == np.inf


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_tridiagonal_systems_lie_along_any_axis(random, dtype, axis):
    b, diagonal = random(2, 6, 7, 8, dtype=dtype)
    n = b.shape[axis]
    below, above = random(n - 1, dtype=dtype), np.delete(random(6, 7, 8, dtype=dtype), 0, axis)
    x = linalg.solve_tridiagonal(below, diagonal, above, b, axis)
    x, b, diagonal, above = (np.moveaxis(y, axis, -1) for y in (x, b, diagonal, above))
    found = diagonal * x
    found[..., 1:] += below * x[..., :-1]
    found[..., :-1] += above * x[..., 1:]
    assert_close(found, b, np.abs(x).max())


@pytest.mark.parametrize("call", [linalg.svd, linalg.eig, linalg.eigh, linalg.pinv, linalg.schur])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_what_iterates_refuses_nan_and_infinity(call, bad):
    a = np.ones((2, 3, 3))
    a[1, 0, 0] = bad
    with pytest.raises(np.linalg.LinAlgError, match="matrix 2 of 2.*NaN"):
        call(a)


@pytest.mark.parametrize("n", [3, 20, 55])
def test_pinv_takes_rounding_errors_for_zero(dtype, n):
    assert_close(linalg.pinv(np.ones((n, n), dtype)) * n * n, np.ones((n, n), dtype))


def test_two_rows_are_solved_exactly_where_they_can_be():
    assert linalg.eigvalsh([[2, 1], [1, 2]]).tolist() == [1, 3]
    assert linalg.det([[-np.inf, 1], [1, 1]]) == -np.inf


def test_sparse_matrices_of_wild_sizes_converge_to_finite_answers(dtype):
    random, reach = np.random.default_rng(1), np.finfo(dtype).maxexp // 3
    for n in 2, 3, 5, 8:
        shape = 4000, n, n
        a = (random.choice([0, 0, 0, 0, 1, -1], shape) * 2.0 ** random.integers(-reach, reach, shape)).astype(dtype)
        t, z = linalg.schur(a)
        size = np.abs(a).max((1, 2), keepdims=True, initial=np.finfo(dtype).tiny)
        assert_close((a @ z - z @ t) / size, np.zeros_like(a), 4 * n / len(a))
        assert_close(np.linalg.norm(linalg.eig(a).eigenvectors, axis=1), np.ones(shape[:2], a.real.dtype), n / len(a))


def errors(a, left, values, right):
    """The residual of A·right = left·diag(values), and how far `right` is from orthonormal, in roundings."""
    unit = max(a.shape) * np.finfo(a.dtype).eps / 2
    a, left, right = (x.astype(np.promote_types(x.dtype, float)) for x in (a, left, right))
    residual = np.linalg.norm(a @ right - left * values, 1) / np.linalg.norm(a, 1)
    return np.array([residual, np.linalg.norm(adjoint(right) @ right - np.eye(len(values)), 1)]) / unit


def assert_as_accurate_as_lapack(a, *calls):
    measures = {
        "eigh": lambda result: errors(a, result[1], *result),
        "svd": lambda result: errors(a, result[0], result[1], adjoint(result[2])[:, : len(result[1])]),
        "eig": lambda result: errors(a, result[1], *result)[:1],
        "qr": lambda result: errors(a, result[0] @ result[1], np.ones(a.shape[1]), np.eye(a.shape[1]))[:1],
    }
    for call in calls:
        options = {"svd": {"full_matrices": False}}.get(call, {})
        ours, theirs = (measures[call](getattr(module, call)(a, **options)) for module in (linalg, scipy.linalg))
        assert (ours < (30 if call != "eig" else 60)).all(), call
        assert max(a.shape) < 1000 or (ours < 10 * theirs).all(), (call, ours, theirs)


def test_large_matrices_are_as_accurate_as_with_lapack(random, dtype):
    a = random(1000, 1000, dtype=dtype)
    assert_as_accurate_as_lapack(a + adjoint(a), "eigh")
    assert_as_accurate_as_lapack(a[:, :700], "svd", "qr")
    assert_as_accurate_as_lapack(a[:500, :500], "eig")


@pytest.mark.parametrize(("dtype", "n"), [(np.float64, 2600), (np.complex128, 1850)])
def test_two_stages_give_the_same_values_on_any_threads(random, dtype, n):
    exact = np.sort(random(n, dtype=float))
    v = np.linalg.qr(random(n, 60, dtype=dtype))[0]  # I − 2·V·Vᴴ is unitary and dense.
    a = np.diag(exact) - 2 * v @ (adjoint(v) * exact)
    a -= 2 * (a @ v) @ adjoint(v)
    found = []
    for threads in 1, 3, 0:
        tilework.set_num_threads(threads)
        found.append(linalg.eigvalsh(a))
    assert np.abs(found[0] - exact).max() < 1e-12
    assert all(np.array_equal(found[0], other) for other in found)


@pytest.mark.parametrize(
    "name",
    [
        "494_bus",
        "bcsstk01",
        "gr_30_30",
        "nos1",
        "arc130",
        "west0479",
        "young1c",
        "plskz362",
        "Ragusa16",
        "illc1033",
        "lp_e226",
    ],
)
def test_public_matrices(data, name):
    a = scipy.io.mmread(data / f"matrices/{name}.mtx").toarray() * 1.0
    is_square = a.shape[0] == a.shape[1]
    assert_as_accurate_as_lapack(
        a, "svd", "qr", *(["eigh" if np.array_equal(a, adjoint(a)) else "eig"] if is_square else [])
    )


def test_public_tridiagonals(data):
    paths = sorted(data.glob("tridiagonal/*.dat"))
    assert paths
    for path in paths:
        read = lambda file: np.array(file.read_text().replace("D", "E").split()[1:], float)  # noqa: E731
        _, main, off = read(path).reshape(-1, 3).T
        a, expected = (
            np.diag(main) + np.diag(off[:-1], 1) + np.diag(off[:-1], -1),
            np.sort(read(path.with_suffix(".eig"))),
        )
        values, vectors = linalg.eigh(a)
        assert (errors(a, vectors, values, vectors) < 30).all(), path
        for found in values, linalg.eigvalsh(a):
            assert np.abs(found - expected).max() <= 128 * np.spacing(np.abs(expected).max()), path
        if len(a) < 1000:
            assert_as_accurate_as_lapack(np.triu(a), "svd")


@pytest.mark.parametrize("name", ["Filip", "Longley", "Norris", "Pontius", "Wampler1", "Wampler3"])
def test_nist_regressions_match_as_many_digits_as_lapack_less_one(data, name):
    lines = (data / f"strd/{name}.dat").read_text().splitlines()
    certified = np.array([float(match[1]) for line in lines[:60] if (match := re.match(r"\s*B\d+\s+(\S+)", line))])
    y, *x = np.loadtxt(lines[60:]).T
    a = np.column_stack([np.ones_like(y), *x]) if len(x) > 1 else np.vander(x[0], len(certified), increasing=True)

    def digits(fit):
        """One order of the rows may be a digit luckier than another, so this is the median of many."""
        orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(21)]
        return -np.log10(np.median([np.abs(fit(a[k], y[k])[: len(certified)] / certified - 1).max() for k in orders]))

    gels, gelsd = digits(lambda *s: scipy.linalg.lapack.dgels(*s)[1]), digits(lambda *s: np.linalg.lstsq(*s, 1e-20)[0])
    assert digits(lambda *system: linalg.lstsq(*system, rcond=0)[0]) >= max(gels, gelsd) - 1
