"""Finds where a plate was heated from its temperature some time later, by differentiating a distributed solver.

    mpiexec -n 4 python examples/heat_source.py

Each rank holds one block of the plate. The gradient's own messages are the transposes of the halo exchanges.
"""

import argparse
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import tilework.mpi as mpi
from mpi4py import MPI

jax.config.update("jax_enable_x64", True)
PLATE = MPI.COMM_WORLD.Create_cart(MPI.Compute_dims(MPI.COMM_WORLD.size, 2))


def temperature(source: jax.Array, steps: int) -> jax.Array:
    """After a unit of time, on a plate that starts cold and whose edge stays so."""

    def step(u: jax.Array, _: None) -> tuple[jax.Array, None]:
        u = mpi.halo_exchange(u, corners=False, comm=PLATE)
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return jnp.pad(0.2 * (u[1:-1, 1:-1] + around) + source / steps, 1), None

    return jax.lax.scan(step, jnp.pad(jnp.zeros_like(source), 1), length=steps)[0][1:-1, 1:-1]


def recover(measured: jax.Array, steps: int, iterations: int) -> tuple[jax.Array, jax.Array]:
    """The source, by projected gradient descent with momentum, and the misfit at each iteration."""

    def misfit(source: jax.Array) -> jax.Array:
        return mpi.allreduce(((temperature(source, steps) - measured) ** 2).sum() / 2, MPI.SUM, comm=PLATE)

    def descend(state: tuple[jax.Array, jax.Array], _: None) -> tuple[tuple[jax.Array, jax.Array], jax.Array]:
        source, previous = state
        ahead = source + 0.9 * (source - previous)
        value, gradient = jax.value_and_grad(misfit)(ahead)
        return (jnp.maximum(ahead - gradient, 0), source), value

    (source, _), misfits = jax.lax.scan(descend, (jnp.zeros_like(measured),) * 2, length=iterations)
    return source, misfits


def assemble(block: jax.Array) -> np.ndarray:
    """The whole plate, on every rank."""
    blocks = np.reshape(mpi.allgather(block, comm=PLATE), (*PLATE.dims, *block.shape))
    return np.block([list(row) for row in blocks])


def draw(fields: dict[str, np.ndarray], path: Path) -> None:
    """Side by side, each from black through red to white."""
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {330 * len(fields)} 350" font-family="sans-serif">']
    for place, (title, field) in enumerate(fields.items()):
        colours = (255 * np.clip(3 * field[..., None] / field.max() - [0, 1, 2], 0, 1)).astype(np.uint8)
        parts.append(f'<text x="{330 * place + 15}" y="25">{title}</text>')
        parts.append(
            f'<g transform="translate({330 * place + 15} 35) scale({300 / len(field)})" shape-rendering="crispEdges">'
        )
        for i, j in np.ndindex(field.shape):
            parts.append(f'<rect x="{j}" y="{i}" width="1" height="1" fill="#{colours[i, j].tobytes().hex()}"/>')
        parts.append("</g>")
    path.write_text("\n".join([*parts, "</svg>\n"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=int, default=96, help="cells along a side")
    parser.add_argument("--iterations", type=int, default=200)
    parser.add_argument("--picture", type=Path, default=Path("heat_source.svg"))
    parser.add_argument("--save", type=Path, help="a .npy file for the recovered source")
    arguments = parser.parse_args()
    if any(arguments.size % ranks for ranks in PLATE.dims):
        parser.error(f"--size must be a multiple of {PLATE.dims[0]} and of {PLATE.dims[1]}")

    centres = (np.arange(arguments.size) + 0.5) / arguments.size
    y, x = np.ix_(*(np.split(centres, ranks)[place] for ranks, place in zip(PLATE.dims, PLATE.coords, strict=True)))
    spot, ring = np.hypot(x - 0.3, y - 0.3), np.hypot(x - 0.62, y - 0.65) - 0.18
    source = jnp.exp(-((spot / 0.07) ** 2)) + 0.6 * jnp.exp(-((ring / 0.03) ** 2))
    steps = arguments.size**2 // 50 + 1
    measured = temperature(source, steps)
    found, misfits = recover(measured, steps, arguments.iterations)

    fields = {"Source": assemble(source), "Temperature": assemble(measured), "Recovered source": assemble(found)}
    if PLATE.rank == 0:
        draw(fields, arguments.picture)
        print(f"The misfit fell from {misfits[0]:.3g} to {misfits[-1]:.3g}; see {arguments.picture}")
        if arguments.save:
            np.save(arguments.save, fields["Recovered source"])


if __name__ == "__main__":
    main()
