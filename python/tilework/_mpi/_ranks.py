"""Communicators, and the ranks and tags that address a call."""

import operator
import os
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
from mpi4py import MPI

from . import _native, _order
from ._startup import has_sycl_support

Integer: TypeAlias = int | jax.Array
"""An array here is a traced scalar."""

LARGEST_TAG: int = MPI.COMM_WORLD.Get_attr(MPI.TAG_UB)  # type: ignore[assignment]


class Envelope(NamedTuple):
    root: Integer = 0
    dest: Integer = MPI.PROC_NULL
    source: Integer = MPI.PROC_NULL
    sendtag: Integer = 0
    recvtag: Integer = MPI.ANY_TAG


def _switch(variable: str) -> bool | None:
    """As mpi4jax reads its own."""
    return os.environ[variable].lower() in ("1", "true", "on") if os.environ.get(variable) else None


class Ranks:
    """What we know of one of mpi4py's communicators. MPI keeps it as an attribute, and so it follows the handle."""

    def __init__(self, comm: MPI.Comm) -> None:
        gpu_aware = _switch("MPI4JAX_USE_SYCL_MPI" if has_sycl_support() else "MPI4JAX_USE_CUDA_MPI")
        self.native = _native.borrow(comm.handle, gpu_aware, bool(_switch("MPI4JAX_DEBUG")))
        self.rank, self.size = comm.rank, comm.size

    def __repr__(self) -> str:
        return f"rank {self.rank} of {self.size}"

    def checked(self, name: str, what: str, rank: Any, *wildcards: int) -> Integer:
        return _integer(name, what, rank, self.size - 1, wildcards)


def checked_tag(name: str, what: str, tag: Any, *wildcards: int) -> Integer:
    return _integer(name, what, tag, LARGEST_TAG, wildcards)


def _integer(name: str, what: str, value: Any, largest: int, wildcards: tuple[int, ...]) -> Integer:
    if isinstance(value, jax.core.Tracer) and value.shape == () and jnp.issubdtype(value.dtype, jnp.integer):
        return jnp.asarray(value, jnp.int32)
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: {what} is {value!r}, but must be an integer") from None
    if not 0 <= number <= largest and number not in wildcards:
        raise ValueError(f"{name}: {what} is {number}, but must be from 0 to {largest}")
    return number


_KEY = MPI.Comm.Create_keyval(delete_fn=lambda comm, key, ranks: ranks.native.release())
_ALL_RANKS_IMPORT = _switch("TILEWORK_MPI_ALL_RANKS") is not False
_default: Ranks | None = None


def open_side_channel() -> None:
    """Collective over COMM_WORLD, the first time."""
    if _ALL_RANKS_IMPORT:
        _order.wait_for_turn()
        _native.open_side_channel()


def make_default() -> None:
    """Collective over COMM_WORLD. In a clone, our messages cannot meet those that the program sends with mpi4py."""
    global _default
    open_side_channel()
    if _ALL_RANKS_IMPORT:
        _default = ranks_of("import", MPI.COMM_WORLD.Clone())


def ranks_of(name: str, comm: MPI.Comm | None) -> Ranks:
    if comm is None:
        if _default is None:
            raise ValueError(f"{name}: with TILEWORK_MPI_ALL_RANKS=0 there is no default communicator; give comm")
        return _default
    if not isinstance(comm, MPI.Intracomm):
        raise TypeError(f"{name}: comm is {comm!r}, but must be one of mpi4py's intracommunicators")
    if not comm:
        raise ValueError(f"{name}: comm is null or has been freed")
    ranks = comm.Get_attr(_KEY)
    if not isinstance(ranks, Ranks):
        comm.Set_attr(_KEY, ranks := Ranks(comm))
    return ranks
