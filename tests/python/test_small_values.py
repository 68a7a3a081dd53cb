"""The digits of values that are far below the largest, against mpmath and known answers."""

import gallery
import mpmath
import numpy as np
import pytest
import scipy.linalg
import tilework as tw
from numpy.testing import assert_allclose
from tilework import linalg

pytestmark = pytest.mark.filterwarnings("error::tilework.linalg.LinAlgWarning")


def exact(job, a):
    with mpmath.workdps(250):
        return np.sort([float(value) for value in job(mpmath.matrix(a.tolist()))])


def exact_eigenvalues(a):
    return exact(lambda m: mpmath.eigh(m, eigvals_only=True), a)


def exact_singular_values(a):
    return exact(lambda m: mpmath.svd(m, compute_uv=False), a)[::-1]


@pytest.mark.parametrize("order", gallery.ORDERS)
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_eigenvalues_of_a_scaled_covariance(order, dtype):
    a = gallery.make(f"covariance {order}", 24, dtype)
    expected = exact_eigenvalues(a)
    for lower in True, False:
        assert_allclose(linalg.eigvalsh(a, lower=lower), expected, rtol=1e-12)
        assert_allclose(linalg.eigh(a, lower=lower)[0], expected, rtol=1e-12)


@pytest.mark.parametrize(("n", "penalty"), [(20, 1e20), (100, 1e16), (400, 1e30)])
@pytest.mark.parametrize("is_flipped", [False, True])
def test_a_penalty_leaves_the_modes_of_what_it_holds(n, penalty, is_flipped):
    a = gallery.penalized(gallery.laplacian(n), penalty)
    a = np.flip(a) if is_flipped else a
    expected = 4 * np.sin(np.arange(1, 4) * np.pi / (2 * n)) ** 2
    for values in linalg.eigvalsh(a), linalg.eigh(a)[0], linalg.eigh(a, subset_by_index=(0, 2))[0]:
        assert_allclose(values[:3], expected, rtol=1e-9)
    mass = np.eye(n) + 0.1 * (gallery.distances(n) == 1)
    held = np.s_[:-1, :-1] if is_flipped else np.s_[1:, 1:]
    assert_allclose(linalg.eigh(a, mass)[0][:3], scipy.linalg.eigvalsh(a[held], mass[held])[:3], rtol=1e-8)
    values, vectors = linalg.eigh(-a, mass)
    assert_allclose(values[::-1][:3], -scipy.linalg.eigvalsh(a[held], mass[held])[:3], rtol=1e-8)
    assert_allclose(a @ vectors[:, -1], -values[-1] * mass @ vectors[:, -1], atol=1e-10)


@pytest.mark.parametrize("order", gallery.ORDERS)
@pytest.mark.parametrize("kind", ["bidiagonal", "rows", "columns"])
def test_singular_values_of_a_graded_matrix(kind, order):
    g = gallery.scales(30, order, 1e-30)
    a = {"bidiagonal": gallery.bidiagonal(g), "rows": g[:, None] * gallery.normal(30, 30)}.get(kind)
    a = gallery.normal(30, 30) * g if a is None else a
    expected = exact_singular_values(a)
    for values in linalg.svdvals(a), linalg.svd(a).S:
        assert_allclose(values, expected, rtol=1e-12)


def test_iterations_converge_on_what_stalls_simple_shifts():
    assert_allclose(linalg.svdvals(gallery.bidiagonal(np.geomspace(1, 1e-8, 300)))[:2], [1.71554, 1.48964], rtol=1e-5)
    assert_allclose(linalg.svdvals(gallery.bidiagonal(np.logspace(-10, 0, 30)))[-1], 1.641245918355803e-11, rtol=1e-14)
    assert_allclose(linalg.svd([[0, 1e10, 1], [1, 0, 0], [-1, 0, 1e10]]).S, [1e10, 1e10, 1], rtol=1e-9)
    a = np.array(
        [
            [0, 1, 0, 0, -1e-8],
            [-1e8, 0, 0, 0, 0],
            [1, 0, 0, -1e-8, 1e8],
            [-1e-16, -1e-8, -1e-8, 0, 0],
            [-1e-8, 0, -1, 1e8, 0],
        ]
    )
    t, z = linalg.schur(a)
    assert_allclose(z @ t @ z.T, a, atol=1e-6)
    a = gallery.tiny_matrices(150_000, 7, 0)[21139]  # Its eigenvalues include ±5e9 ± 1e15i.
    t, z = linalg.schur(a)
    assert_allclose(z @ t @ z.T, a, atol=1e-13 * np.abs(a).max())


def test_balancing_does_not_spoil_eigenvectors():
    a = np.eye(77, k=1) + 1e-100 * np.eye(77, k=-76)
    values, vectors = linalg.eig(a)
    assert np.abs(a @ vectors - vectors * values).max() < 1e-13


def test_growth_of_the_factors_is_repaired():
    x = gallery.normal(80)
    assert_allclose(linalg.solve(gallery.growth(80), gallery.growth(80) @ x), x, atol=1e-13)


