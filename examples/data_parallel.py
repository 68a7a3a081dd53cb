"""Trains a small network to tell two spirals apart, with the samples shared among the ranks.

    mpiexec -n 4 python examples/data_parallel.py

Every rank holds all the weights, and takes the same step by the sum of the ranks' gradients.
"""

import argparse
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import tilework.mpi as mpi
from mpi4py import MPI

jax.config.update("jax_enable_x64", True)
RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
SAMPLES, WIDTHS = 1000, (2, 32, 32, 1)
Layers = list[tuple[jax.Array, jax.Array]]


def spirals() -> tuple[np.ndarray, np.ndarray]:
    """This rank's points, and the sign of each one's spiral."""
    generator = np.random.default_rng(0)
    turns, signs = generator.uniform(0.1, 1.2, SAMPLES), generator.choice([-1, 1], SAMPLES)
    z = 2 * signs * turns * np.exp(2j * np.pi * turns)
    points = np.stack([z.real, z.imag], 1) + generator.normal(0, 0.05, (SAMPLES, 2))
    return points[RANK::SIZE], signs[RANK::SIZE]


def random_layers(seed: int) -> Layers:
    generator = np.random.default_rng(seed)
    return [(jnp.asarray(generator.normal(0, m**-0.5, (m, n))), jnp.zeros(n)) for m, n in itertools.pairwise(WIDTHS)]


def share_of_loss(layers: Layers, x: jax.Array, signs: jax.Array) -> jax.Array:
    for weights, bias in layers[:-1]:
        x = jax.nn.gelu(x @ weights + bias)
    weights, bias = layers[-1]
    return jax.nn.softplus(-signs * (x @ weights + bias)[:, 0]).sum() / SAMPLES


@jax.jit
def train(layers: Layers, velocity: Layers, x: jax.Array, signs: jax.Array) -> tuple[Layers, Layers, jax.Array]:
    loss, gradient = mpi.allreduce(jax.value_and_grad(share_of_loss)(layers, x, signs), MPI.SUM)
    velocity = jax.tree.map(lambda v, g: 0.9 * v - 0.1 * g, velocity, gradient)
    return jax.tree.map(jnp.add, layers, velocity), velocity, loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=500)
    steps = parser.parse_args().steps

    layers = mpi.bcast(random_layers(seed=RANK), root=0)
    velocity, samples = jax.tree.map(jnp.zeros_like, layers), spirals()
    for step in range(steps + 1):
        layers, velocity, loss = train(layers, velocity, *samples)
        if step % 50 == 0 and RANK == 0:
            print(f"step {step:4}: loss {loss:.6g}")


if __name__ == "__main__":
    main()
