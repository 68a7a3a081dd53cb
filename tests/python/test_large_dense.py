"""The methods that only large matrices take: single precision first, two stages, and a few eigenvectors."""

import warnings

import gallery
import numpy as np
import pytest
import scipy.linalg
import tilework as tw
from gallery import normal
from test_gallery import Problem
from tilework import linalg


def backward_error(a, x, b):
    """With a residual in extended precision, whose own rounding would otherwise be as large."""
    extended = np.clongdouble if a.dtype.kind == "c" else np.longdouble
    residual = np.abs(a.astype(extended) @ x - b).sum(0)
    return float((residual / (np.abs(a).sum(0).max() * np.abs(x).astype(np.longdouble).sum(0))).max())


def with_condition(condition, n):
    return gallery.with_singular_values(np.geomspace(1, 1 / condition, n))


def with_fixed_unknowns(n):
    a = normal(n, n)
    a[::7] = np.eye(n)[::7] / 4
    return a


SYSTEMS = {
    "random": lambda n: normal(n, n),
    "dominant": lambda n: normal(n, n) + n * np.eye(n),
    "covariance": gallery.covariance,
    "definite and dominant": lambda n: gallery.covariance(n) + n * np.eye(n),
    "noisy kernel": lambda n: gallery.make("kernel", n) + np.eye(n) / 100,
    "one small value": lambda n: gallery.with_singular_values(np.r_[np.ones(n - 1), 1e-9]),
    "fixed unknowns": with_fixed_unknowns,
    "beyond single's range": lambda n: normal(n, n) * 1e60,
    **{f"condition 1e{k}": lambda n, k=k: with_condition(10.0**k, n) for k in (3, 5, 7, 12)},
}


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_solve_is_as_accurate_as_a_plain_one(name):
    n = 1203
    real, phases = SYSTEMS[name](n), np.exp(1j * normal(n))
    for a in real, np.asfortranarray(real), real * np.outer(phases, phases.conj()):
        b = normal(n) * (np.arange(n) % 7 > 0)
        is_definite = name in ("covariance", "definite and dominant", "noisy kernel")
        plain = linalg.cho_solve(linalg.cho_factor(a), b) if is_definite else linalg.lu_solve(linalg.lu_factor(a), b)
        assert backward_error(a, linalg.solve(a, b), b) <= 2 * backward_error(a, plain, b)


@pytest.mark.parametrize("name", gallery.ALL)
def test_the_gallery_is_solved_or_doubted_as_at_small_sizes(name):
    is_solved = Problem(gallery.make(name, 710)).check_solve()
    assert not (is_solved and name in ("geometric values", "half rank", "projector", "ones", "Hilbert", "kernel"))


def test_a_singular_matrix_is_doubted_even_if_the_system_is_consistent():
    a = normal(900, 900)
    a[-1] = a[0] + a[1]
    assert not Problem(a).check_solve()


def test_tiny_unknowns_keep_their_digits():
    n = 700
    a = np.eye(n) - 0.4 * np.eye(n, k=1) - 0.4 * np.eye(n, k=-1)
    a[0, -1] = a[-1, 1] = -1e-250
    assert linalg.solve(a, np.eye(n)[0]) == pytest.approx(scipy.linalg.solve(a, np.eye(n)[0]), rel=1e-11, abs=0)


@pytest.mark.parametrize("name", [*gallery.SYMMETRIC, *gallery.ENDS_OF_RANGE])
def test_a_few_eigenvectors_of_a_hard_matrix(name, dtype):
    for n in 130, 730 if np.finfo(dtype).bits == 32 else 530:
        problem = Problem(gallery.make(name, n, dtype))
        problem.check_eigh(subset_by_index=(n // 3 - 3, n // 3 + 1))
    problem.check_eigh(subset_by_index=(n - n // 25, n - 1))


def test_a_few_eigenvalues_between_bounds():
    a = gallery.with_eigenvalues(np.arange(600.0))
    values, vectors = linalg.eigh(a, subset_by_value=(9.5, 14.5))
    assert values == pytest.approx(np.arange(10, 15))
    assert a @ vectors == pytest.approx(vectors * values, abs=1e-11)
    assert list(linalg.eigvalsh(np.diag(np.arange(99.0) + 1), subset_by_value=(3, 5))) == [4, 5]


@pytest.mark.parametrize("name", ["huge", "clustered eigenvalues", "Wilkinson", "blur"])
def test_merges_that_interpolate(name):
    for dtype in np.float32, np.float64:
        problem = Problem(gallery.make(name, 900, dtype))
        problem.check_eigh()
        problem.check_svd()


@pytest.mark.large
@pytest.mark.parametrize("name", ["tiny", "clustered eigenvalues", "kernel"])
def test_vectors_through_two_stages(name):
    Problem(gallery.make(name, 2301, complex)).check_eigh()
    Problem(gallery.make(name, 2400)[:, :2301]).check_svd()


def test_singular_vectors_through_two_stages():
    a = normal(1650, 1625) + 1j * normal(1650, 1625, seed=1)
    u, values, vh = linalg.svd(a, full_matrices=False)
    x = normal(1625, 3)
    assert u @ (values[:, None] * (vh @ x)) == pytest.approx(a @ x, abs=1e-11)
    for q in u, vh:
        assert q.conj().T @ (q @ x) == pytest.approx(x, abs=1e-12)


@pytest.mark.parametrize("name", [name for name in gallery.ALL if name != "Kahan"])
def test_pivoting_leaves_the_diagonal_decreasing(name):
    problem = Problem(gallery.make(name, 300))
    r = linalg.qr(problem.given, "r", pivoting=True)[0] / problem.unit
    longest = np.sqrt(np.cumsum(r[::-1] ** 2, 0)[::-1].max(1))
    assert np.all(longest <= np.abs(np.diag(r)) * (1 + 1e-6) + 1e-150)


def test_the_bits_do_not_depend_on_the_threads():
    a, before, results = normal(1000, 1000), tw.get_num_threads(), []
    s, t, stack = a[:150, :150], a[150:300, :150], a[:, :490].reshape(-1, 7, 7)
    try:
        for threads in 1, 2, 3:
            tw.set_num_threads(threads)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", linalg.LinAlgWarning)
                found = [linalg.solve(x, a[0]) for x in (a, a.T, gallery.covariance(1000))]
            found += [*linalg.eigh(a, subset_by_index=(0, 9)), linalg.eigvalsh(a), *linalg.eigh(a), linalg.svdvals(a)]
            found += [*linalg.qr(a[:500], pivoting=True), *linalg.ordqz(s, t), *linalg.eig(s, t), *linalg.eig(stack)]
            found += [linalg.expm(s), linalg.logm(s), linalg.solve_sylvester(s, t, s), *linalg.ldl(a), linalg.inv(a)]
            results.append(found)
    finally:
        tw.set_num_threads(before)
    for first, *others in zip(*results, strict=True):
        assert all(np.array_equal(first, other) for other in others)
