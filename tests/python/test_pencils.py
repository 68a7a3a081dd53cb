"""Generalized eigenvalues and Schur forms, and sorted Schur forms."""

import gallery
import numpy as np
import pytest
import scipy.linalg
from gallery import normal
from test_gallery import Problem, adjoint, size, wide
from tilework import linalg


def check_form(a, b, s, t, q, z):
    for problem, form in (Problem(a), s), (Problem(b), t):
        problem.assert_small(size(wide(q) @ (wide(form) / problem.unit) @ adjoint(wide(z)) - problem.a))
    problem.assert_orthonormal(q)
    problem.assert_orthonormal(z)
    is_pair = np.diag(s, -1) != 0
    assert not np.tril(t, -1).any()
    assert not np.tril(s, -1 if s.dtype.kind == "c" else -2).any()
    assert not (is_pair[1:] & is_pair[:-1]).any()
    assert not np.diag(t, 1)[is_pair].any()
    assert np.array_equal(np.diag(t), np.abs(np.diag(t)))


def check_vectors(a, b):
    (alpha, beta), left, right = linalg.eig(a, b, left=True, homogeneous_eigvals=True)
    first, second = Problem(a), Problem(b)
    alpha, beta = first.scaled(alpha), second.scaled(beta)
    beside = np.abs(beta) * first.norm + np.abs(alpha) * second.norm
    assert np.all(beside > 0) or not (a.any() and b.any())
    for x, turn in (wide(right), lambda y: y), (wide(left).conj(), np.transpose):
        first.assert_small(np.abs(turn(first.a) @ x * beta - turn(second.a) @ x * alpha).max(0), beside)
        first.assert_small(np.abs(np.linalg.norm(x, axis=0) - 1), 1)


def check_pencil(a, b):
    check_form(a, b, *linalg.qz(a, b))
    check_vectors(a, b)


def partner(n, dtype):
    return (normal(n, n, seed=5) + (1j * normal(n, n, seed=6) if np.dtype(dtype).kind == "c" else 0)).astype(dtype)


def distance(found, expected):
    return np.abs(np.subtract.outer(found, expected)).min(0).max()


@pytest.mark.parametrize("n", [7, 60])
@pytest.mark.parametrize("name", gallery.ALL)
def test_a_hard_matrix_on_either_side_is_backward_stable(name, n, dtype):
    a = gallery.make(name, n, dtype)
    for other in partner(n, dtype), np.eye(n, dtype=dtype):
        check_pencil(a, other)
        check_pencil(other, a)


@pytest.mark.parametrize("n", [260, pytest.param(700, marks=pytest.mark.large)])
@pytest.mark.parametrize("name", gallery.ALL)
def test_the_same_at_several_hundred_rows(name, n):
    a = gallery.make(name, n)
    check_form(a, np.eye(n), *linalg.qz(a, np.eye(n)))
    check_vectors(partner(n, float), a)


@pytest.mark.parametrize("n", range(1, 7))
def test_tiny_pencils_of_powers_of_ten(n, dtype):
    pairs = zip(gallery.tiny_matrices(150, n, 0, dtype), gallery.tiny_matrices(150, n, 1, dtype), strict=True)
    for a, b in pairs:
        if np.linalg.cond(wide(a) / max(size(a), 1e-30) + wide(b) / max(size(b), 1e-30) / np.pi) < 1e5:
            check_pencil(a, b)


def test_the_values_are_scipys_with_or_without_vectors(dtype):
    a, b = normal(130, 130).astype(dtype), partner(130, dtype)
    values = linalg.eigvals(a, b)
    assert np.array_equal(values, linalg.eig(a, b)[0])
    expected = scipy.linalg.eigvals(wide(a), wide(b))
    assert np.all(
        np.abs(np.subtract.outer(values, expected)).min(0) < 1e4 * np.finfo(dtype).eps * (1 + np.abs(expected) ** 2)
    )
    assert np.dtype(dtype).kind == "c" or np.array_equal(np.sort(values), np.sort(values.conj()))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_singular_mass_matrix_has_exactly_infinite_values(depth):
    finite, chains = np.arange(1.0, 91), np.kron(np.eye(10), np.eye(depth, k=1))
    q, z = (gallery.orthogonal(90 + len(chains), seed) for seed in (1, 2))
    a = q @ np.diag(np.r_[finite, 50 * np.ones(len(chains))]) @ z
    values = linalg.eigvals(a, q @ scipy.linalg.block_diag(np.eye(90), chains) @ z)
    assert np.isinf(values).sum() == len(chains)
    assert np.sort(values[np.isfinite(values)].real) == pytest.approx(finite, rel=1e-11)