@pytest.mark.parametrize("columns", [1, 3])
def test_a_long_sum_keeps_six_digits_in_single_precision(columns):
    x = np.random.default_rng(0).random((columns, 30_000_000 // columns), np.float32)
    expected = x.astype(float) @ x.astype(float).T
    for a in x, np.asfortranarray(x):
        assert_allclose(tw.matmul(a, a.T), expected, rtol=1e-6)


def test_a_line_keeps_its_intercept_in_single_precision():
    x = np.linspace(0, 1000, 10000, dtype="f4")
    a, b = np.stack([x, np.ones_like(x)], 1), 2 * x + 500
    fit, _, rank, _ = linalg.lstsq(a, b)
    assert (rank, fit.dtype, linalg.pinv(a).dtype) == (2, a.dtype, a.dtype)
    assert_allclose(fit, [2, 500], rtol=1e-6)
    assert_allclose(linalg.pinv(a) @ b, [2, 500], rtol=1e-4)


@pytest.mark.parametrize("rcond", [0, 1, -1])
def test_a_cutoff_outside_the_open_unit_interval_means_epsilon(rcond):
    a = np.diag([1, 1e-10, 1e-20])
    assert_allclose(linalg.lstsq(a, [1, 1, 1], rcond)[0], [1, 1e10, 0])


def test_both_ends_of_the_range():
    assert linalg.det(np.float32([[1, 2], [3, 4]])) == -2
    assert linalg.det(np.float32([[3.4028235e38]])) == np.float32(3.4028235e38)
    assert linalg.cond(np.diag([1, 1e-310]), 1) == np.inf
    assert_allclose(linalg.cond(np.diag([1e-310, 2e-310]), 1), 2)
    assert_allclose(linalg.norm([3e200, 4e200]), 5e200)
    assert_allclose(linalg.norm(np.float32([3e-24, 4e-24])), 5e-24, rtol=1e-6)
    assert_allclose(linalg.norm([[3e200, 4e200j], [0, 0], [3e-200, 4e-200]], axis=1), [5e200, 0, 5e-200])
    assert_allclose(linalg.norm([1e200, 1e200], 3), 2 ** (1 / 3) * 1e200)


@pytest.mark.parametrize("penalty", [1e8, 1e16, 1e30])
@pytest.mark.parametrize("n", [4, 300])
def test_least_squares_with_a_penalty_in_any_row(n, penalty):
    a = np.vstack([gallery.laplacian(n), np.ones(n)])
    a[n // 2, n // 2] = penalty
    x = 1 + gallery.normal(n) / 4
    assert_allclose(linalg.lstsq(a, a @ x)[0], x, rtol=1e-9)
    wide = np.array([[1, 0, -1e8], [-1e-8, 0, 0]])
    assert_allclose(linalg.lstsq(wide, [1, 1])[0], [-1e8, 0, -1 - 1e-8], rtol=1e-14)


def test_a_system_whose_first_scaling_underflows():
    a = np.float32([[-1e-30, 0, 1e30], [0, 1e-15, -1e30], [1e30, -1e30, 1e-15]])
    assert_allclose(linalg.solve(a, np.float32([-1, 0, -1])), [-1e15, -1e15, -1e-30], rtol=1e-6)


@pytest.mark.parametrize("scale", [1e4, 1e12, 1e20])
def test_a_deficient_rank_among_columns_of_unequal_size(scale):
    u, v, w = gallery.normal(3, 50)
    x, _, rank, _ = linalg.lstsq(np.stack([scale * u, scale * u, v, w], 1), u + v + w)
    assert rank == 3
    assert_allclose([scale * (x[0] + x[1]), *x[2:]], 1, rtol=1e-7)
    assert_allclose(
        linalg.lstsq([[0, 1, 0], [scale, 0, scale], [0, 0, 0]], [1, 1, 1])[0], [0.5 / scale, 1, 0.5 / scale]
    )


@pytest.mark.parametrize("n", [4, 20, 60])
def test_a_sparse_matrix_is_solved_however_it_is_scaled(n):
    generator = np.random.default_rng(n)
    for _ in range(200):
        core = generator.standard_normal((n, n)) * (generator.random((n, n)) < 2 / n)
        core = generator.permutation(core + np.diag(np.abs(core).sum(1) + 1))
        rows, cols = 2.0 ** generator.integers(-60, 60, (2, n))
        y = generator.standard_normal(n)
        assert_allclose(linalg.solve(rows[:, None] * core * cols, rows * (core @ y)) * cols, y, atol=1e-6)


def test_an_unknown_that_its_scale_hides():
    a = [[1e50, 0, 1e50, 0], [-1e50, 1e-50, -1, -1e-100], [-1e50, 1e-50, 0, 1e-100], [1, 1, 0, 0]]
    assert_allclose(linalg.solve(a, [1e100, 0, 0, 1e100]), [0.5, 1e100, 1e50, -5e149])


def test_a_solution_out_of_range_is_not_silent():
    with pytest.warns(linalg.LinAlgWarning, match="overflows"):
        linalg.solve(np.diag([1e-200, 1]), [1e200, 1])
