"""Programs whose ranks do not fit together. Each must end, with a message, and without printing a result."""

import pytest

PRELUDE = """
import sys, threading, time
import jax, jax.numpy as jnp, tilework.mpi as mpi
from mpi4py import MPI
rank, size, NOBODY = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size, MPI.PROC_NULL
"""

MISFITS = {
    "constant template": (
        "jax.grad(lambda w: w * mpi.bcast(0.0 if rank == 0 else w, 0))(1.0)\nmpi.barrier()",
        "bcast (differentiated) waits for rank 0",
    ),
    "unequal cotangents": ("jax.grad(lambda x: (x / mpi.allreduce(x, MPI.SUM)) ** 2)(rank + 1.0)", 'adjoint="sum"'),
    "mapped receiver": (
        "jax.vmap(lambda x: mpi.recv(x, 0))(jnp.ones(3)) if rank else (mpi.send(5.0, 1), mpi.barrier())",
        "recv (mapped over 3) got 4 bytes",
    ),
    "exit": ("MPI.COMM_WORLD.Barrier() if rank else sys.exit('bad input')", "bad input"),
    "thread": (
        "rank or threading.Thread(target=lambda: 1 / 0).start()\nMPI.COMM_WORLD.recv()",
        "rank 0: ZeroDivisionError",
    ),
    "early end": ("if rank == 0: raise SystemExit\nmpi.allreduce(1, MPI.SUM)", "allreduce waits for rank 0, which has"),
}
MORE_MISFITS = {
    "constant operand": (
        "jax.grad(lambda w: w * mpi.bcast(w if rank == 0 else 0.0, 0))(1.0)\nmpi.barrier()",
        "bcast (differentiated) waits for rank 1",
    ),
    "constant receiver": (
        "jax.grad(lambda w: w * mpi.sendrecv(*[1.0 if rank else w] * 2, 1 - rank, 1 - rank))(1.0)",
        "sendrecv got a message that is longer than its template",
    ),
    "constant receiver with room": (
        "jax.jvp(lambda w: mpi.sendrecv(w, w, NOBODY, 0), (1.0,), (1.0,)) if rank else mpi.recv(jnp.ones(50), 1)\n"
        "mpi.barrier()",
        "the sender differentiates this message",
    ),
    "constant cotangent": (
        "loss = lambda w: mpi.sendrecv(w, w, 1 - rank, 1 - rank) ** 2\n"
        "jax.grad(jax.grad(lambda w: loss(w) if rank else (loss(w), w)[1]))(1.0)\nmpi.barrier()",
        "sendrecv (backward) got a message",
    ),
    "no pullback": (
        "pull = jax.vjp(lambda w: mpi.sendrecv(w, w, 1 - rank, 1 - rank), 1.0)[1]\nrank and pull(1.0)\nmpi.barrier()",
        "sendrecv (backward) waits for rank 0",
    ),
    "forward and backward": (
        "jax.grad(lambda w: mpi.bcast(w, 0))(1.0) if rank else jax.jvp(lambda w: mpi.bcast(w, 0), (1.0,), (1.0,))",
        "calls bcast (tangent)",
    ),
    "mapped collective": (
        "jax.vmap(lambda x: mpi.allreduce(1.0 if rank else x, MPI.SUM), out_axes=0)(jnp.ones(3))",
        "allreduce (mapped over 3) waits for rank 1",
    ),
    "mapped sender": (
        "mpi.recv(0.0, 0) if rank else (jax.vmap(lambda x: mpi.send(x, 1))(jnp.ones(3)), mpi.barrier())",
        "is mapped or differentiated",
    ),
    "mapped predicates": (
        "total = lambda x: mpi.allreduce(x, MPI.SUM)\n"
        "jax.vmap(lambda x: jax.lax.cond(x > rank, total, lambda x: total(-x), x))(jnp.arange(3.0))",
        "differs between ranks",
    ),
    "solve": (
        "from tilework.jax import solve\n"
        "row, b = jnp.eye(2)[rank, None], jnp.ones(1)\n"
        "jax.grad(lambda w: solve(row * (w if rank else 1), b, comm=MPI.COMM_WORLD)[0])(1.0)",
        "solve for a (differentiated) waits for rank 0",
    ),
    "exit of a thread": ("rank or threading.Thread(target=sys.exit, args=[3]).start()\nmpi.recv(0)", "SystemExit: 3"),
    "exit past a thread": (
        "threading.Thread(target=MPI.COMM_WORLD.recv).start()\nrank or sys.exit('bad input')\ntime.sleep(99)",
        "rank 0: SystemExit: bad input",
    ),
    "raised exit": ("if rank == 0: raise SystemExit('bad input')\nMPI.COMM_WORLD.Barrier()", "bad input"),
    "no partner": ("rank and mpi.sendrecv(1, 1, 0, 0)\nsys.exit()", "sendrecv waits for rank 0, which has exited"),
    "request": ("if rank == 0: sys.exit()\nmpi.wait(mpi.irecv(1))", "wait waits for rank 0, which has exited"),
}


