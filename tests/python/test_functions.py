"""Functions of a matrix, against mpmath and SciPy, and matrix equations, against what they say."""

import warnings

import gallery
import mpmath
import numpy as np
import pytest
import scipy.linalg
from gallery import normal
from test_gallery import Problem, adjoint, size, wide
from tilework import linalg

SIZES = [
    *[(n, dtype) for n in (7, 40) for dtype in "fdFD"],
    (260, "d"),
    pytest.param(400, "D", marks=pytest.mark.large),
]
MODERATE = [name for name in gallery.ALL if name not in ("penalty", *gallery.ENDS_OF_RANGE)]


def error(found, expected):
    return size(wide(found) - expected) / size(expected)


def exactly(function, a):
    with mpmath.workdps(50):
        return np.array(function(mpmath.matrix(wide(a).tolist())).tolist(), complex)


def of_norm(norm, name, n, dtype=float):
    a = gallery.make(name, n, np.promote_types(dtype, float))
    return (a * (norm / np.linalg.norm(a, 2))).astype(dtype)


@pytest.mark.parametrize("name", MODERATE)
def test_the_exponential_has_its_digits(name, dtype):
    for norm in 1e-9, 0.004, 0.9, 30:
        a = of_norm(norm, name, 5, dtype)
        assert error(linalg.expm(a), exactly(mpmath.expm, a)) < 12 * (1 + norm) * np.finfo(dtype).eps
    a = of_norm(9, name, 260 if dtype == np.float64 else 40, dtype)
    total = term = normal(len(a), 2).astype(np.clongdouble)
    extended = a.astype(np.clongdouble)
    for k in range(1, 60):  # Taylor's series, with eleven more bits.
        term = extended @ term / k
        total = total + term
    assert error(linalg.expm(a) @ normal(len(a), 2), total) < 10 * len(a) * np.finfo(dtype).eps


@pytest.mark.parametrize(
    "a",
    [
        [[1, 1e12], [0, -1]],
        [[-1e9, 0], [1e9, -1e-3]],
        [[-49, 24], [-64, 31]],
        [[0, 1e8], [-1e-8, 0]],
        [[-700]],
        [[2, 1e100], [1e-100, 3]],
    ],
)
def test_a_large_norm_does_not_spoil_the_exponential(a):
    assert linalg.expm(a) == pytest.approx(exactly(mpmath.expm, np.array(a)).real, rel=3e-13, abs=0)


def test_the_exponential_at_the_ends_of_the_range():
    assert not linalg.expm(-1e300 * gallery.covariance(5)).any()
    assert np.array_equal(linalg.expm(np.zeros((2, 3, 3))), [np.eye(3)] * 2)
    with pytest.warns(linalg.LinAlgWarning, match="overflows"):
        linalg.expm(1000 * gallery.covariance(5))


@pytest.mark.parametrize(("n", "dtype"), SIZES)
@pytest.mark.parametrize("name", [name for name in gallery.ALL if name != "nearly nilpotent"])
def test_the_square_root_squares_to_the_matrix(name, n, dtype):
    problem = Problem(gallery.make(name, n, dtype))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", linalg.LinAlgWarning)
        x = wide(linalg.sqrtm(problem.given)) / np.sqrt(problem.unit)
    problem.assert_small(size(x @ x - problem.a), np.linalg.norm(x, 2) ** 2)
    assert np.trace(x).real >= 0


@pytest.mark.parametrize(("n", "dtype"), SIZES)
@pytest.mark.parametrize("name", MODERATE)
def test_the_logarithm_undoes_the_exponential(name, n, dtype):
    a = of_norm(2.5, name, n, dtype)
    logarithm = linalg.logm(scipy.linalg.expm(wide(a)).astype(dtype))
    assert logarithm.dtype == dtype
    assert error(logarithm, a) < 300 * np.sqrt(n) * np.finfo(dtype).eps


def test_negative_eigenvalues_make_a_real_matrix_complex():
    for a in normal(30, 30), gallery.saddle_point(30), np.diag([-4.0, 1]), np.array([[-1.0, 1], [0, -1]]):
        assert error(linalg.sqrtm(a), scipy.linalg.sqrtm(a)) < 1e-12
        assert error(linalg.logm(a), scipy.linalg.logm(a)) < 1e-12
    assert linalg.sqrtm(gallery.make("projector", 50)).dtype == float


def test_small_elements_of_a_triangle_keep_their_digits():
    a = np.array([[1 + 1e-12, 3e-13, 0], [0, 1 - 2e-12, 1e4], [0, 0, 1e-20]])
    with mpmath.workdps(50):
        assert linalg.logm(a) == pytest.approx(exactly(mpmath.logm, a).real, rel=1e-13, abs=1e-40)


