"""Whatever stands for a matrix in an iteration, and the preconditioners."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._arrays import Array, DType, Operand, as_array, converted, is_sparse
from .._linalg.matrices import inexact
from .direct import Factorization
from .matrices import Compressed, columns, compressed, square

Product: TypeAlias = Callable[[Array], Any]


def _in_parts(product: Product, x: Array) -> Any:
    """A real operator's product with complex vectors."""
    return as_array(product(np.asfortranarray(x.real))) + np.complex64(1j) * product(np.asfortranarray(x.imag))


class Preconditioner:
    """An approximation of A⁻¹, for the `M` of these solvers or of SciPy's."""

    def __init__(
        self,
        kind: str,
        a: Any,
        block_size: int | None = None,
        dropping: tuple[float, float] = (0, 1),
        near_null_space: Operand | None = None,
    ) -> None:
        matrix = square(kind, a)
        vectors = None if near_null_space is None else columns(kind, near_null_space, matrix.shape)
        if vectors is not None:
            if vectors.dtype.kind == "c":
                matrix = matrix.astype(np.promote_types(matrix.values.dtype, np.complex64))
            vectors = converted(vectors, matrix.values.dtype)
        self.kind, self.shape, self.dtype = kind, matrix.shape, matrix.values.dtype
        self._native = _core.SparseOperator.precondition(
            matrix, kind, operator.index(block_size or 0), *dropping, vectors
        )

    def matvec(self, x: Operand) -> Array:
        """The product with a vector or a matrix."""
        given = columns(self.kind, x, self.shape)
        if given.dtype.kind == "c" and self.dtype.kind != "c":
            return as_array(_in_parts(self.matvec, given))
        product = np.empty(given.shape, self.dtype, order="F")
        self._native.apply(np.require(given, self.dtype, ["F", "A"]), product)
        return product

    matmat = __matmul__ = __call__ = matvec

    def __repr__(self) -> str:
        return f"<Preconditioner of {self.shape[0]}×{self.shape[1]} {self.dtype}: {self.kind}>"


def jacobi(a: Any) -> Preconditioner:
    """Divides by the diagonal."""
    return Preconditioner("jacobi", a)


def block_jacobi(a: Any, block_size: int | None = None) -> Preconditioner:
    """Multiplies by the inverses of the diagonal blocks, which by default are the runs of rows with one pattern."""
    return Preconditioner("block_jacobi", a, block_size)


def incomplete_cholesky(a: Any, drop_tol: float = 1e-3, fill_factor: float = 2) -> Preconditioner:
    """For a Hermitian definite matrix. The factors have at most about `fill_factor` times A's entries."""
    return Preconditioner("incomplete_cholesky", a, dropping=(float(drop_tol), float(fill_factor)))


def incomplete_lu(a: Any, drop_tol: float = 1e-3, fill_factor: float = 2) -> Preconditioner:
    """Threshold ILU, after a weighted matching has put large entries on the diagonal."""
    return Preconditioner("incomplete_lu", a, dropping=(float(drop_tol), float(fill_factor)))


def multigrid(a: Any, near_null_space: Operand | None = None, block_size: int | None = None) -> Preconditioner:
    """A V-cycle of smoothed aggregation. For a solid, give its rigid motions and the unknowns of each node."""
    return Preconditioner("multigrid", a, block_size, near_null_space=near_null_space)


def _from_dense(call: str, name: str, given: Any) -> Compressed:
    array = as_array(given)
    if array.ndim != 2:
        raise ValueError(f"{call}: {name} has shape {array.shape}, but must be a matrix or an operator")
    values = converted(array, inexact(call, array.dtype))
    rows, cols = np.nonzero(values)
    pointers = np.searchsorted(rows, np.arange(len(array) + 1))
    return Compressed(True, (len(array), array.shape[1]), pointers, np.ascontiguousarray(cols), values[rows, cols])


