"""Each linear operation, under each transformation, against NumPy's function of all the ranks' arrays at once."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
import pytest
import tilework.mpi as mpi
from mpi4py import MPI
from mpi4py.MPI import PROC_NULL, SUM
from numpy.testing import assert_array_equal

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
RANKS, ROOT = range(SIZE), SIZE - 1
COUNTS = [(2, 0, 3, 1)[r] for r in RANKS]
TRAFFIC = np.array([[(r + 2 * s + 1) % 3 for s in RANKS] for r in RANKS])
"""The rows that rank r sends to rank s."""
GRID = {1: (1, 1), 2: (1, 2), 3: (3, 1), 4: (2, 2)}[SIZE]


class Operation(NamedTuple):
    local: Callable
    of_all: Callable
    """Rank r's result, from a list of all arguments."""
    rows: Callable = lambda r: 3


def part(x, counts, r):
    return np.split(x, np.cumsum(counts))[r]


def with_halo(xs, r):
    """The first axis of the whole grid has a boundary, and the second wraps around."""
    blocks = [xs[k * GRID[1] : (k + 1) * GRID[1]] for k in range(GRID[0])]
    owned = [slice(1 if k > 0 else 0, 2 if k < GRID[0] - 1 else 3) for k in range(GRID[0])]
    whole = np.block([[x[rows, 1:-1] for x in row] for row, rows in zip(blocks, owned, strict=True)])
    i, j = divmod(r, GRID[1])
    return np.pad(whole, [(0, 0), (1, 1)], "wrap")[i : i + 3, 2 * j : 2 * j + 4]


OPERATIONS = {
    "allreduce": Operation(lambda x: mpi.allreduce(x, SUM, adjoint="sum"), lambda xs, r: sum(xs)),
    "bcast": Operation(lambda x: mpi.bcast(x, ROOT), lambda xs, r: xs[ROOT]),
    "reduce": Operation(lambda x: mpi.reduce(x, SUM, ROOT), lambda xs, r: sum(xs) if r == ROOT else xs[r]),
    "scan": Operation(lambda x: mpi.scan(x, SUM), lambda xs, r: sum(xs[: r + 1])),
    "exscan": Operation(lambda x: mpi.exscan(x, SUM), lambda xs, r: sum(xs[:r], 0 * xs[0])),
    "allgather": Operation(mpi.allgather, lambda xs, r: np.stack(xs)),
    "gather": Operation(lambda x: mpi.gather(x, ROOT), lambda xs, r: np.stack(xs) if r == ROOT else xs[r]),
    "scatter": Operation(
        lambda x: mpi.scatter(x if RANK == ROOT else x[0], ROOT), lambda xs, r: xs[ROOT][r], lambda r: SIZE
    ),
    "reduce_scatter": Operation(lambda x: mpi.reduce_scatter(x, SUM), lambda xs, r: sum(xs)[r], lambda r: SIZE),
    "alltoall": Operation(mpi.alltoall, lambda xs, r: np.stack([x[r] for x in xs]), lambda r: SIZE),
    "allgatherv": Operation(lambda x: mpi.allgatherv(x, COUNTS), lambda xs, r: np.vstack(xs), lambda r: COUNTS[r]),
    "gatherv": Operation(
        lambda x: mpi.gatherv(x, COUNTS, ROOT), lambda xs, r: np.vstack(xs) if r == ROOT else xs[r], lambda r: COUNTS[r]
    ),
    "scatterv": Operation(
        lambda x: mpi.scatterv(x, COUNTS, ROOT),
        lambda xs, r: part(xs[ROOT], COUNTS, r),
        lambda r: sum(COUNTS) if r == ROOT else COUNTS[r],
    ),
    "reduce_scatter with counts": Operation(
        lambda x: mpi.reduce_scatter(x, SUM, counts=COUNTS),
        lambda xs, r: part(sum(xs), COUNTS, r),
        lambda r: sum(COUNTS),
    ),
    "alltoallv": Operation(
        lambda x: mpi.alltoallv(x, TRAFFIC[RANK], TRAFFIC[:, RANK]),
        lambda xs, r: np.vstack([part(xs[s], TRAFFIC[s], r) for s in RANKS]),
        lambda r: TRAFFIC[r].sum(),
    ),
    "sendrecv in a ring": Operation(
        lambda x: mpi.sendrecv(x, x, (RANK - 1) % SIZE, (RANK + 1) % SIZE, sendtag=RANK), lambda xs, r: xs[r - 1]
    ),
    "sendrecv in a line": Operation(
        lambda x: mpi.sendrecv(x, 2 * x, RANK - 1 if RANK > 0 else PROC_NULL, RANK + 1 if RANK < ROOT else PROC_NULL),
        lambda xs, r: xs[r - 1] if r > 0 else 2 * xs[0],
    ),
    "halo_exchange": Operation(lambda x: mpi.halo_exchange(x, grid=GRID, periodic=(False, True)), with_halo),
}


@pytest.fixture(params=OPERATIONS)
def operation(request):
    return OPERATIONS[request.param]


def whole_numbers(shapes, seed):
    generator = np.random.default_rng(seed)
    return [generator.integers(-99, 99, shape).astype(float) for shape in shapes]


def arguments(operation, seed=0):
    return whole_numbers([(operation.rows(r), 4) for r in RANKS], seed)


