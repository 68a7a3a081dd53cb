"""Every job on the hard matrices, against SciPy and the equations that define each result."""

import warnings

import gallery
import numpy as np
import pytest
import scipy.linalg
import tilework as tw
from tilework import linalg

SIDES = [7, 40, 260, pytest.param(700, marks=pytest.mark.large)]


def wide(a):
    return a.astype(np.promote_types(a.dtype, np.float64))


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def size(a):
    return np.abs(a).max((-2, -1))


class Problem:
    """A matrix or a stack, and in double precision its quotient by a power of two that no check can overflow."""

    def __init__(self, a):
        self.given = a
        self.unit = np.ldexp(1.0, np.frexp(size(a))[1])
        self.a = wide(a) / self.unit[..., None, None]
        self.limit = 30 * np.sqrt(max(a.shape[-2:])) * float(np.finfo(a.dtype).eps)
        self.norm = np.linalg.norm(self.a, 2, (-2, -1))

    def scaled(self, values):
        return wide(values) / self.unit[..., None]

    def assert_small(self, error, beside=None):
        ratio = error / np.maximum(self.limit * (self.norm if beside is None else beside), 1e-300)
        assert np.all(ratio <= 1), (np.max(ratio), self.given[np.argmax(ratio)] if np.ndim(ratio) else None)

    def assert_orthonormal(self, q):
        self.assert_small(size(adjoint(wide(q)) @ wide(q) - np.eye(q.shape[-1])), 1)

    def check_svd(self):
        expected = np.linalg.svd(self.a, compute_uv=False)
        u, values, vh = linalg.svd(self.given, full_matrices=False)
        for found in values, linalg.svdvals(self.given):
            self.assert_small(np.abs(self.scaled(found) - expected).max(-1))
        self.assert_orthonormal(u)
        self.assert_orthonormal(adjoint(vh))
        self.assert_small(size(wide(u) * self.scaled(values)[..., None, :] @ wide(vh) - self.a))

    def check_eigh(self, **options):
        first, last = options.get("subset_by_index", (0, self.a.shape[-1]))
        expected = np.linalg.eigvalsh(self.a)[..., first : last + 1]
        values, vectors = linalg.eigh(self.given, **options)
        for found in values, linalg.eigvalsh(self.given, **options):
            self.assert_small(np.abs(self.scaled(found) - expected).max(-1))
        self.assert_orthonormal(vectors)
        self.assert_small(size(self.a @ wide(vectors) - wide(vectors) * self.scaled(values)[..., None, :]))

    def check_eig(self):
        t, z = linalg.schur(self.given)
        self.assert_orthonormal(z)
        assert not np.tril(t, -1 if t.dtype.kind == "c" else -2).any()
        self.assert_small(size(wide(z) @ (wide(t) / self.unit[..., None, None]) @ adjoint(wide(z)) - self.a))
        values, vectors = linalg.eig(self.given)
        self.assert_small(np.abs(np.linalg.norm(wide(vectors), axis=-2) - 1).max(-1), 1)
        self.assert_small(size(self.a @ wide(vectors) - wide(vectors) * self.scaled(values)[..., None, :]))
        self.assert_small(
            np.abs(self.scaled(linalg.eigvals(self.given)).sum(-1) - np.einsum("...ii", self.a)) / t.shape[-1]
        )

    def check_solve(self):
        """The answer is backward stable, and is refused or doubted only if the matrix is nearly singular."""
        n = len(self.a)
        b = (self.a @ gallery.normal(n, 2) * (self.unit / n)).astype(self.given.dtype)
        is_clear = scipy.linalg.svdvals(self.a)[-1] > self.limit * self.norm
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", scipy.linalg.LinAlgWarning)
                x = wide(linalg.solve(self.given, b))
        except (linalg.LinAlgError, linalg.LinAlgWarning):
            assert not is_clear
            return False
        self.assert_small(size(self.a @ x - wide(b) / self.unit), self.norm * np.linalg.norm(x))
        return True

    def check_lstsq(self):
        b = (self.a @ gallery.normal(self.a.shape[1], 2) * (self.unit / len(self.a))).astype(self.given.dtype)
        x = wide(linalg.lstsq(self.given, b)[0])
        self.assert_small(size(self.a @ x - wide(b) / self.unit), self.norm * max(np.linalg.norm(x), 1))

    def check_qr(self):
        q, r, order = linalg.qr(self.given, pivoting=True)
        self.assert_orthonormal(q)
        self.assert_small(size(wide(q) @ (wide(r) / self.unit) - self.a[:, order]))


@pytest.fixture(params=SIDES)
def side(request):
    return request.param


@pytest.mark.parametrize("name", gallery.ALL)
def test_every_job_is_backward_stable(name, side, dtype):
    a = gallery.make(name, side, dtype)
    square = Problem(a)
    square.check_solve()
    square.check_eig()
    for problem in square, Problem(a[:, : side // 2]), Problem(a[: 2 * side // 3]):
        problem.check_svd()
        problem.check_lstsq()
        problem.check_qr()
    if name not in gallery.GENERAL:
        square.check_eigh()
        square.check_eigh(lower=False, subset_by_index=(1, side // 3))


def test_stacks_of_hard_matrices(dtype):
    stack = Problem(np.stack([gallery.make(name, 24, dtype) for name in gallery.ALL]))
    stack.check_svd()
    stack.check_eig()
    Problem(np.stack([gallery.make(name, 24, dtype) for name in gallery.SYMMETRIC])).check_eigh()


@pytest.mark.parametrize("name", [name for name in gallery.ALL if name.split()[0] in ("rows", "columns", "covariance")])
def test_a_matrix_that_is_only_badly_scaled_is_solved_without_doubt(name):
    assert Problem(gallery.make(name, 200)).check_solve()


@pytest.mark.parametrize("name", ["geometric values", "half rank", "projector", "ones", "Hilbert", "kernel"])
def test_a_singular_matrix_is_doubted_or_refused(name, side, dtype):
    assert not Problem(gallery.make(name, max(side, 40), dtype)).check_solve()


@pytest.mark.parametrize("count", [1500, pytest.param(150_000, marks=pytest.mark.large)])
@pytest.mark.parametrize("n", range(2, 8))
def test_tiny_matrices_of_powers_of_ten(n, count, dtype):
    stack = gallery.tiny_matrices(count, n, 0, dtype)
    Problem(stack).check_svd()
    Problem(stack).check_eig()
    Problem(stack + adjoint(stack)).check_eigh()
    for a in stack[: count // 10]:
        Problem(a).check_solve()
        Problem(a).check_lstsq()


@pytest.mark.parametrize("name", ["covariance up", "columns shuffled", "growth", "blur", "band", "nearly nilpotent"])
def test_the_bits_do_not_depend_on_the_threads(name):
    a, before, results = gallery.make(name, 330), tw.get_num_threads(), []
    try:
        for threads in 1, 3:
            tw.set_num_threads(threads)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", linalg.LinAlgWarning)
                results.append([linalg.solve(a, a[0]), *linalg.svd(a), *linalg.eigh(a), *linalg.eig(a)])
    finally:
        tw.set_num_threads(before)
    assert all(np.array_equal(*pair) for pair in zip(*results, strict=True))
