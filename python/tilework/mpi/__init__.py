"""MPI for JAX arrays, eagerly and under every transformation. It has mpi4jax's names and signatures, and more."""

from . import _startup as _startup  # The first, since it explains why the others could not be imported.
from . import tokens
from ._elementwise import allreduce, barrier, bcast, exscan, reduce, scan
from ._halo import halo_exchange
from ._messages import recv, send, sendrecv
from ._parts import allgather, allgatherv, alltoall, alltoallv, gather, gatherv, reduce_scatter, scatter, scatterv
from ._requests import Request, iallreduce, irecv, isend, wait
from ._startup import has_cuda_support, has_rocm_support, has_sycl_support

__all__ = [
    "Request",
    "allgather",
    "allgatherv",
    "allreduce",
    "alltoall",
    "alltoallv",
    "barrier",
    "bcast",
    "exscan",
    "gather",
    "gatherv",
    "halo_exchange",
    "has_cuda_support",
    "has_rocm_support",
    "has_sycl_support",
    "iallreduce",
    "irecv",
    "isend",
    "recv",
    "reduce",
    "reduce_scatter",
    "scan",
    "scatter",
    "scatterv",
    "send",
    "sendrecv",
    "tokens",
    "wait",
]
