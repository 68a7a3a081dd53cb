"""How the solvers in JAX map over right-hand sides."""

from collections.abc import Callable

import jax
import jax.numpy as jnp


def solve_side_by_side(solve: Callable[[jax.Array], jax.Array], b: jax.Array) -> jax.Array:
    """Solves for each `b[i]` in one call, with their columns side by side."""
    count, *others, sides = b.shape
    x = solve(jnp.moveaxis(b, 0, -2).reshape(*others, count * sides))
    return jnp.moveaxis(x.reshape(*others, count, sides), -2, 0)
