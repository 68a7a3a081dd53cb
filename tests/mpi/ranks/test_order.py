"""Calls that share no data still run in the order of the program, and unused ones still run."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tilework.mpi as mpi
from jax import lax
from jax.scipy.sparse import linalg
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
BEFORE, AFTER = (RANK - 1) % SIZE, (RANK + 1) % SIZE


def send_slow_then_quick(k):
    """Sends k and k + 1. The second is ready long before the first."""
    mpi.send(k + lax.fori_loop(0, 3000, lambda i, x: jnp.sin(x), 0.0 * k).astype(int), AFTER)
    mpi.send(k + 1, AFTER)
    return k + 2


def twice(function):
    return lambda k: function(function(k))


@pytest.mark.parametrize(
    "program",
    [
        twice(jax.jit(send_slow_then_quick)),
        jax.jit(twice(send_slow_then_quick)),
        lambda k: (jax.jit(send_slow_then_quick)(k), mpi.send([2, 3], AFTER)),
        lambda k: lax.scan(lambda k, _: (send_slow_then_quick(k), None), k, length=2),
        lambda k: lax.while_loop(lambda k: k < 4, send_slow_then_quick, k),
        jax.jit(twice(lambda k: lax.cond(k >= 0, send_slow_then_quick, lambda k: k, k))),
        jax.jit(twice(jax.checkpoint(send_slow_then_quick))),
    ],
    ids=["two programs", "one program", "a program and eager calls", "scan", "while", "cond", "checkpoint"],
)
def test_messages_leave_in_order(program):
    requests = [mpi.irecv(-1, BEFORE) for _ in range(4)]
    program(0)
    assert_array_equal(mpi.wait(requests), [0, 1, 2, 3])


def test_a_loop_may_communicate_in_its_condition():
    assert lax.while_loop(lambda k: mpi.allreduce(k + RANK, MPI.MAX) < 9, lambda k: k + 1, 0) == 10 - SIZE


def laplacian(x):
    padded = mpi.halo_exchange(jnp.pad(x, 1))
    return 2 * x - padded[:-2] - padded[2:]


MATRIX = 2 * np.eye(3 * SIZE) - np.eye(3 * SIZE, k=1) - np.eye(3 * SIZE, k=-1)
WHOLE, MINE = np.cos(np.arange(3.0 * SIZE)), slice(3 * RANK, 3 * RANK + 3)


def test_a_gradient_passes_through_checkpoints_in_a_scan():
    def loss(x):
        return (lax.scan(lambda x, _: (jax.checkpoint(laplacian)(x), None), x, length=3)[0] ** 2).sum() / 2

    assert_allclose(jax.jit(jax.grad(loss))(WHOLE[MINE]), (np.linalg.matrix_power(MATRIX, 6) @ WHOLE)[MINE])


def test_a_differentiated_loop_keeps_constant_and_unused_calls():
    def step(x, k):
        request = mpi.isend(k, AFTER)
        scale = mpi.recv(0.0, BEFORE)
        mpi.wait(request)
        mpi.allgather(lax.stop_gradient(x) if RANK else 0.0)
        return scale * x, None

    assert jax.grad(lambda x: lax.scan(step, x, jnp.array([2.0, 3.0, 5.0]))[0])(1.0) == 30


@pytest.mark.parametrize("wrap", [lambda f: f, jax.checkpoint, jax.jit], ids=["plain", "checkpoint", "jit"])
def test_a_differentiated_loop_without_inputs_receives_in_every_step(wrap):
    def loss(w):
        return lax.scan(lambda _, __: (None, w * mpi.recv(0.0, BEFORE)), None, length=3)[1].sum()

    requests = mpi.isend([1.0, 2.0, 3.0], AFTER)
    assert jax.value_and_grad(wrap(loss))(1.0) == (6, 6)
    mpi.wait(requests)


@pytest.mark.skipif(jax.__version_info__ >= (0, 12, 2), reason="JAX moves nothing out of any loop")
def test_a_loop_that_communicates_saves_its_invariants_once():
    def loss(w):
        return lax.scan(lambda x, _: (mpi.bcast(jnp.exp(w) @ x, 0), None), w[0], length=50)[0].sum()

    for function in loss, jax.checkpoint(loss):
        assert "50,7,7" not in str(jax.make_jaxpr(jax.grad(function))(np.ones((7, 7))))


def test_a_mapped_loop_leaves_its_finished_lanes_alone():
    def count(x):
        return lax.while_loop(lambda x: mpi.allreduce(x, MPI.MAX) < 4, lambda x: x + 1, x)

    assert jax.vmap(count)(np.array([0, 3])).tolist() == [4, 4]
    assert jax.jit(jax.vmap(jax.vmap(count)))(np.array([[0, 3], [7, 2]])).tolist() == [[4, 4], [7, 4]]

    def double(x):
        return lax.while_loop(lambda s: mpi.allreduce(s[0], MPI.MAX) < 3, lambda s: (s[0] + 1, 2 * s[1]), (0, x))

    steps, doubled = jax.vmap(double, out_axes=(None, 0))(np.array([1, 5]))
    assert (steps, doubled.tolist()) == (3, [8, 40])


@pytest.mark.parametrize("size", [1, 100_000])
def test_no_cotangent_goes_to_a_sender_of_a_constant(size):
    def loss(w):
        if RANK == 0:
            return (w * mpi.sendrecv(jnp.full(size, 5.0), jnp.ones(size), MPI.PROC_NULL, 1)).sum()
        return (w * mpi.sendrecv(w, w, 0, MPI.PROC_NULL)).sum()

    if RANK < 2 <= SIZE:
        assert_array_equal(jax.grad(loss)(np.ones(size)), 5 if RANK else 1)
        assert mpi.send(42.0, 0) is None if RANK else mpi.recv(0.0, 1) == 42


def test_cotangents_follow_messages_that_are_received_out_of_order():
    def loss(w):
        for tag in 1, 2:
            mpi.sendrecv(w[tag - 1], w[0], MPI.PROC_NULL, AFTER, sendtag=tag)
        return sum(tag * mpi.sendrecv(w[0], w[0], BEFORE, MPI.PROC_NULL, recvtag=tag) for tag in (2, 1))

    if SIZE > 1:
        assert jax.jit(jax.grad(loss))(np.ones(2)).tolist() == [1, 2]


def test_a_differentiated_message_has_its_own_size_in_the_status():
    status = MPI.Status()
    jax.grad(lambda w: mpi.sendrecv(w, w, BEFORE, AFTER, sendtag=7, status=status).sum())(np.ones(3))
    assert (status.source, status.tag, status.Get_count(MPI.DOUBLE)) == (BEFORE, 7, 3)


@pytest.mark.parametrize(
    "wrap",
    [
        jax.checkpoint,
        jax.jit,
        lambda f: jax.checkpoint(jax.jit(f)),
        lambda f: jax.checkpoint(lambda w: lax.cond(w > 0, f, f, w)),
        lambda f: lambda w: lax.cond(w > 0, f, f, w),
        lambda f: lambda w: lax.map(f, w[None])[0],
        lambda f: jax.checkpoint(lambda w: lax.map(f, w[None])[0]),
    ],
)
def test_a_rank_whose_loss_is_constant_still_gets_its_cotangent(wrap):
    def loss(w):
        received = mpi.sendrecv(w * w, w, BEFORE, AFTER)
        return 0.0 if RANK else received

    assert jax.grad(wrap(loss))(2.0) == (0 if AFTER else 4)


def test_a_rank_that_ignores_a_result_still_joins_the_backward_call():
    def loss(x):
        gathered = mpi.gather(x, 0)
        return 3 * gathered.sum() if RANK == 0 else x

    assert jax.grad(loss)(1.0) == (3 if RANK == 0 else 4)


@pytest.mark.parametrize("solver", [linalg.cg, linalg.bicgstab, linalg.gmres])
def test_iterative_solvers_take_an_operator_that_communicates(solver):
    def solve(b):
        return solver(lambda x: mpi.allreduce(MATRIX[:, MINE] @ x[MINE], MPI.SUM), b, tol=1e-12)[0]

    assert_allclose(jax.jit(solve)(WHOLE), np.linalg.solve(MATRIX, WHOLE), atol=1e-9)


def test_requests_may_be_carried_from_one_step_and_one_program_to_the_next():
    def start(k):
        return mpi.irecv(jnp.zeros(5000), BEFORE, tag=k), mpi.isend(jnp.full(5000, 10.0 * k + RANK), AFTER, tag=k)

    def step(requests, k):
        later = start(k)
        return later, mpi.wait(requests)[0].mean()

    last, means = lax.scan(step, jax.jit(start)(0), jnp.arange(1, 4))
    assert_allclose([*means, jax.jit(mpi.wait)(last)[0].mean()], 10 * np.arange(4) + BEFORE)


def test_a_loop_reduces_its_array_in_place():
    def loop(x):
        return lax.fori_loop(0, 3, lambda i, x: mpi.allreduce(x, MPI.SUM), x)

    program = jax.jit(loop, donate_argnums=0).lower(np.ones(1000)).compile()
    assert [line for line in program.as_text().splitlines() if "f64[1000]" in line and " copy(" in line] == []
    assert_array_equal(program(jnp.ones(1000)), np.full(1000, SIZE**3))
