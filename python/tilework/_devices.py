"""The steps that differ between a NumPy array and a GpuArray. Elsewhere, one stands in for the other."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, as_array, as_output
from ._gpu import GpuArray, is_on_gpu, return_loans, to_gpu

_Function = TypeVar("_Function", bound=Callable[..., Any])


def as_either(x: Any) -> Any:
    if type(x) is np.ndarray:
        return x
    return GpuArray.from_dlpack(x) if is_on_gpu(x) else as_array(x)


def as_either_output(x: Any, name: str) -> Any:
    if not is_on_gpu(x):
        return as_output(x, name)
    array = GpuArray.from_dlpack(x)
    if array._is_read_only:
        raise ValueError(f"{name} is read-only")
    return array


def gpu_of(*arrays: object) -> int | None:
    gpus = sorted({x.gpu for x in arrays if isinstance(x, GpuArray)})
    if len(gpus) > 1:
        raise ValueError(f"the arrays are on gpu:{gpus[0]} and gpu:{gpus[1]}, but must share one")
    return gpus[0] if gpus else None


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


def together(*operands: Any) -> list[Any]:
    """If any is on a GPU, then all of them there."""
    arrays = [as_either(x) for x in operands]
    gpu = gpu_of(*arrays)
    return arrays if gpu is None else [x if isinstance(x, GpuArray) else to_gpu(x, gpu) for x in arrays]


def computed_on_host(function: _Function) -> _Function:
    """Lets a function take arrays that are on a GPU. Its results then go there."""

    def send(result: Any, gpu: int) -> Any:
        if isinstance(result, tuple):
            return getattr(result, "_make", tuple)(send(part, gpu) for part in result)
        return to_gpu(result, gpu)

    def fetch(x: Any) -> Any:
        return on_host(x) if is_on_gpu(x) else x

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        for there in (*arguments, *options.values()) if options else arguments:
            if type(there) is not np.ndarray and is_on_gpu(there):
                break
        else:
            return function(*arguments, **options)
        result = function(*map(fetch, arguments), **{name: fetch(x) for name, x in options.items()})
        return send(result, there.__dlpack_device__()[1])

    return cast(_Function, call)


def finish(*arrays: object) -> None:
    """Waits for our work on arrays whose owners cannot be told of it: those that we write, and those on the host."""
    if (gpu := gpu_of(*arrays)) is not None:
        _core.Stream.of(gpu).synchronize()
        return_loans()