def adjoint(operation, cotangents):
    """This rank's gradient of the sum of all ranks' losses, one element at a time."""
    xs = [0 * x for x in arguments(operation)]
    gradient = xs[RANK].copy()
    for index in np.ndindex(gradient.shape):
        xs[RANK][index] = 1
        gradient[index] = sum(np.vdot(operation.of_all(xs, r), cotangents[r]) for r in RANKS)
        xs[RANK][index] = 0
    return gradient


def test_an_eager_call_gives_the_result_and_keeps_its_argument(operation):
    xs = arguments(operation)
    x = jax.device_put(xs[RANK].copy())
    assert_array_equal(operation.local(x), operation.of_all(xs, RANK), strict=True)
    assert_array_equal(x, xs[RANK])


def test_a_compiled_call_takes_a_transposed_array(operation):
    xs = arguments(operation)
    result = jax.jit(lambda x: operation.local(x.T).T)(xs[RANK].T.copy())
    assert_array_equal(result.T, operation.of_all(xs, RANK), strict=True)


def test_ranks_may_map_over_different_axes(operation):
    batch = [arguments(operation, seed) for seed in range(2)]
    result = jax.jit(jax.vmap(operation.local, RANK % 3))(np.stack([xs[RANK] for xs in batch], RANK % 3))
    assert_array_equal(result, [operation.of_all(xs, RANK) for xs in batch])


def test_derivatives_are_those_of_the_whole_function(operation):
    xs, tangents = arguments(operation), arguments(operation, 1)
    cotangents = whole_numbers([operation.of_all(xs, r).shape for r in RANKS], 2)

    @jax.jit
    def derivatives(x, tangent, cotangent):
        twice_transposed = jax.linear_transpose(jax.linear_transpose(operation.local, x), cotangent)
        forward = jax.jvp(operation.local, (x,), (tangent,))[1]
        return forward, *jax.vjp(operation.local, x)[1](cotangent), *twice_transposed((tangent,))

    forward, backward, forward_again = derivatives(xs[RANK], tangents[RANK], cotangents[RANK])
    assert_array_equal(forward, operation.of_all(tangents, RANK))
    assert_array_equal(backward, adjoint(operation, cotangents))
    assert_array_equal(forward_again, forward)


def test_by_default_the_result_of_allreduce_counts_once():
    def total(x):
        return mpi.allreduce(x, SUM)

    assert jax.grad(lambda x: total(x**2))(RANK + 1.0) == 2 * (RANK + 1)
    once = jax.linear_transpose(total, 1.0)
    twice = jax.linear_transpose(lambda y: once(y)[0], 1.0)
    thrice = jax.linear_transpose(lambda y: twice(y)[0], 1.0)
    assert [float(jax.jit(transposed)(3.0)[0]) for transposed in (once, twice, thrice)] == [3, 3 * SIZE, 3]


def test_an_explicit_adjoint_is_not_checked():
    def share(x, adjoint):
        return (x / mpi.allreduce(x, SUM, adjoint=adjoint)) ** 2

    x = np.arange(1.0, SIZE + 1)
    assert jax.grad(share)(x[RANK], "sum") == pytest.approx((2 * x / x.sum() ** 2 - 2 * x @ x / x.sum() ** 3)[RANK])
    assert jax.grad(share)(x[RANK], "identity") == pytest.approx((2 * x / x.sum() ** 2 - 2 * x**2 / x.sum() ** 3)[RANK])
    assert jax.grad(lambda x: mpi.allreduce(2.0 if RANK else x, SUM, adjoint="identity"))(1.0) == (RANK == 0)


@pytest.mark.parametrize("dtype", [np.float16, jax.numpy.bfloat16, np.float32, np.float64, np.complex64])
def test_cotangents_may_differ_by_a_rounding(dtype):
    cotangent = np.array([1 + RANK * float(jax.numpy.finfo(dtype).eps), np.nan, -np.inf], dtype)
    (found,) = jax.vjp(lambda x: mpi.allreduce(x, SUM), cotangent)[1](cotangent)
    assert np.asarray(found).tobytes() == cotangent.tobytes()


@pytest.mark.parametrize("dtype", [np.float16, jax.numpy.bfloat16, np.float32, np.float64])
@pytest.mark.parametrize(("op", "ufunc"), [(MPI.MAX, np.maximum), (MPI.MIN, np.minimum)], ids=["MAX", "MIN"])
def test_extremes_keep_a_nan_from_any_rank(dtype, op, ufunc):
    xs = np.where(np.arange(70) % 5 == np.c_[:SIZE], np.nan, whole_numbers([(SIZE, 70)], 0)[0])
    assert_array_equal(np.asarray(mpi.allreduce(xs[RANK].astype(dtype), op), float), ufunc.reduce(xs))
    assert_array_equal(np.asarray(mpi.scan(xs[RANK].astype(dtype), op), float), ufunc.accumulate(xs)[RANK])


def test_a_hessian_takes_in_other_ranks():
    """The sum of the losses is SIZE·(Σx)³."""
    gradient = jax.grad(lambda x: mpi.allreduce(x, SUM, adjoint="sum") ** 3)
    assert jax.jvp(gradient, (1.0,), (1.0,)) == (3 * SIZE**3, 6 * SIZE**3)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: mpi.allreduce(x, MPI.MAX),
        lambda x: mpi.sendrecv(x, x, MPI.ANY_SOURCE, RANK),
        lambda x: mpi.recv(x, 0),
        lambda x: mpi.wait(mpi.iallreduce(x, SUM)),
    ],
)
def test_what_has_no_derivative_says_so(function):
    with pytest.raises(NotImplementedError, match="derivative"):
        jax.grad(function)(1.0)
