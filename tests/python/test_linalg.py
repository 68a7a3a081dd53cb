import numpy as np
import pytest
import scipy.linalg
from tilework import linalg


def assert_matches(found, expected):
    """The matrices here have a condition under 10, so two right answers differ by little more than rounding."""
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    scale = np.abs(expected).max(initial=0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=100 * np.finfo(found.dtype).eps * scale)


@pytest.fixture
def general(random, dtype):
    """Makes well-conditioned matrices that need pivoting."""

    def make(*counts, n):
        noise = random(*counts, n, n, dtype=dtype) / (6 * max(n, 1) ** 0.5)
        return noise + np.roll(np.eye(n, dtype=dtype), 1, axis=0)

    return make


def positive_definite(a):
    return a @ a.conj().swapaxes(-1, -2)


def test_the_numpy_functions_agree_with_numpy(general, random, dtype, laid_out):
    for counts, n in ((), 1), ((), 3), ((), 40), ((2, 3), 4), ((), 0), ((0,), 3):
        a = general(*counts, n=n)
        for shape in (n,), (n, 2), (n, 0), (*counts, n, 1), (5, 1, 1, n, 2):
            b = random(*shape, dtype=dtype)
            x = linalg.solve(laid_out(a), laid_out(b))
            assert_matches(x, np.linalg.solve(a, b[:, None])[..., 0] if b.ndim == 1 else np.linalg.solve(a, b))
            assert x.flags.c_contiguous
        assert_matches(linalg.inv(laid_out(a)), np.linalg.inv(a))
        assert_matches(linalg.det(laid_out(a)), np.linalg.det(a))
        for found, expected in zip(linalg.slogdet(laid_out(3 * a)), np.linalg.slogdet(3 * a), strict=True):
            assert_matches(found, expected)
        h = positive_definite(a)
        lower = np.linalg.cholesky(h)
        assert_matches(linalg.cholesky(laid_out(np.tril(h))), lower)
        assert_matches(linalg.cholesky(laid_out(np.triu(h)), upper=True), lower.conj().swapaxes(-1, -2))


def test_factors_are_interchangeable_with_scipys(general, random, dtype, laid_out):
    a, b = general(n=30), random(30, 2, dtype=dtype)
    ours, theirs = linalg.lu_factor(laid_out(a)), scipy.linalg.lu_factor(a)
    assert_matches(ours[0], theirs[0])
    np.testing.assert_array_equal(ours[1], theirs[1], strict=True)
    for trans in 0, 1, 2:
        assert_matches(linalg.lu_solve(theirs, laid_out(b), trans), scipy.linalg.lu_solve(ours, b, trans))
    for part in a[:20], a[:, :20]:
        assert_matches(linalg.lu_factor(part)[0], scipy.linalg.lu_factor(part)[0])

    h = positive_definite(a)
    for lower in False, True:
        ours, theirs = linalg.cho_factor(laid_out(h), lower), scipy.linalg.cho_factor(h, lower)
        assert_matches(linalg.cho_solve(theirs, laid_out(b[:, 0])), scipy.linalg.cho_solve(ours, b[:, 0]))
        for trans in "NTC":
            for unit in False, True:
                expected = scipy.linalg.solve_triangular(h, b, trans, lower, unit)
                assert_matches(linalg.solve_triangular(laid_out(h), laid_out(b), trans, lower, unit), expected)


def test_overwrites_only_when_asked(general, random, dtype):
    a, b = general(n=5), random(5, dtype=dtype)
    kept_a, kept_b = a.copy(), b.copy()
    x = linalg.lu_solve(linalg.lu_factor(a), b)
    assert_matches(linalg.solve(a, b), x)
    np.testing.assert_array_equal(a, kept_a)
    np.testing.assert_array_equal(b, kept_b)
    factors = linalg.lu_factor(a, overwrite_a=True)
    assert factors[0] is a
    assert linalg.lu_solve(factors, b, overwrite_b=True) is b
    assert_matches(b, x)


def test_takes_lists_integers_and_mixed_types():
    assert_matches(linalg.solve([[2, 0], [0, 4]], [2, 2]), np.array([1, 0.5]))
    assert_matches(linalg.solve(np.eye(2, dtype="f4"), [1j, 2]), np.array([1j, 2]))


def test_numerical_failure_names_the_matrix_and_the_pivot():
    singular = np.ones((2, 2))
    with pytest.raises(np.linalg.LinAlgError, match="matrix 2 of 2.*singular.*2"):
        linalg.solve(np.stack([np.eye(2), singular]), [1, 1])
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        linalg.inv(singular)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        linalg.solve_triangular([[1, 1], [0, 0]], [1, 1])
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        linalg.cholesky(singular)
    with pytest.warns(linalg.LinAlgWarning, match="pivot 2 is zero"):
        linalg.lu_factor(singular)
    assert (linalg.det(singular), linalg.slogdet(singular)) == (0, (0, -np.inf))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: linalg.solve(np.ones((2, 3)), [1, 1]), np.linalg.LinAlgError, r"\(2, 3\)"),
        (lambda: linalg.solve(np.eye(2), [1, 1, 1]), ValueError, "rows must be equal"),
        (lambda: linalg.inv(np.eye(2, dtype="f2")), TypeError, "float16"),
        (lambda: linalg.lu_factor([[np.nan]]), ValueError, "NaN"),
        (lambda: linalg.lu_solve((np.eye(2), [0, 7]), [1, 1]), ValueError, "pivot"),
        (lambda: linalg.lu_solve((np.eye(2), [0]), [1, 1]), ValueError, "pivot"),
        (lambda: linalg.lu_solve((np.eye(2), [0, 1]), [1, 1], trans=3), ValueError, "trans"),
    ],
)
def test_bad_arguments_raise_what_numpy_would(call, error, message):
    with pytest.raises(error, match=message):
        call()
