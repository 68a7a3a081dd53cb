"""Turning what callers pass into arrays that the library reads in place."""

from types import SimpleNamespace
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _dlpack
from ._gpu import GpuArray, is_on_gpu


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Operand: TypeAlias = ArrayLike | SupportsDLPack
Compressed: TypeAlias = tuple[bool, tuple[int, int], Array, Array, Array]
"""A sparse matrix: whether its rows are compressed, its shape, and its pointers, indices and values."""
EigenRequest: TypeAlias = tuple[int, int, complex | None, float, int, int | None, Array | None, int]
"""The count, which, the shift, the tolerance, ncv, the limit on restarts, the first vector and the seed."""
Outcome: TypeAlias = tuple[str, str]
"""How an iteration ended: its name, and a message."""


def _from_dlpack(x: Any) -> Array:
    """NumPy's own lacks the narrow types, and in most releases makes every array read-only."""
    if (kind := int(x.__dlpack_device__()[0])) not in _dlpack.HOST_MEMORY:
        raise BufferError(f"the array is on a device of DLPack's kind {kind}; copy it to the host")
    owner, address, shape, strides, dtype, is_read_only = _dlpack.take(x)
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {"version": 3, "data": (address, is_read_only), "typestr": f"|V{dtype.itemsize}", "shape": shape}
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=interface | {"strides": strides})).view(dtype)


def is_sparse(x: Any) -> bool:
    return hasattr(x, "indptr") or hasattr(x, "tocsc")


def as_array(x: Any) -> Array:
    """A NumPy array over the memory of `x`, if it has any."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, np.ndarray) and isinstance(x, np.ma.MaskedArray):
        raise TypeError("the array's mask would be ignored; pass its compressed() or filled() items")
    if is_on_gpu(x):
        raise TypeError("this function takes arrays on the host, but one is on a GPU")
    if is_sparse(x):
        raise TypeError(
            "the matrix is sparse: use tilework.sparse (spsolve, lstsq, factorize, matmul), or its toarray()"
        )
    dtype = getattr(x, "dtype", None)
    is_narrow = isinstance(dtype, np.dtype) and "float" in dtype.name and dtype.char not in "efdg"
    if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray) and not is_narrow:  # JAX has those in `__array__`.
        return _from_dlpack(x)
    return np.frombuffer(x, np.uint8) if isinstance(x, bytes) else np.asarray(x)


def as_output(x: Any, name: str) -> Array:
    """The same for memory that is to be written, which a list, for one, does not have."""
    array = as_array(x if hasattr(x, "__dlpack__") else memoryview(x))
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    return array


def is_usable(a: Array, dtype: DType) -> bool:
    """Whether the kernels can take `a` as it lies: they count strides in elements."""
    return a.dtype == dtype and a.flags.aligned and (dtype.kind != "c" or not any(s % a.itemsize for s in a.strides))


def converted(a: Array, dtype: DType) -> Array:
    return a if is_usable(a, dtype) else a.astype(dtype)


def broadcast(a: Any, shape: tuple[int, ...]) -> Any:
    return a._rearranged(lambda x: np.broadcast_to(x, shape)) if isinstance(a, GpuArray) else np.broadcast_to(a, shape)


def stacked(call: str, *stacks: Array) -> tuple[Array, ...]:
    """The stacks of matrices, with the axes that count them broadcast to one shape."""
    try:
        counts = np.broadcast_shapes(*(stack.shape[:-2] for stack in stacks))
    except ValueError:
        shapes = " and ".join(str(stack.shape) for stack in stacks)
        raise ValueError(f"{call}: the stacks of shapes {shapes} cannot be broadcast together") from None
    return tuple(broadcast(stack, counts + stack.shape[-2:]) for stack in stacks)
