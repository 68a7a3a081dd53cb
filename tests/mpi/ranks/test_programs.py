"""Seeded random programs and their derivatives, against one process that computes the same function of all ranks."""

import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tilework.mpi as mpi
from jax import lax
from mpi4py import MPI
from numpy.testing import assert_allclose

RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
BEFORE, AFTER, LAST = (RANK - 1) % SIZE, (RANK + 1) % SIZE, SIZE - 1
NUMBERS = 400
"""How many each rank sends ahead, for the next one to receive in its program."""


def rows(x):
    return jnp.arange(SIZE)[:, None] + 0 * lax.stop_gradient(x)


# This rank's call, and the same on an array with a row for each rank.
CALLS = {
    "allreduce": (lambda x: mpi.allreduce(x, MPI.SUM, adjoint="sum"), lambda x: x.sum(0) + 0 * x),
    "bcast": (lambda x: mpi.bcast(x, LAST), lambda x: x[LAST] + 0 * x),
    "reduce": (lambda x: mpi.reduce(x, MPI.SUM, 0), lambda x: jnp.where(rows(x) == 0, x.sum(0), x)),
    "scan": (lambda x: mpi.scan(x, MPI.SUM), lambda x: x.cumsum(0)),
    "allgather": (lambda x: mpi.allgather(x)[AFTER], lambda x: jnp.roll(x, -1, 0)),
    "ring": (lambda x: mpi.sendrecv(x, x, BEFORE, AFTER, sendtag=1, recvtag=1), lambda x: jnp.roll(x, 1, 0)),
    "ring from a constant": (
        lambda x: mpi.sendrecv(x if RANK else np.ones(3), x, BEFORE, AFTER, sendtag=1, recvtag=1),
        lambda x: jnp.roll(jnp.where(rows(x) == 0, 1, x), 1, 0),
    ),
}
OPERANDS = "state", "state", "parameter", "constant", "stopped"


def make_program(dice, depth, is_mapped=False):
    def statement():
        if depth == 0 or dice.random() < 0.3:
            if not is_mapped and dice.random() < 0.3:
                return ("recv",)
            return "call", dice.choice(list(CALLS)), dice.choice(OPERANDS), dice.random() < 0.8
        kind = dice.choice(["scan", "scan", "cond", "checkpoint", "jit", "vmap", "ignored"])
        return kind, *(make_program(dice, depth - 1, is_mapped or kind == "vmap") for _ in range(1 + (kind == "cond")))

    return [statement() for _ in range(dice.randint(1, 2))]


def run(program, w, state, is_whole):
    """The state is an array, and the count of the numbers received."""
    for kind, *details in program:
        x, count = state
        first, second = (lambda s, w=w, k=k, details=details: run(details[k], w, s, is_whole) for k in (0, 1))
        if kind == "recv":
            state = jnp.sin(x + w * (count if is_whole else mpi.recv(0.0, BEFORE, tag=0))), count + 1
        elif kind == "call":
            name, operand, is_used = details
            constant = np.cos(np.arange(3) + (np.arange(SIZE)[:, None] if is_whole else RANK))
            value = {"state": x, "parameter": w, "constant": constant, "stopped": lax.stop_gradient(x)}[operand]
            result = CALLS[name][is_whole](value)
            state = jnp.sin(x * w + 0.5 * result if is_used else x + w), count
        elif kind == "scan":
            state = lax.scan(lambda s, _, first=first: (first(s), None), state, length=2)[0]
        elif kind == "cond":
            total = lax.stop_gradient(x).sum()
            state = lax.cond(
                jnp.sin(9 * (total if is_whole else mpi.allreduce(total, MPI.SUM))) > 0, first, second, state
            )
        elif kind == "ignored":  # By every other rank.
            y, count = first(state)
            state = (jnp.where(rows(x) % 2, x, y) if is_whole else x if RANK % 2 else y), count
        elif kind == "vmap":
            lanes = jax.vmap(lambda y, first=first, count=count: first((y, count))[0])(jnp.stack([x, 0.5 - x]))
            state = lanes[0] * lanes[1], count
        else:
            state = getattr(jax, kind)(first)(state)
    return state


def derivatives(program, is_whole, way):
    def loss(w):
        x, count = run(program, w, (jnp.cos(w), jnp.zeros(())), is_whole)
        return (x**2).sum(-1), count

    def gradient(w):
        return jax.grad(lambda w: (lambda losses, count: (losses.sum(), count))(*loss(w)), has_aux=True)(w)

    if way == "backward":
        return gradient
    return lambda w: jax.jvp(loss if way == "forward" else gradient, (w,), (jnp.sin(3 * w),), has_aux=True)[1:]


def seeds(quick, thorough):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.large) for seed in range(quick, thorough))]


@pytest.mark.parametrize("seed", seeds(18, 150))
def test_derivatives_are_those_of_one_process(seed):
    dice = random.Random(seed)
    program = make_program(dice, 3)
    way = dice.choice(["backward", "backward", "backward", "forward", "second"])
    if way == "second" and "ignored" in str(program):  # That is refused, as test_endings.py shows.
        way = "backward"
    w = np.random.default_rng(seed).uniform(-1, 1, (SIZE, 3))
    expected, count = jax.jit(derivatives(program, True, way))(w)

    requests = [mpi.isend(float(k), AFTER) for k in range(NUMBERS)]
    function = derivatives(program, False, way)
    found, _ = (function if seed % 6 == 0 else jax.jit(function))(w[RANK])
    assert_allclose(found, expected[RANK], rtol=1e-8, atol=1e-10, err_msg=f"{way} of {program}")
    assert [mpi.recv(0.0, BEFORE, tag=0) for _ in range(int(count), NUMBERS)][0] == count, program
    mpi.wait(requests)
