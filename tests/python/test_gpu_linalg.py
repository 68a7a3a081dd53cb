"""`tilework.linalg` on GPU arrays, against NumPy and against the same calls on the host."""

import numpy as np
import pytest
import tilework as tw
from numpy.testing import assert_allclose, assert_array_equal
from tilework import linalg

pytestmark = pytest.mark.skipif(tw.gpu_count() == 0, reason="there is no GPU")

# Each takes a stack of positive definite matrices, and one of right-hand sides.
CALLS = {
    "solve": lambda a, b: (linalg.solve(a, b[0, :, 0]), linalg.solve(a[1], b), linalg.solve(a, b, overwrite_a=True)),
    "inv": lambda a, b: (linalg.inv(a), linalg.det(a), *linalg.slogdet(a[0])),
    "lu": lambda a, b: (*linalg.lu_factor(b), linalg.lu_solve(linalg.lu_factor(a), b, trans=2, overwrite_b=True)),
    "cholesky": lambda a, b: (linalg.cholesky(a, upper=True), linalg.cho_solve(linalg.cho_factor(a, lower=True), b)),
    "triangular": lambda a, b: (linalg.solve_triangular(a, b, trans="C"),),
    "tridiagonal": lambda a, b: (linalg.solve_tridiagonal(a[0, 0, 1:], a[1, 0], a[0, 1, 1:], b, axis=1),),
    "qr": lambda a, b: (*linalg.qr(b), *linalg.qr(b[0], "complete", pivoting=True), linalg.qr(a, "r")),
    "lstsq": lambda a, b: [x for x in linalg.lstsq(b[0], a[0]) if not isinstance(x, int)],
    "eigvalsh": lambda a, b: (linalg.eigvalsh(a), linalg.eigvalsh(a[0], a[1], subset_by_index=[1, 2])),
    "on the host": lambda a, b: (*linalg.svd(b), *linalg.eig(a), *linalg.schur(a), linalg.pinv(b), linalg.cond(a)),
    "empty": lambda a, b: (linalg.solve(a[:0], b[:0]), linalg.cho_factor(a[:, :0, :0])[0], *linalg.qr(b[..., :0])),
}


def system(dtype):
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=shape) + 1j * rng.normal(size=shape) for shape in [(2, 5, 5), (2, 5, 3)])
    a = a @ a.conj().swapaxes(1, 2) + 5 * np.eye(5)
    return [(x if np.dtype(dtype).kind == "c" else x.real).astype(dtype) for x in (a, b)]


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_a_gpu_gives_what_the_host_does_and_keeps_its_inputs(name, dtype):
    given = system(dtype)
    there = [tw.to_gpu(x) for x in given]
    bound = 1000 * np.finfo(dtype).eps
    for found, expected in zip(CALLS[name](*there), CALLS[name](*system(dtype)), strict=True):
        assert isinstance(found, tw.GpuArray)
        assert_allclose(found.numpy(), expected, bound, bound, strict=True)
    for x, y in zip(there, given, strict=True):
        assert_array_equal(x.numpy(), y)


def test_eigenvectors_and_a_host_operand_of_another_type():
    a, b = system("f8")
    values, vectors = (x.numpy() for x in linalg.eigh(tw.to_gpu(a[0]), a[1]))
    assert_allclose(a[0] @ vectors, a[1] @ vectors * values, atol=1e-12)
    sides = np.arange(5)
    assert_allclose(linalg.solve(a[0].astype("f4"), tw.to_gpu(sides)).numpy(), np.linalg.solve(a[0], sides), 1e-5)


def test_failures_are_those_of_the_host():
    a, b = system("f8")
    a[1, :, 2] = 0
    with pytest.raises(linalg.LinAlgError, match="matrix 2 of 2: the matrix is singular: pivot 3"):
        linalg.solve(tw.to_gpu(a), b)
    b[1, 4, 2] = np.inf
    with pytest.raises(ValueError, match="must not contain infs"):
        linalg.lu_factor(tw.to_gpu(b))


def test_a_gpu_array_is_indexed_as_numpy_does_but_never_read_by_it():
    x = np.arange(60).reshape(3, 4, 5)
    for key in [1, (..., None, 2), (slice(None, None, -2), 3), (2, 3, 4), slice(3, 3)]:
        assert_array_equal(tw.to_gpu(x)[key].numpy(), x[key], strict=True)
    for key in [[0, 1], True, 3]:
        with pytest.raises(IndexError):
            tw.to_gpu(x)[key]
    with pytest.raises(TypeError, match="call its numpy"):
        np.asarray(tw.to_gpu(x))
