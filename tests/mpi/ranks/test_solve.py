"""tilework.jax.solve on all the ranks, against JAX's own solver on the whole system."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose
from tilework import dist
from tilework.jax import solve

WORLD = MPI.COMM_WORLD
N = 41


def values(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def own(x, axis=0):
    return np.array_split(x, WORLD.size, axis)[WORLD.rank]


def together(a, b):
    return solve(a, b, comm=WORLD)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_gives_each_rank_its_rows(wrap):
    a, b = values(N, N) + 1j * values(N, N).T, values(N, 2)
    assert_allclose(wrap(together)(own(a), own(b)), own(np.linalg.solve(a, b)), atol=1e-11)


def test_takes_any_counts():
    a, b = values(6, 6).astype("f"), values(6).astype("f")
    rows = slice(0, 6 * (WORLD.rank == WORLD.size - 1))
    x = solve(a[rows], b[rows], comm=WORLD, counts=[0] * (WORLD.size - 1) + [6])
    assert_allclose(x, np.linalg.solve(a, b)[rows], atol=1e-4)


def test_gradients_are_those_of_the_sum_of_all_ranks_losses_and_factor_once():
    a, b = values(N, N), values(N)

    def gradient(solver):
        return jax.grad(lambda a, b: jnp.sin(solver(a, b)).sum(), (0, 1))

    for ours, theirs in zip(jax.jit(gradient(together))(own(a), own(b)), gradient(jnp.linalg.solve)(a, b), strict=True):
        assert_allclose(ours, own(theirs), atol=1e-9)
    assert str(jax.make_jaxpr(gradient(together))(own(a), own(b))).count("Factor(") == 1


def test_tangents():
    primals, tangents = (values(N, N), values(N)), (values(N, N).T, np.ones(N))
    _, ours = jax.jvp(together, tuple(map(own, primals)), tuple(map(own, tangents)))
    assert_allclose(ours, own(jax.jvp(jnp.linalg.solve, primals, tangents)[1]), atol=1e-9)


@pytest.mark.parametrize("axes", [(0, 0), (None, 0), (0, None)])
def test_vmap(axes):
    a, b = (x[0] if axis is None else x for x, axis in zip((values(2, 7, 7), values(2, 7, 3)), axes, strict=True))
    x = jax.jit(jax.vmap(together, axes))(own(a, -2), own(b, -2))
    assert_allclose(x, own(np.linalg.solve(a, b), -2), atol=1e-11)


def test_a_singular_matrix_gives_nan():
    assert np.isnan(together(own(np.ones((8, 8))), own(np.ones(8)))).all()


def test_rows_that_do_not_fit_the_counts_are_refused():
    with pytest.raises(ValueError, match="has 9 rows of 8 columns"):
        together(np.ones((9, 8)), np.ones(9))


def test_the_communicators_of_a_solve_and_a_grid_go_with_their_parent():
    def free_numbers():
        """Both MPIs reuse the numbers of freed communicators."""
        probes = [MPI.COMM_SELF.Dup() for _ in range(30)]
        numbers = {probe.py2f() for probe in probes}
        for probe in probes:
            probe.Free()
        return numbers

    before = free_numbers()
    parent = MPI.COMM_WORLD.Dup()
    solve(np.eye(WORLD.size)[WORLD.rank, None], np.ones(1), comm=parent).block_until_ready()
    grids = [dist.Grid(parent) for _ in range(20)]
    if WORLD.rank == 0:
        del grids[1:]  # Nothing collective may happen here.
    a = dist.zeros((4, 4), grid=grids[0])
    parent.Free()
    assert free_numbers() == before
    with pytest.raises(ValueError, match="freed"):
        dist.scatter(np.ones(4), grid=a.grid)
