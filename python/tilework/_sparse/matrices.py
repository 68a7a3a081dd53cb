"""The arguments of the sparse functions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .._arrays import Array, DType, as_array, converted, is_sparse
from .._linalg.matrices import inexact


class Compressed(NamedTuple):
    by_rows: bool
    shape: tuple[int, int]
    pointers: Array
    indices: Array
    values: Array

    def astype(self, dtype: DType) -> "Compressed":
        return self._replace(values=np.require(self.values, dtype, ["C", "A"]))


def _integers(call: str, name: str, given: Any) -> Array:
    array = as_array(given)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and array.size > 0):
        raise TypeError(f"{call}: the matrix's {name} must be a vector of integers")
    return np.require(array, np.int32 if array.dtype == np.int32 else np.int64, ["C", "A"])


def compressed(call: str, a: Any) -> Compressed:
    if isinstance(a, Compressed):
        return a
    if not is_sparse(a):
        raise TypeError(f"{call}: the matrix is a {type(a).__name__}, but must be sparse; see tilework.linalg")
    if len(a.shape) != 2:
        raise LinAlgError(f"{call}: the matrix has shape {a.shape}, but must have two axes")
    if a.format not in ("csr", "csc"):
        a = a.tocsc()
    values = as_array(a.data)
    pointers, indices = _integers(call, "indptr", a.indptr), _integers(call, "indices", a.indices)
    matrix = Compressed(a.format == "csr", (int(a.shape[0]), int(a.shape[1])), pointers, indices, values)
    return matrix.astype(inexact(call, values.dtype))


def square(call: str, a: Any) -> Compressed:
    matrix = compressed(call, a)
    if matrix.shape[0] != matrix.shape[1]:
        raise LinAlgError(f"{call}: the matrix has shape {matrix.shape}, but must be square; lstsq and lsqr take any")
    return matrix


def columns(call: str, b: Any, shape: tuple[int, int], axis: int = 0) -> Array:
    """A vector or a matrix, with as many rows as that axis of the sparse one has."""
    array: Array = b.toarray() if is_sparse(b) else as_array(b)
    if array.ndim not in (1, 2) or len(array) != shape[axis]:
        raise ValueError(
            f"{call}: the matrix has shape {shape}, so the other operand must be a vector or a matrix of"
            f" {shape[axis]} rows, but has shape {array.shape}"
        )
    return converted(array, inexact(call, array.dtype))


def choice(call: str, name: str, value: object, choices: Sequence[object]) -> int:
    if value not in choices:
        raise ValueError(f"{call}: {name} is {value!r}, but must be one of {', '.join(map(repr, choices))}")
    return choices.index(value)
