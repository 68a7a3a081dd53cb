"""The suites for solves on two ranks."""

import sys
from collections.abc import Mapping
from ctypes.util import find_library
from pathlib import Path

from cases import Case, Contender, Suite
from mpi_suites import AS_ROOT

SCALAPACK_BLOCKS = "96,128,192"
"""In a sweep from 64 to 384, the best was always among these."""


def dist_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    program = build / "bin/bench_dist"

    def race(name: str, method: str, grid_rows: int) -> Case:
        job = ["mpiexec", "-n", 2, program]
        contenders = [
            Contender("Two ranks", [*job, "ranks", method, 8192, grid_rows, 0], AS_ROOT),
            Contender("Two threads", [program, "threads", method, 8192, 1, 0], AS_ROOT | {"TILEWORK_NUM_THREADS": "2"}),
        ]
        if has_scalapack:
            environment = AS_ROOT | {"BENCH_OPENBLAS": str(libraries["OpenBLAS"][0])}
            contenders.append(
                Contender("ScaLAPACK", [*job, "scalapack", method, 8192, grid_rows, SCALAPACK_BLOCKS], environment)
            )
        return Case(f"{name} on {grid_rows}×{2 // grid_rows}", contenders)

    def memory(name: str, source: str, *arguments: object) -> Case:
        command = [sys.executable, Path(__file__).parent / "dist/memory.py", build / "bin/tilework", source, *arguments]
        return Case(name, [Contender("Tilework", command, AS_ROOT)])

    has_scalapack = "OpenBLAS" in libraries and find_library("scalapack-openmpi") is not None
    solves = [race(name, name.lower(), rows) for name in ("LU", "Cholesky") for rows in (1, 2)]
    peaks = [
        memory("LU on 1×2", "random", 8192, "--grid", "1x2"),
        memory("LU on 2×1", "random", 8192, "--grid", "2x1"),
        memory("Cholesky on 2×1", "random", 8192, "--grid", "2x1", "--method", "cholesky"),
        memory("QR on 2×1", "random", 8192, "--grid", "2x1", "--method", "qr"),
        memory("QR of 262144×256", "random", "262144x256"),
        memory("LU from .npy", "a.npy", 8192),
        memory("LU from text", "a.txt", 8192),
    ]
    rivals = ["Two threads", "ScaLAPACK"] if has_scalapack else ["Two threads"]
    return [
        Suite("ranks", "A solve of 8192 on two ranks", "GFLOP/s", solves, threaded=False, against=rivals),
        Suite("share", "A rank's memory beyond its share", "MB", peaks, threaded=False),
    ]
