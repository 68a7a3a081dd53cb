"""JAX's decompositions, whose gradients must agree with finite differences."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.test_util import check_grads

jax.config.update("jax_enable_x64", True)
a, b = np.random.default_rng(0).standard_normal((2, 40, 40))
for function in [
    lambda x: jnp.linalg.solve(x + 9 * np.eye(40), b),
    lambda x: jnp.linalg.slogdet(x + 9 * np.eye(40))[1],
    lambda x: jnp.linalg.cholesky(x @ x.T + np.eye(40)),
    lambda x: jnp.linalg.qr(x[:, :20])[1] ** 2,
    lambda x: jnp.linalg.eigh(x + x.T)[1] ** 2,
    lambda x: jnp.linalg.svd(x[:, :20], full_matrices=False)[0] ** 2,
    lambda x: jnp.abs(jnp.linalg.eigvals(x)).sum(),
    lambda x: jax.scipy.linalg.expm(x / 9),
]:
    check_grads(jax.jit(function), (a,), order=1, eps=1e-6, atol=1e-4, rtol=1e-4)
h, q = jax.scipy.linalg.hessenberg(a, calc_q=True)
np.testing.assert_allclose(q @ h @ q.T, a, atol=1e-12)
_, d, e, _ = jax.lax.linalg.tridiagonal(a + a.T)
np.testing.assert_allclose((d**2).sum() + 2 * (e**2).sum(), ((a + a.T) ** 2).sum())
