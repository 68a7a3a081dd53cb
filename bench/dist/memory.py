"""Prints the MB that the larger of two ranks needs beyond its half of A and of the factors.

Usage: memory.py COMMAND random|a.npy|a.txt N|MxN [FLAGS]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def write(path: Path, n: int) -> None:
    """A row at a time, since a child starts with its parent's peak."""
    rows = (np.random.default_rng(i).integers(-99, 99, n) for i in range(n))
    with path.open("wb") as file:
        if path.suffix == ".npy":
            np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (n, n)})
        for row in rows:
            file.write(
                row.astype("<f8").tobytes()
                if path.suffix == ".npy"
                else f"{' '.join(map(str, row.tolist()))}\n".encode()
            )


def main(command: str, source: str, size: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if source != "random":
            write(Path(folder, source), int(size))
        matrix = ["--random", size] if source == "random" else [f"{folder}/{source}"]
        subprocess.run(["mpiexec", "-n", "2", command, "solve", *matrix, *flags], check=True, stdout=subprocess.DEVNULL)
    m, n = (int(size.split("x")[k]) for k in (0, -1))
    print((1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss - 8 * m * n) / 1e6)


if __name__ == "__main__":
    main(*sys.argv[1:])
