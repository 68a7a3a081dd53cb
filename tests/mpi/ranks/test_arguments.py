"""What the functions accept, and what they refuse before anything is sent."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tilework.mpi as mpi
from mpi4py import MPI
from numpy.testing import assert_array_equal

WORLD = MPI.COMM_WORLD
RANK, SIZE = WORLD.rank, WORLD.size
BEFORE, AFTER = (RANK - 1) % SIZE, (RANK + 1) % SIZE
REDUCTIONS = {
    "SUM": (np.add, "int8 uint16 int64 float16 bfloat16 float32 complex64 complex128"),
    "PROD": (np.multiply, "uint8 int32 float16 bfloat16 float64 complex64"),
    "MIN": (np.minimum, "int16 uint64 float16 bfloat16 float32"),
    "MAX": (np.maximum, "int8 uint32 float16 bfloat16 float64"),
    "LAND": (np.logical_and, "bool"),
    "LOR": (np.logical_or, "bool"),
    "LXOR": (np.logical_xor, "bool"),
    "BAND": (np.bitwise_and, "uint8 int64"),
    "BOR": (np.bitwise_or, "int32"),
    "BXOR": (np.bitwise_xor, "uint16"),
}


@pytest.fixture(params=[lambda function: function, jax.jit], ids=["eager", "jit"])
def run(request):
    return lambda function, *arguments: request.param(function)(*arguments)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_each_type_is_reduced_as_numpy_does(name):
    combine, types = REDUCTIONS[name]
    for dtype in types.split():
        xs = np.random.default_rng(0).integers(0, 4, (SIZE, 37)).astype(jnp.dtype(dtype))
        assert_array_equal(mpi.allreduce(xs[RANK], getattr(MPI, name)), functools.reduce(combine, xs), strict=True)
        before = mpi.exscan(xs[RANK], getattr(MPI, name))
        assert_array_equal(combine(np.asarray(before), xs[RANK]), functools.reduce(combine, xs[: RANK + 1]))


def test_a_users_own_operation_reduces(run):
    def larger_magnitude(source, target, datatype):
        x, y = np.frombuffer(source), np.frombuffer(target)
        y[:] = np.where(abs(x) > abs(y), x, y)

    op = MPI.Op.Create(larger_magnitude, commute=True)
    assert run(lambda x: mpi.allreduce(x, op), -1.0 - RANK) == -SIZE
    op.Free()


def test_pytrees_hold_scalars_keys_and_empty_arrays(run):
    tree = {"number": RANK, "flag": RANK == 0, "rest": (jax.random.key(RANK), np.zeros((0, 2)), None)}
    result = run(lambda tree: mpi.bcast(tree, SIZE - 1), tree)
    assert (result["number"], result["flag"]) == (SIZE - 1, SIZE == 1)
    assert result["rest"][0] == jax.random.key(SIZE - 1)
    assert result["rest"][1].shape == (0, 2)
    assert run(mpi.allgather, jax.random.key(RANK))[BEFORE] == jax.random.key(BEFORE)


def test_ranks_and_tags_may_be_traced():
    def shift(x, by):
        return mpi.sendrecv(x, x, (RANK - by) % SIZE, (RANK + by) % SIZE, sendtag=by, recvtag=by)

    steps = np.arange(SIZE)
    assert_array_equal(jax.lax.map(lambda by: shift(RANK, by), steps), (RANK - steps) % SIZE)
    assert_array_equal(jax.lax.map(lambda root: mpi.bcast(10 * RANK, root), steps), 10 * steps)
    assert jax.jit(jax.grad(lambda x, by: RANK * shift(x, by)))(1.0, 1) == AFTER


def test_a_status_describes_a_message_that_is_short_of_its_template(run):
    status = MPI.Status()
    result = run(
        lambda x: mpi.sendrecv(x, jnp.full(3, 9.0), MPI.ANY_SOURCE, AFTER, sendtag=7, status=status), np.ones(2)
    )
    assert_array_equal(result, [1, 1, 0])
    assert (status.source, status.tag, status.Get_count(MPI.DOUBLE)) == (BEFORE, 7, 2)


def test_nothing_comes_from_no_rank(run):
    def receive(x, source):
        mpi.send(x, source)
        return mpi.recv(x, source), mpi.sendrecv(-x, x, source, source), mpi.wait(mpi.irecv(x, source))

    assert_array_equal(run(receive, np.arange(3.0), MPI.PROC_NULL), [[0, 1, 2]] * 3)


def test_communicators_may_be_split_and_freed(run):
    for parts in 2, 1:  # The second may get the first's handle.
        comm = WORLD.Split(RANK % parts, RANK)
        assert_array_equal(run(functools.partial(mpi.allgather, comm=comm), RANK), range(RANK % parts, SIZE, parts))
        comm.Free()
    with pytest.raises(ValueError, match="freed"):
        mpi.barrier(comm=comm)


def test_a_cartesian_communicator_gives_the_halo_its_grid():
    comm = WORLD.Create_cart([SIZE], periods=[True])
    block = mpi.halo_exchange(np.full((7, 2), RANK, jnp.bfloat16), 2, comm=comm)
    assert_array_equal(block.T.astype(int), [[BEFORE] * 2 + [RANK] * 3 + [AFTER] * 2] * 2)


def test_our_messages_meet_those_of_mpi4py():
    request = WORLD.Isend(sent := np.arange(4.0) + RANK, AFTER)
    assert_array_equal(mpi.recv(sent, BEFORE, comm=WORLD), np.arange(4.0) + BEFORE)
    request.Wait()


def test_the_form_with_tokens_gives_the_same_results(run):
    def program(x):
        total, token = mpi.tokens.allreduce(x, MPI.SUM, token=mpi.tokens.barrier())
        return mpi.tokens.sendrecv(total + RANK, x, BEFORE, AFTER, token=token)[0]

    assert run(program, 1) == SIZE + BEFORE


def test_eager_calls_compile_nothing(caplog):
    x = jax.device_put(np.ones(11))
    with jax.log_compiles():
        mpi.barrier()
        mpi.wait(mpi.iallreduce(mpi.sendrecv(mpi.allreduce(x, MPI.SUM), x, BEFORE, AFTER), MPI.MAX))
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(x)
        assert "Compiling" in caplog.text


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: mpi.bcast(x, SIZE), ValueError, f"root is {SIZE}"),
        (lambda x: mpi.send(x, 0.5), TypeError, "dest is 0.5"),
        (lambda x: mpi.recv(x, tag=-9), ValueError, "tag is -9"),
        (lambda x: mpi.recv([x, x]), ValueError, "source must be named"),
        (lambda x: mpi.recv(x, status=1), TypeError, "MPI.Status"),
        (lambda x: mpi.allreduce(x, "sum"), TypeError, "such as MPI.SUM"),
        (lambda x: mpi.allreduce([x, x > 0], MPI.SUM), TypeError, "bool cannot be reduced by MPI.SUM"),
        (lambda x: mpi.allreduce(x + 1j, MPI.MAX), TypeError, "complex128 cannot be reduced"),
        (lambda x: mpi.allgather(x.astype(jnp.int4)), TypeError, "int4 cannot be sent"),
        (lambda x: mpi.allgather(x, comm=0), TypeError, "intracommunicators"),
        (mpi.alltoall, ValueError, f"first axis must be {SIZE}"),
        (lambda x: mpi.allgatherv(x, [4] * SIZE), ValueError, "this rank's count"),
        (lambda x: mpi.allgatherv(x, [5] * 9), ValueError, f"must be {SIZE} numbers"),
        (lambda x: mpi.gather(x, x[0].astype(int)), TypeError, "cannot be traced"),
        (lambda x: mpi.halo_exchange(x, 2), ValueError, r"shape \(5,\)"),
        (lambda x: mpi.halo_exchange(x, grid=[9]), ValueError, f"there are {SIZE} ranks"),
        (mpi.wait, TypeError, "isend, irecv and iallreduce"),
    ],
)
def test_misuse_raises_while_tracing(call, error, words):
    with pytest.raises(error, match=words):
        jax.eval_shape(call, np.ones(5))
