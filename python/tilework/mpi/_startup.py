"""Checks that JAX, mpi4py, the launcher and our build fit together, and sees to the end of the job."""

import atexit
import os
import re
import sys
from importlib.util import find_spec
from types import TracebackType

if not (find_spec("jax") and find_spec("mpi4py")):
    raise ImportError("tilework.mpi needs JAX and mpi4py: pip install 'tilework[mpi]'")
if not find_spec("tilework.mpi._native"):
    raise ImportError(
        "Tilework was built without MPI, or without jaxlib's headers. Install an MPI with its compiler wrappers, such"
        " as Debian's libopenmpi-dev, and reinstall with: pip install -C cmake.define.TILEWORK_MPI=ON '.[mpi]'"
    )

import jax
import jaxlib.version
from mpi4py import MPI

from . import _native

TARGET = "tilework_mpi"
"""What XLA calls our handlers."""


def has_cuda_support() -> bool:
    """Whether arrays on NVIDIA's GPUs can be sent."""
    return _native.gpu_back_end == "cuda"


def has_rocm_support() -> bool:
    """Whether arrays on AMD's GPUs can be sent."""
    return _native.gpu_back_end == "hip"


def has_sycl_support() -> bool:
    """Whether arrays on SYCL devices can be sent."""
    return _native.gpu_back_end == "sycl"


def _check_jaxlib() -> None:
    def release(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)[:3]]

    installed = jaxlib.version.__version__
    if release(installed) < release(_native.jaxlib_version):
        raise ImportError(
            f"tilework.mpi was built for jaxlib {_native.jaxlib_version} and later, but this is {installed}."
            " Upgrade JAX, or rebuild Tilework with this one."
        )


def _check_mpi() -> None:
    if not MPI.Is_initialized():
        raise ImportError("tilework.mpi needs MPI to be running: call MPI.Init_thread() before importing it")
    loaded = f"{MPI.get_vendor()[0]} {'.'.join(map(str, MPI.get_vendor()[1]))}"
    if not _native.shares_mpi(MPI.COMM_WORLD.handle):
        raise ImportError(
            f"tilework.mpi was built for {_native.built_for}, but mpi4py has loaded another library, {loaded}. Set"
            " MPI4PY_LIBMPI to the path of the first's libmpi, or rebuild Tilework with MPI_CXX_COMPILER set to the"
            " second's mpicxx."
        )
    launched = int(os.environ.get("OMPI_COMM_WORLD_SIZE") or os.environ.get("PMI_SIZE") or 1)
    if launched > 1 and MPI.COMM_WORLD.size == 1:
        raise ImportError(
            f"{launched} ranks were launched, but each is alone. Use the mpiexec that came with {loaded}."
        )


def _end_the_job_on_exceptions() -> None:
    """Otherwise this rank would wait in MPI_Finalize for ranks that are waiting for it."""
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if not MPI.Is_finalized() and MPI.COMM_WORLD.size > 1:
            sys.stdout.flush()
            _native.abort_job(f"{kind.__name__}: {error}")

    sys.excepthook = hook


_check_jaxlib()
_check_mpi()
_end_the_job_on_exceptions()
atexit.register(jax.effects_barrier)  # mpi4py stops MPI later than this.
jax.ffi.register_ffi_target(TARGET, _native.cpu_handler, platform="cpu")
if has_cuda_support() or has_rocm_support():
    jax.ffi.register_ffi_target(TARGET, _native.gpu_handler, platform="CUDA" if has_cuda_support() else "ROCM")
