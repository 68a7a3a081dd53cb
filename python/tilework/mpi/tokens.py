"""The operations as mpi4jax had them up to 0.7: each also takes `token=None`, and returns `(result, token)`.

Calls keep their order whatever happens to the tokens.
"""

import functools
from collections.abc import Callable
from typing import Any

import jax

from .._mpi import _elementwise, _messages, _parts
from .._mpi._startup import has_cuda_support, has_sycl_support

__all__ = [
    "allgather",
    "allreduce",
    "alltoall",
    "barrier",
    "bcast",
    "gather",
    "has_cuda_support",
    "has_sycl_support",
    "recv",
    "reduce",
    "scan",
    "scatter",
    "send",
    "sendrecv",
]


def _with_token(function: Callable[..., Any], has_result: bool = True) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, token: Any = None, **options: Any) -> Any:
        result = function(*arguments, **options)
        token = jax.lax.create_token() if token is None else token
        return (result, token) if has_result else token

    return call


allgather = _with_token(_parts.allgather)
allreduce = _with_token(_elementwise.allreduce)
alltoall = _with_token(_parts.alltoall)
barrier = _with_token(_elementwise.barrier, has_result=False)
bcast = _with_token(_elementwise.bcast)
gather = _with_token(_parts.gather)
recv = _with_token(_messages.recv)
reduce = _with_token(_elementwise.reduce)
scan = _with_token(_elementwise.scan)
scatter = _with_token(_parts.scatter)
send = _with_token(_messages.send, has_result=False)
sendrecv = _with_token(_messages.sendrecv)
