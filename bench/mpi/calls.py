"""Times one pattern of communication on the ranks of a job, and prints its calls a millisecond.

calls.py tilework|mpi4jax|mpi4py eager|jit|loop allreduce|sendrecv|halo ELEMENTS
calls.py tilework|mpi4jax growth allreduce CALLS    prints the megabytes that eager calls add to the process
"""

import importlib
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from mpi4py import MPI

jax.config.update("jax_enable_x64", True)
WORLD = MPI.COMM_WORLD
BEFORE, AFTER = (WORLD.rank - 1) % WORLD.size, (WORLD.rank + 1) % WORLD.size
BATCH_SECONDS, BATCHES = 0.2, 8
Step = Callable[[Any], Any]


def faces() -> list[tuple[Any, Any, int, int]]:
    """What is sent, where it arrives, its source and its destination, for a periodic grid cut along its first axis."""
    moves = []
    for axis in range(3):
        before, after = (BEFORE, AFTER) if axis == 0 else (WORLD.rank, WORLD.rank)
        rest = (slice(None),) * axis
        moves += [((*rest, -2), (*rest, 0), before, after), ((*rest, 1), (*rest, -1), after, before)]
    return moves


def step_in_numpy(pattern: str, like: Any) -> Step:
    spare = [like.copy()]

    def allreduce(x: Any) -> Any:
        WORLD.Allreduce(MPI.IN_PLACE, x)
        return x

    def sendrecv(x: Any) -> Any:
        WORLD.Sendrecv(x, AFTER, recvbuf=spare[0], source=BEFORE)
        x, spare[0] = spare[0], x
        return x

    def halo(x: Any) -> Any:
        for edge, ghosts, source, dest in faces():
            face = np.empty_like(x[ghosts], order="C")
            WORLD.Sendrecv(np.ascontiguousarray(x[edge]), dest, recvbuf=face, source=source)
            x[ghosts] = face
        return x

    return {"allreduce": allreduce, "sendrecv": sendrecv, "halo": halo}[pattern]


def step_in_jax(library: str, pattern: str) -> Step:
    mpi = importlib.import_module("tilework.mpi" if library == "tilework" else library)

    def halo_by_slices(x: Any) -> Any:
        for edge, ghosts, source, dest in faces():
            x = x.at[ghosts].set(mpi.sendrecv(x[edge], x[ghosts], source, dest))
        return x

    steps: dict[str, Step] = {
        "allreduce": lambda x: mpi.allreduce(x, MPI.SUM),
        "sendrecv": lambda x: mpi.sendrecv(x, x, BEFORE, AFTER),
        "halo": (lambda x: mpi.halo_exchange(x, periodic=True)) if library == "tilework" else halo_by_slices,
    }
    return steps[pattern]


def repeater(step: Step, way: str) -> Callable[[Any, int], Any]:
    def in_python(x: Any, calls: int) -> Any:
        for _ in range(calls):
            x = step(x)
        return x

    if way == "loop":
        return jax.jit(lambda x, calls: jax.lax.fori_loop(0, calls, lambda _, y: step(y), x), donate_argnums=0)
    step = jax.jit(step) if way == "jit" else step
    return in_python


def calls_a_millisecond(repeat: Callable[[Any, int], Any], x: Any) -> float:
    calls = 1
    rates: list[float] = []
    while len(rates) < BATCHES:
        WORLD.Barrier()
        start = time.perf_counter()
        x = jax.block_until_ready(repeat(x, calls))
        seconds = WORLD.allreduce(time.perf_counter() - start, MPI.MAX)
        if seconds < BATCH_SECONDS:
            calls *= 2
        else:
            rates.append(1e-3 * calls / seconds)
    return max(rates)


def megabytes_added(repeat: Callable[[Any, int], Any], x: Any, calls: int) -> float:
    x = repeat(x, 100)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    repeat(x, calls)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / 1e6


def main(library: str, way: str, pattern: str, size: str) -> None:
    n = 1 if way == "growth" else int(size)
    x: Any = np.random.default_rng(WORLD.rank).random((n // WORLD.size + 2, n + 2, n + 2) if pattern == "halo" else n)
    reference = step_in_numpy(pattern, x)
    repeat = repeater(reference, "eager") if library == "mpi4py" else repeater(step_in_jax(library, pattern), way)
    place: Step = np.array if library == "mpi4py" else jax.numpy.array
    np.testing.assert_allclose(np.asarray(repeat(place(x), 1)), reference(x))
    figure = megabytes_added(repeat, place(x), int(size)) if way == "growth" else calls_a_millisecond(repeat, place(x))
    if WORLD.rank == 0:
        print(figure)


if __name__ == "__main__":
    main(*sys.argv[1:])
