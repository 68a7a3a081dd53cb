"""tilework.jax.solve in one process, against NumPy and finite differences."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from numpy.testing import assert_allclose
from tilework.jax import solve


@pytest.fixture
def double_precision():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


def values(shape, dtype="f"):
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((70, 70), (70,)),
        ((9, 4, 4), (4,)),
        ((5, 5), (3, 5, 2)),
        ((2, 1, 5, 5), (3, 5, 2)),
        ((0, 0), (0,)),
        ((0, 3, 3), (3, 1)),
    ],
)
def test_broadcasts_as_numpy_does(a, b):
    a, b = values(a, "F"), values(b)
    expected = np.linalg.solve(a, b) if b.ndim > 1 else np.linalg.solve(a, b[:, None])[..., 0]
    x = solve(a, b)
    assert (x.shape, x.dtype) == (expected.shape, np.complex64)
    assert_allclose(x, expected, atol=2e-4)


@pytest.mark.parametrize("axes", [(0, 0), (None, 1), (2, None)])
def test_vmap_in_jit(axes):
    a, b = values((6, 6, 6)), values((6, 6))
    a, b = a[0] if axes[0] is None else a, b[0] if axes[1] is None else b
    assert_allclose(jax.jit(jax.vmap(solve, axes))(a, b), jax.vmap(jnp.linalg.solve, axes)(a, b), rtol=1e-3)


@pytest.mark.parametrize("dtype", "dD")
def test_derivatives_of_two_orders(double_precision, dtype):
    check_grads(solve, (values((2, 4, 4), dtype) + 3 * np.eye(4), values((4, 2), dtype)), order=2)


def test_a_jacobian_factors_once(double_precision):
    a = values((5, 5), "d")
    jacobian = jax.jit(jax.jacrev(solve, 1))
    assert_allclose(jacobian(a, a[0]), np.linalg.inv(a))
    assert jacobian.lower(a, a[0]).compile().as_text().count('target="tilework_lu_factor"') == 1


def test_leaves_its_arguments_and_the_other_members_of_a_singular_one():
    a = jnp.array([[[1, 1], [1, 1]], [[2, 0], [0, 4]]], float)
    x = solve(a, [2, 4])
    assert (np.isfinite(x[0]).any(), x[1].tolist(), a[0].tolist()) == (False, [1, 1], [[1, 1], [1, 1]])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="last two axes"):
        solve(np.ones((2, 3)), np.ones(2))
    with pytest.raises(ValueError, match="rows must be equal"):
        solve(np.ones((2, 2)), np.ones(3))
    with pytest.raises(TypeError, match="float16"):
        solve(np.ones((2, 2), "e"), np.ones(2, "e"))
