"""Checks that mpi4py, the launcher and our build fit together, and sees to the end of the job."""

import importlib
import os
import sys
from importlib.util import find_spec
from types import ModuleType, TracebackType

if not find_spec("mpi4py"):
    raise ImportError("this part of Tilework needs mpi4py: pip install 'tilework[mpi]'")

from mpi4py import MPI


def join(module: str) -> None:
    """Readies one of our modules that link MPI."""
    if not find_spec(module):
        raise ImportError(
            "Tilework was built without MPI. Install an MPI with its compiler wrappers, such as Debian's"
            " libopenmpi-dev, and reinstall with: pip install -C cmake.define.TILEWORK_MPI=ON '.[mpi]'"
        )
    native = importlib.import_module(module)
    _check_library(native)
    if sys.excepthook.__module__ != __name__:
        _end_the_job_on_exceptions(native)


def _check_library(native: ModuleType) -> None:
    if not MPI.Is_initialized():
        raise ImportError("Tilework needs MPI to be running: call MPI.Init_thread() before this import")
    loaded = f"{MPI.get_vendor()[0]} {'.'.join(map(str, MPI.get_vendor()[1]))}"
    if not native.shares_mpi(MPI.COMM_WORLD.handle):
        raise ImportError(
            f"Tilework was built for {native.built_for}, but mpi4py has loaded another library, {loaded}. Set"
            " MPI4PY_LIBMPI to the path of the first's libmpi, or rebuild Tilework with MPI_CXX_COMPILER set to the"
            " second's mpicxx."
        )
    launched = int(os.environ.get("OMPI_COMM_WORLD_SIZE") or os.environ.get("PMI_SIZE") or 1)
    if launched > 1 and MPI.COMM_WORLD.size == 1:
        raise ImportError(
            f"{launched} ranks were launched, but each is alone. Use the mpiexec that came with {loaded}."
        )


def _end_the_job_on_exceptions(native: ModuleType) -> None:
    """Otherwise this rank would wait in MPI_Finalize for ranks that are waiting for it."""
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if not MPI.Is_finalized() and MPI.COMM_WORLD.size > 1:
            sys.stdout.flush()
            native.abort_job(f"{kind.__name__}: {error}")

    sys.excepthook = hook
