"""Tilework's solver as a JAX function, for `jit`, `vmap` and derivatives of any order."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _jaxlib  # The first, since it explains why the others could not be imported.

# isort: split
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from . import _xla
from ._stacking import solve_side_by_side

if TYPE_CHECKING:
    from mpi4py import MPI

__all__ = ["solve"]

_jaxlib.register("tilework_lu_factor", *_xla.factor_handlers)
_jaxlib.register("tilework_lu_solve", *_xla.solve_handlers)


def solve(
    a: ArrayLike, b: ArrayLike, *, comm: "MPI.Comm | None" = None, counts: Sequence[int] | None = None
) -> jax.Array:
    """X, where A·X = B, by LU. B is a vector if it has one axis. If A is singular, X is not finite.

    Without `comm`, stacks of systems broadcast as in NumPy. With it, the ranks solve one system together: rank r gives
    the next `counts[r]` rows of A and B, and gets those of X. By default the counts are those of `numpy.array_split`.
    """
    a, b = jnp.asarray(a), jnp.asarray(b)
    dtype = jnp.result_type(a, b, float)
    if dtype.char not in "fdFD":
        raise TypeError(f"solve: arrays of {dtype} are not supported")
    if a.ndim < 2 or b.ndim == 0 or b.shape[-2 if b.ndim > 1 else 0] != a.shape[-2]:
        raise ValueError(f"solve: the matrix has shape {a.shape} and b {b.shape}, but their rows must be equal")
    a, sides = a.astype(dtype), (b if b.ndim > 1 else b[:, None]).astype(dtype)
    if comm is not None:
        from ._mpi._solve import solve_together

        x = solve_together(a, sides, comm, counts)
    elif counts is not None:
        raise ValueError("solve: counts need a comm")
    elif a.shape[-1] != a.shape[-2]:
        raise ValueError(f"solve: the matrix has shape {a.shape}, but its last two axes must be equal")
    else:
        x = _solve_each(a, sides)
    return x if b.ndim > 1 else x[..., 0]


@jax.jit
@functools.partial(jnp.vectorize, signature="(n,n),(n,k)->(n,k)")
def _solve_each(a: jax.Array, b: jax.Array) -> jax.Array:
    """Derivatives come from A·X = B itself, and use the same factors."""
    factors = _factor(jax.lax.stop_gradient(a))
    x: jax.Array = jax.lax.custom_linear_solve(
        lambda x: jnp.matmul(a, x, precision="highest"),
        b,
        solve=lambda _, b: _SOLVERS[False](factors, b),
        transpose_solve=lambda _, b: _SOLVERS[True](factors, b),
    )
    return x


def _as_one_stack(x: jax.Array) -> jax.Array:
    return x.reshape(math.prod(x.shape[:-2]), *x.shape[-2:])


@jax.custom_batching.custom_vmap
def _factor(a: jax.Array) -> tuple[jax.Array, jax.Array]:
    stack = _as_one_stack(a)
    results = jax.ShapeDtypeStruct(stack.shape, a.dtype), jax.ShapeDtypeStruct((*stack.shape[:2], 2), jnp.int32)
    factors, pivots = jax.ffi.ffi_call("tilework_lu_factor", results, input_output_aliases={0: 0})(stack)
    return factors.reshape(a.shape), pivots.reshape(*a.shape[:-1], 2)


_factor.def_vmap(lambda size, is_mapped, a: (_factor(a), (True, True)))


def _solver(is_transposed: bool) -> Callable[[Any, jax.Array], jax.Array]:
    @jax.custom_batching.custom_vmap
    def substitute(factors: Any, b: jax.Array) -> jax.Array:
        stack = _as_one_stack(b)
        call = jax.ffi.ffi_call(
            "tilework_lu_solve", jax.ShapeDtypeStruct(stack.shape, b.dtype), input_output_aliases={2: 0}
        )
        return call(*map(_as_one_stack, factors), stack, is_transposed=is_transposed).reshape(b.shape)

    @substitute.def_vmap
    def mapped(size: int, is_mapped: Any, factors: Any, b: jax.Array) -> tuple[jax.Array, bool]:
        if not any(is_mapped[0]):
            return solve_side_by_side(functools.partial(substitute, factors), b), True
        return substitute(factors, b if is_mapped[1] else jnp.broadcast_to(b, (size, *b.shape))), True

    return substitute


_SOLVERS = _solver(False), _solver(True)