def _by_columns(given: Any, for_vector: str, for_matrix: str | None = None) -> Product:
    """SciPy's own `matmat` would give each column two axes, which many a `matvec` does not expect."""

    def product(x: Array) -> Any:
        if x.shape[1] > 1 and for_matrix is not None and hasattr(given, for_matrix):
            return getattr(given, for_matrix)(x)
        return np.column_stack([np.ravel(getattr(given, for_vector)(column)) for column in x.T])

    return product


class Operator:
    """A sparse or dense matrix, an object with `matvec`, a factorization, or, if its size is given, a function."""

    def __init__(self, call: str, name: str, given: Any, size: int | None = None) -> None:
        self._call, self._name, self._given = call, name, given
        self.matrix: Compressed | None = None
        self.dtype: DType | None = None
        self._adjoint = _by_columns(given, "rmatvec")
        has_entries = isinstance(given, Compressed) or is_sparse(given)
        has_product = hasattr(given, "matvec") or isinstance(given, Factorization)
        if has_entries or not (has_product or callable(given)):
            self.matrix = compressed(call, given) if has_entries else _from_dense(call, name, given)
            self.shape, self.dtype = self.matrix.shape, self.matrix.values.dtype
        elif has_product:
            self.shape = (int(given.shape[0]), int(given.shape[1]))
            for_block = "matmat" if call == "lobpcg" else None
            self._product = given.solve if isinstance(given, Factorization) else _by_columns(given, "matvec", for_block)
            own_dtype = getattr(given, "dtype", None)
            probed = as_array(self._product(np.zeros((self.shape[1], 1)))).dtype if own_dtype is None else own_dtype
            self.dtype = inexact(call, np.dtype(probed))
        elif size is None:
            raise TypeError(f"{call}: {name} is a function, but must have a shape, as a LinearOperator has")
        else:
            self.shape, self._product = (size, size), given
        if size is not None and self.shape != (size, size):
            raise ValueError(f"{call}: {name} has shape {self.shape}, but must have shape {(size, size)}")

    def require_square(self) -> int:
        if self.shape[0] != self.shape[1]:
            raise ValueError(f"{self._call}: {self._name} has shape {self.shape}, but must be square")
        return self.shape[0]

    def native(self, dtype: DType) -> _core.SparseOperator:
        if self.matrix is not None:
            return _core.SparseOperator.from_matrix(self.matrix.astype(dtype))
        if isinstance(self._given, Preconditioner) and self.dtype == dtype:
            return self._given._native
        products = self._checked(self._product, self.shape[0]), self._checked(self._adjoint, self.shape[1])
        return _core.SparseOperator.from_functions(np.empty(1, dtype), self.shape, *products)

    def function(self, dtype: DType) -> Callable[[Array], Array]:
        """The product with a matrix of that type."""
        native = self.native(dtype)

        def product(x: Array) -> Array:
            y = np.empty((self.shape[0], x.shape[1]), dtype, order="F")
            native.apply(np.require(x, dtype, ["F", "A"]), y)
            return y

        return product

    def _checked(self, product: Product, rows: int) -> Callable[[Array], Array]:
        def checked(x: Array) -> Array:
            is_split = x.dtype.kind == "c" and self.dtype is not None and self.dtype.kind != "c"
            y = as_array(_in_parts(product, x) if is_split else product(x))
            if y.size != rows * x.shape[1] or y.shape[0] != rows:
                raise ValueError(f"{self._call}: {self._name} gave shape {y.shape} for an operand of shape {x.shape}")
            if y.dtype.kind == "c" and x.dtype.kind != "c":
                raise TypeError(f"{self._call}: {self._name} gave complex numbers, but its dtype is real")
            return np.require(y.reshape(rows, x.shape[1]), x.dtype, ["F", "A"])

        return checked


def optional_operator(call: str, name: str, given: Any, size: int) -> Operator | None:
    return None if given is None else Operator(call, name, given, size)


def native_of(a: Operator | None, dtype: DType) -> _core.SparseOperator | None:
    return None if a is None else a.native(dtype)


def common_type(*parts: Operator | Array | None) -> DType:
    """The widest type of the matrices and vectors that have one."""
    return np.result_type(*(part.dtype for part in parts if part is not None and part.dtype is not None))
