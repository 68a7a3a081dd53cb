"""MPI for JAX arrays, eagerly and under every transformation. It has mpi4jax's names and signatures, and more."""

from .._mpi import _ranks
from .._mpi._elementwise import allreduce, barrier, bcast, exscan, reduce, scan
from .._mpi._halo import halo_exchange
from .._mpi._messages import recv, send, sendrecv
from .._mpi._parts import allgather, allgatherv, alltoall, alltoallv, gather, gatherv, reduce_scatter, scatter, scatterv
from .._mpi._requests import Request, iallreduce, irecv, isend, wait
from .._mpi._startup import has_cuda_support, has_rocm_support, has_sycl_support
from . import tokens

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

_ranks.make_default()
