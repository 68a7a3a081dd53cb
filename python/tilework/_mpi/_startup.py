"""Loads the native module, and tells JAX of it."""

import atexit
import warnings

from .. import _jaxlib, _job

_job.join("tilework._mpi._native")

import jax  # noqa: E402
from mpi4py import MPI  # noqa: E402

from . import _native  # noqa: E402

TARGET = "tilework_mpi"
"""What XLA calls our handlers."""


def has_cuda_support() -> bool:
    """Whether arrays on NVIDIA's GPUs can be sent."""
    return _jaxlib.GPU_BACK_END == "cuda"


def has_rocm_support() -> bool:
    """Whether arrays on AMD's GPUs can be sent."""
    return _jaxlib.GPU_BACK_END == "hip"


def has_sycl_support() -> bool:
    """Whether arrays on SYCL devices can be sent."""
    return _jaxlib.GPU_BACK_END == "sycl"


if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
    warnings.warn("XLA calls MPI from threads of its own, so MPI should be started with THREAD_MULTIPLE", stacklevel=2)
atexit.register(jax.effects_barrier)  # mpi4py stops MPI later than this.
_jaxlib.register(TARGET, _native.cpu_handler, _native.gpu_handler)
