"""Finds the vibration modes of a steel tuning fork by finite elements, and draws the one that sounds.

    python examples/tuning_fork.py [fork.svg]

The fork floats freely, so its stiffness is singular, and its three lowest modes are rigid motions.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import tilework as tw
from numpy.typing import NDArray

YOUNG, POISSON, DENSITY = 210e9, 0.3, 7850.0
STEP = 0.4e-3
"""The side of each square element, in metres."""
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def mesh() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The points, and the four corners of each element. Two prongs of 4 × 84 mm join a stem."""
    x, y = np.mgrid[0:340, 0:40] + 0.5
    is_steel = np.where(x < 100, abs(y - 20) < 5, (x < 130) | (abs(y - 20) > 10))
    corners = np.argwhere(is_steel)[:, None] + CORNERS
    points, elements = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    return STEP * points, elements.reshape(-1, 4)


def element_matrices() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The stiffness and the mass of a bilinear square in plane stress, by Gauss's rule."""
    hooke = YOUNG / (1 - POISSON**2) * np.array([[1, POISSON, 0], [POISSON, 1, 0], [0, 0, (1 - POISSON) / 2]])
    signs = 2 * CORNERS - 1
    stiffness, mass = np.zeros((8, 8)), np.zeros((8, 8))
    for point in itertools.product([-(3**-0.5), 3**-0.5], repeat=2):
        factors = (1 + signs * point) / 2
        along_x, along_y = (signs * factors[:, ::-1] / STEP).T
        strain = np.zeros((3, 8))
        strain[0, ::2] = strain[2, 1::2] = along_x
        strain[1, 1::2] = strain[2, ::2] = along_y
        motion = np.kron(factors.prod(axis=1), np.eye(2))
        stiffness += strain.T @ hooke @ strain * STEP**2 / 4
        mass += DENSITY * motion.T @ motion * STEP**2 / 4
    return stiffness, mass


def assemble(elements: NDArray[np.intp], local: NDArray[np.float64]) -> sp.csr_array:
    unknowns = (2 * elements[:, :, None] + [0, 1]).reshape(-1, 8)
    places = np.repeat(unknowns, 8, axis=1).ravel(), np.tile(unknowns, 8).ravel()
    return sp.csr_array((np.tile(local.ravel(), len(elements)), places))


def draw(points: NDArray[np.float64], elements: NDArray[np.intp], mode: NDArray[np.float64], title: str) -> str:
    """The fork at rest in grey, and over it the mode, redder where it moves more."""
    motion = mode.reshape(-1, 2)
    amplitude = np.linalg.norm(motion, axis=1)
    shares = amplitude[elements].mean(axis=1) / amplitude.max()

    def shape(places: NDArray[np.float64], chosen: NDArray[np.intp], colour: str) -> str:
        outline = "".join(
            "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in 1e3 * places[corners]) + "Z" for corners in chosen
        )
        return f'<path d="{outline}" fill="{colour}" stroke="{colour}" stroke-width="0.05"/>'

    moved = points + 3e-3 * motion / amplitude.max()
    bands = [
        shape(moved, elements[(10 * shares).astype(int) == k], f"rgb({40 + 21 * k},70,{220 - 19 * k})")
        for k in range(10)
    ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -14 144 38" width="1008" style="background:white">'
        f'<text y="-8" font-size="3.5" font-family="sans-serif">{title}</text>'
        f"{shape(points, elements, '#ddd')}{''.join(bands)}</svg>"
    )


def main(picture: str = "fork.svg") -> None:
    points, elements = mesh()
    stiffness, mass = (assemble(elements, local) for local in element_matrices())
    squares, modes = tw.sparse.eigsh(stiffness, 10, mass, which="SA")
    hertz = np.sqrt(abs(squares)) / (2 * np.pi)
    print(f"{stiffness.shape[0]} unknowns; frequencies in Hz:", *hertz.round())
    Path(picture).write_text(draw(points, elements, modes[:, 3], f"The first elastic mode, at {hertz[3]:.0f} Hz"))


if __name__ == "__main__":
    main(*sys.argv[1:])
