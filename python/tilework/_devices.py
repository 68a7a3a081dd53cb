"""The steps that differ between a NumPy array and a GpuArray. Elsewhere, one stands in for the other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, as_array, as_output
from ._gpu import GpuArray, is_on_gpu, to_gpu


def as_either(x: Any) -> Any:
    return GpuArray.from_dlpack(x) if is_on_gpu(x) else as_array(x)


def as_either_output(x: Any, name: str) -> Any:
    return GpuArray.from_dlpack(x) if is_on_gpu(x) else as_output(x, name)


def gpu_of(*arrays: object) -> int | None:
    return next((x.gpu for x in arrays if isinstance(x, GpuArray)), None)


def address_of(x: Any) -> int:
    return x.address if isinstance(x, GpuArray) else int(x.ctypes.data)


def empty_beside(x: object, shape: Sequence[int], dtype: DTypeLike) -> Any:
    return GpuArray.empty(shape, dtype, x.gpu) if isinstance(x, GpuArray) else np.empty(shape, dtype)


def beside(x: object, other: Any) -> Any:
    """A host array moves to the GPU that `x` is on, if any."""
    return to_gpu(other, x.gpu) if isinstance(x, GpuArray) and not isinstance(other, GpuArray) else other


def on_host(x: Any) -> Array:
    return GpuArray.from_dlpack(x).numpy() if is_on_gpu(x) else as_array(x)


def shaped(x: Any, shape: Sequence[int]) -> Any:
    """A result on the host that has no axes becomes a scalar."""
    return x.reshape(shape) if isinstance(x, GpuArray) else x.reshape(shape)[()]


def first(x: Any, count: int) -> Any:
    """Along the last axis."""
    return x.first(count) if isinstance(x, GpuArray) else x[..., :count]


def finish_writing(x: object) -> None:
    """DLPack has no way to tell an array's own library that we are still writing to it."""
    if isinstance(x, GpuArray):
        _core.Stream.of(x.gpu).synchronize()