def test_a_badly_scaled_pencil_keeps_its_values():
    a, b = normal(80, 80), partner(80, float)
    scales = np.outer(gallery.scales(80, "shuffled", 1e-40), gallery.scales(80, "up", 1e-40))
    assert distance(linalg.eigvals(a * scales, b * scales), scipy.linalg.eigvals(a, b)) < 1e-9


@pytest.mark.parametrize("function", [linalg.eig, linalg.qz, linalg.ordqz])
def test_a_pencil_without_eigenvalues_is_named(function):
    shared = normal(59, 60)
    for a, b in (normal(60, 59, seed=1) @ shared, normal(60, 59, seed=2) @ shared), (np.zeros((3, 3)),) * 2:
        with pytest.raises(linalg.LinAlgError, match="pencil is singular"):
            function(a, b)
    with pytest.raises(linalg.LinAlgError, match="NaN"):
        function(np.eye(3), np.full((3, 3), np.inf))


REGIONS = {
    "lhp": lambda x: x.real < 0,
    "rhp": lambda x: (x.real > 0) & np.isfinite(x),
    "iuc": lambda x: np.abs(x) < 1,
    "ouc": lambda x: np.abs(x) > 1,
}


@pytest.mark.parametrize("n", [9, 170])
@pytest.mark.parametrize("region", REGIONS)
def test_sorting_brings_a_region_first(region, n, dtype):
    a, b = (normal(n, n) / np.sqrt(n / 2)).astype(dtype), partner(n, dtype) / n**0.5
    b[:, :3] = 0
    s, t, alpha, beta, q, z = linalg.ordqz(a, b, region)
    check_form(a, b, s, t, q, z)
    assert np.count_nonzero(beta == 0) == 3
    is_inside = REGIONS[region](np.where(beta == 0, np.inf, alpha / np.where(beta == 0, 1, beta)))
    count = is_inside.sum()
    assert 0 < count < n
    assert is_inside[:count].all()
    assert not s[count:, :count].any()

    t, z, count = linalg.schur(a, sort=region)
    problem = Problem(a)
    problem.assert_small(size(wide(z) @ wide(t) @ adjoint(wide(z)) - a))
    assert count == scipy.linalg.schur(a, sort=region)[2]
    assert REGIONS[region](np.linalg.eigvals(t[:count, :count])).all()


def test_strongly_coupled_pairs_are_exchanged():
    for seed in range(300):
        a = np.array([[0.2, 3.1, 0, 0], [-1, 3.4, 0, 0], [0, 0, -3.6, -1.2], [0, 0, 3.1, 0]])
        a[:2, 2:] = 1e3 * np.outer(*normal(2, 2, seed=seed)) + 10 * normal(2, 2, seed=seed + 1)
        b = np.eye(4) + 1e-6 * np.triu(normal(4, 4, seed=seed))
        s, t, alpha, _, q, z = linalg.ordqz(a, b)
        check_form(a, b, s, t, q, z)
        assert alpha[0].real < 0


def test_a_function_may_sort():
    a, b = normal(30, 30), partner(30, float)
    for output, sort in ("real", lambda x: x > 1), ("real", lambda x, y: abs(y) > 2), ("complex", lambda x: x.imag > 1):
        assert linalg.schur(a, output, sort=sort)[2] == scipy.linalg.schur(a, output, sort=sort)[2]
    _, _, alpha, _, _, _ = linalg.ordqz(a, b, lambda alpha, beta: alpha.imag == 0)
    assert list(alpha.imag != 0) == sorted(alpha.imag != 0)
