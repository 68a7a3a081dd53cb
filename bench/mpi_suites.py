"""The suites for MPI in JAX, on two ranks."""

import sys
from pathlib import Path

from cases import Case, Contender, Suite

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
"""Open MPI must be told that it may run in a container."""


def mpi_suites(build: Path) -> list[Suite]:
    environment = AS_ROOT | {"PYTHONPATH": str(build / "python")}

    def case(name: str, *arguments: object, libraries: tuple[str, ...] = ("Tilework", "mpi4jax", "mpi4py")) -> Case:
        job = ["mpiexec", "-n", 2, sys.executable, Path(__file__).parent / "mpi/calls.py"]
        return Case(name, [Contender(who, [*job, who.lower(), *arguments], environment) for who in libraries])

    calls = [
        case("allreduce of 8 bytes, eager", "eager", "allreduce", 1),
        case("allreduce of 8 bytes, a jit call each", "jit", "allreduce", 1),
        case("allreduce of 8 bytes, in a loop", "loop", "allreduce", 1),
        case("allreduce of 8 MiB, in a loop", "loop", "allreduce", 2**20),
        case("sendrecv of 8 MiB, in a loop", "loop", "sendrecv", 2**20),
        case("Halo of a 256³ grid, in a loop", "loop", "halo", 256),
    ]
    growth = case("100,000 calls of allreduce", "growth", "allreduce", 100_000, libraries=("Tilework",))
    return [
        Suite("mpi", "MPI on two ranks", "Calls/ms", calls, threaded=False, against=["mpi4jax", "mpi4py"]),
        Suite("eager", "Memory that eager calls add", "MB", [growth], threaded=False),
    ]