def test_a_matrix_without_a_root_or_logarithm_is_named():
    with pytest.raises(linalg.LinAlgError, match="no principal square root"):
        linalg.sqrtm(np.eye(4, k=1))
    with pytest.raises(linalg.LinAlgError, match="no logarithm"):
        linalg.logm(np.diag([1.0, 0]))
    with pytest.warns(linalg.LinAlgWarning, match="singular"):
        linalg.logm(gallery.make("half rank", 30))
    projector = np.array([[0.0, 3, 6], [0, 1, 2], [0, 0, 0]])
    assert linalg.sqrtm(projector) == pytest.approx(projector)


def assert_solved(dtype, *terms):
    """Each term is a product of matrices, and they add up to zero."""
    factors = [[wide(x) for x in term] for term in terms]
    residual = sum(np.linalg.multi_dot([*term, np.eye(term[-1].shape[1])]) for term in factors)
    beside = sum(np.prod([np.linalg.norm(x, 2) for x in term]) for term in factors)
    assert size(residual) <= 30 * np.sqrt(len(residual)) * np.finfo(dtype).eps * beside


@pytest.mark.parametrize(("n", "dtype"), SIZES)
@pytest.mark.parametrize("name", MODERATE)
def test_linear_equations_are_solved(name, n, dtype):
    a, q = of_norm(0.99, name, n, dtype), gallery.make("saddle point", n, dtype)
    stable, b = a - np.eye(n, dtype=dtype), (normal(n // 2, n // 2) / n - 2 * np.eye(n // 2)).astype(dtype)
    x = linalg.solve_sylvester(a, b, q[:, : n // 2])
    assert_solved(dtype, (a, x), (x, b), (-q[:, : n // 2],))
    x = linalg.solve_continuous_lyapunov(stable, q)
    assert_solved(dtype, (stable, x), (x, adjoint(stable)), (-q,))
    x = linalg.solve_discrete_lyapunov(a, a)
    assert_solved(dtype, (a, x, adjoint(a)), (-x,), (a,))


def test_badly_scaled_states_cost_no_digits():
    a, q, scales = normal(50, 50) - 9 * np.eye(50), gallery.covariance(50), gallery.scales(50, "shuffled", 1e-20)
    both = np.outer(scales, scales)
    found = linalg.solve_continuous_lyapunov(a * np.outer(scales, 1 / scales), q * both)
    assert np.array_equal(found, found.T)
    assert error(found / both, scipy.linalg.solve_continuous_lyapunov(a, q)) < 1e-12
    assert linalg.solve_continuous_lyapunov(np.diag([1e-20, 1]), np.eye(2)) == pytest.approx(np.diag([5e19, 0.5]))
    b, r = normal(50, 5), np.eye(5)
    found = linalg.solve_continuous_are(a * np.outer(1 / scales, scales), b / scales[:, None], q * both, r)
    assert error(found / both, scipy.linalg.solve_continuous_are(a, b, q, r)) < 1e-10


def test_an_equation_without_a_unique_solution_is_named():
    a, turn = normal(40, 40), gallery.orthogonal(40, 1)
    defective = turn @ (np.diag(np.r_[1, 1, 1, 4:41]) + np.eye(40, k=1)) @ turn.T
    for solve, arguments in [
        (linalg.solve_sylvester, (a, -a.T, np.zeros((40, 40)))),
        (linalg.solve_sylvester, (defective, [[-1.0]], np.ones((40, 1)))),
        (linalg.solve_continuous_lyapunov, (a - a.T, a)),
        (linalg.solve_discrete_lyapunov, (turn, a)),
    ]:
        with pytest.raises(linalg.LinAlgError, match="no unique solution"):
            solve(*arguments)


@pytest.mark.parametrize("name", ["solve_continuous_are", "solve_discrete_are"])
@pytest.mark.parametrize("n", [1, 6, 70])
def test_riccati_equations_are_solved_as_by_scipy(name, n, dtype):
    m, unit = n // 2 + 1, 1j if np.dtype(dtype).kind == "c" else 1
    a, b = normal(n, n) / np.sqrt(n) + unit * np.eye(n, k=1) / 2, normal(n, m, seed=1) * unit
    q, r = gallery.covariance(n), gallery.covariance(m)
    e, s = np.eye(n) + unit * normal(n, n, seed=2) / (4 * n), normal(n, m, seed=3) / (90 * n)
    for given in (a, b, q, r), (a, b, q, r, e, s):
        arguments = [x.astype(dtype) for x in given]
        x = getattr(linalg, name)(*arguments)
        assert x.dtype == dtype
        assert np.array_equal(x, adjoint(x))
        expected = getattr(scipy.linalg, name)(*map(wide, arguments), balanced=False)  # Its scaling overlooks E.
        assert error(x, expected) < max(1e-11, 4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("name", MODERATE)
def test_a_hard_plant_is_stabilized(name):
    a, b, eye = of_norm(1.2, name, 110), normal(110, 120, seed=7), np.eye(110)
    x = linalg.solve_continuous_are(a, b, eye, np.eye(120))
    assert_solved(float, (a.T, x), (x, a), (-x, b @ b.T, x), (eye,))
    assert np.linalg.eigvals(a - b @ b.T @ x).real.max() < 0


@pytest.mark.parametrize("factor", [1e-100, 1e-20, 1e20])
@pytest.mark.parametrize("solve", [linalg.solve_continuous_are, linalg.solve_discrete_are])
def test_the_solution_scales_with_the_weights(solve, factor):
    a, b = [[1, 0.1], [0, 1]], [[0.005], [0.1]]
    assert error(solve(a, b, factor * np.eye(2), factor) / factor, solve(a, b, np.eye(2), 1.0)) < 1e-13


@pytest.mark.parametrize("size", [1e4, 1e8, 1e12])
def test_hard_discrete_equations_with_known_solutions(size):
    found = linalg.solve_discrete_are([[0, size], [0, 0]], [[0], [1]], np.eye(2), 1)
    assert np.diag(found) == pytest.approx([1, 1 + size**2], rel=1e-13)
    v, weight = np.eye(3) - 2 / 3, np.eye(3) / size
    found = linalg.solve_discrete_are(v @ np.diag([0, 1, 3]) @ v, np.eye(3), weight, weight)
    assert error(found * size, v @ np.diag([1, (1 + 5**0.5) / 2, (9 + 85**0.5) / 2]) @ v) < 1e-14

    pole, gain = mpmath.mpf(1 - 1 / size), mpmath.mpf(1 / size)
    with mpmath.workdps(50):
        middle = (1 - pole**2) / 4 - gain**2
        expected = float((mpmath.sqrt(middle**2 + gain**2) - middle) / (2 * gain**2))
    a = np.diag([float(pole), 0, 0, 0]) + np.eye(4, k=-1)
    found = linalg.solve_discrete_are(a, np.eye(4, 1) * float(gain), np.diag([0, 0, 0, 1]), 0.25)
    assert found[0, 0] == pytest.approx(expected, rel=2e-15 * size)


def test_a_stable_plant_without_a_cost_needs_no_control():
    for solve in linalg.solve_continuous_are, linalg.solve_discrete_are:
        assert not solve(normal(5, 5) / 20 - np.eye(5) / 2, normal(5, 1), np.zeros((5, 5)), 1).any()
    assert linalg.solve_continuous_are(3, 1, 0, 1) == pytest.approx(6)


def test_a_plant_that_cannot_be_stabilized_is_named():
    for solve, a, b, q in [
        (linalg.solve_continuous_are, np.eye(2), [[1.0], [0]], np.eye(2)),
        (linalg.solve_discrete_are, 2 * np.eye(2), [[1.0], [1]], np.eye(2)),
        (linalg.solve_continuous_are, [[0.0]], [[1.0]], [[-1.0]]),
    ]:
        with pytest.raises(linalg.LinAlgError, match="no stabilizing solution"):
            solve(a, b, q, [[1.0]])
    with pytest.raises(ValueError, match="q must be Hermitian"):
        linalg.solve_discrete_are(np.eye(2), np.eye(2), [[1, 1], [0, 1]], np.eye(2))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("expm", 1),
        ("sqrtm", 1),
        ("logm", 1),
        ("solve_sylvester", 3),
        ("solve_discrete_lyapunov", 2),
        ("solve_discrete_are", 4),
    ],
)
def test_what_is_not_finite_is_named_and_stacks_broadcast(name, count):
    function, good = getattr(linalg, name), gallery.covariance(4) / 4
    for k in range(count):
        with pytest.raises(linalg.LinAlgError, match="NaN or an infinity"):
            function(*(np.full((4, 4), np.nan) if i == k else good for i in range(count)))
    stack = function(np.stack([good, good / 2]), *[good] * (count - 1))
    assert np.array_equal(stack[1], function(good / 2, *[good] * (count - 1)))
    assert function(*[np.empty((0, 0))] * count).shape == (0, 0)