@pytest.mark.parametrize("name", [*MISFITS, *(pytest.param(name, marks=pytest.mark.large) for name in MORE_MISFITS)])
def test_the_job_ends_with_a_message(launch, name):
    program, words = (MISFITS | MORE_MISFITS)[name]
    result = launch(2, "-c", f"{PRELUDE}{program}\nprint('result')", seconds=60)
    assert result.returncode != 0
    assert words in result.stderr
    assert "result" not in result.stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "dist.random((8, 8))"),
        ("MPI.COMM_WORLD.Set_errhandler(MPI.ERRORS_ARE_FATAL)", "dist.random((8, 8))"),
        ("import tilework.mpi\na = dist.random((8, 8))", "dist.lu_factor(a, overwrite_a=True)"),
        *(
            pytest.param("a = dist.random((8, 8))", call, marks=pytest.mark.large)
            for call in ("dist.norm(a)", "a.gather()", "a[:2] = a[2:4]", "a @ a", "a.save('a.npy')", "dist.solve(a, a)")
        ),
    ],
)
def test_a_grid_does_not_wait_for_a_rank_that_has_exited(launch, before, after):
    program = f"import sys, tilework.dist as dist\nfrom mpi4py import MPI\n{before}\nMPI.COMM_WORLD.rank or sys.exit()"
    result = launch(2, "-c", f"{program}\n{after}", seconds=60)
    assert result.returncode != 0
    assert "tilework.dist waits for rank 0, which has exited" in result.stderr


CYCLE_OF_THREADS = """
import threading, time, jax, jax.numpy as jnp, tilework.mpi as mpi
from mpi4py import MPI
rank, size = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
pairs = [MPI.COMM_WORLD.Split(0 if rank in (k, (k + 1) % size) else MPI.UNDEFINED) if size > 2
         else MPI.COMM_WORLD.Dup() for k in range(size)]
x = jnp.ones(100_000)
def run(comm, delay):
    time.sleep(delay)
    jax.jit(lambda x: jnp.sin(CALL).sum())(x).block_until_ready()
threads = [threading.Thread(target=run, args=[pairs[rank - k], 2 * k]) for k in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
"""


@pytest.mark.large
@pytest.mark.parametrize("ranks", [2, 3])
@pytest.mark.parametrize(
    "call",
    [
        "mpi.allreduce(jnp.cos(x), MPI.SUM, comm=comm)",
        "mpi.sendrecv(jnp.cos(x), x, 1 - comm.rank, 1 - comm.rank, comm=comm)",
    ],
    ids=["collective", "message"],
)
def test_programs_started_in_a_cycle_finish_or_name_the_remedy(launch, ranks, call):
    program = CYCLE_OF_THREADS.replace("CALL", call)
    starved = launch(ranks, "-c", program, seconds=120, PJRT_NPROC="1")
    assert starved.returncode == 0 or "set PJRT_NPROC" in starved.stderr, starved.stderr
    remedied = launch(ranks, "-c", program, seconds=120, PJRT_NPROC="2")
    assert remedied.returncode == 0, remedied.stderr


def test_a_grid_waits_for_a_slow_rank_while_another_has_exited(launch):
    program = """
import sys, time, tilework.dist as dist
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
some = MPI.COMM_WORLD.Split(min(rank, 1))
rank or sys.exit()
time.sleep(5 * (rank - 1))
print(dist.norm(dist.zeros((8, 8), grid=dist.Grid(some))))
"""
    result = launch(3, "-c", program)
    assert (result.returncode, result.stdout.replace("\n", "")) == (0, "0.00.0"), result.stderr


def test_slow_ranks_early_ends_and_caught_exits_are_no_faults(launch):
    program = """
if rank < 2:  # The first call of all.
    assert mpi.send(7, 1) is None if rank == 0 else mpi.recv(0, 0) == 7
try:
    sys.exit(1)
except SystemExit as error:
    assert error.code == 1
rank == 1 and time.sleep(4)
assert jax.grad(lambda w: mpi.bcast(w, 0))(1.0) == (0 if rank else 3)
if rank == 0:
    mpi.send(1, 1)
    sys.exit(0)
rank == 2 and time.sleep(4)
print(mpi.sendrecv(jnp.ones(100_000), 0, 0, 2) if rank == 1 else mpi.recv(jnp.ones(100_000), 1)[0].astype(int))
"""
    result = launch(3, "-c", PRELUDE + program)
    assert (result.returncode, result.stdout.replace("\n", "")) == (0, "11"), result.stderr


@pytest.mark.parametrize(
    ("program", "variables"),
    [
        ("import tilework.mpi as mpi; print(mpi.allreduce(1.0, MPI.SUM, comm=some))", {"TILEWORK_MPI_ALL_RANKS": "0"}),
        ("import tilework.jax as tw; print(tw.solve(np.eye(2)[some.rank, None], np.full(1, 2), comm=some)[0])", {}),
    ],
    ids=["calls", "solve"],
)
def test_some_ranks_may_do_without_us(launch, program, variables):
    start = "import numpy as np\nfrom mpi4py import MPI\nsome = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank // 2)\n"
    result = launch(3, "-c", f"{start}if some.size == 2: {program}", **variables)
    assert (result.returncode, result.stdout.replace("\n", "")) == (0, "2.02.0"), result.stderr


def test_a_jax_that_moves_calls_out_of_loops_is_refused_at_import(launch):
    program = """
import jax
from jax._src.interpreters import ad
def run_once(primals, tangents, *, jaxpr, **parameters):
    return jax.jvp(jax.extend.core.jaxpr_as_fun(jaxpr), primals, [ad.instantiate_zeros(t) for t in tangents])
ad.primitive_linearizations.pop(jax.lax.scan_p, None)
ad.primitive_jvps[jax.lax.scan_p] = run_once
import jax.extend, tilework.mpi
"""
    assert "would move or drop Tilework's MPI calls" in launch(None, "-c", program).stderr
