"""Products and direct solvers."""

import threading
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from .. import _core
from .._arrays import Array, Operand, converted, is_sparse
from .._linalg.matrices import Transpose, real_of, transpose_of
from .._linalg.solvers import SlogdetResult
from .matrices import Compressed, choice, columns, compressed, square

Method: TypeAlias = Literal["auto", "cholesky", "ldl", "symmetric_ldl", "lu"]
Ordering: TypeAlias = Literal["auto", "minimum_degree", "nested_dissection", "natural"]
_METHODS, _ORDERINGS = get_args(Method), get_args(Ordering)
_SCIPYS_ORDERINGS = (None, "NATURAL", "MMD_ATA", "MMD_AT_PLUS_A", "COLAMD")


class Inertia(NamedTuple):
    """How many eigenvalues have each sign."""

    negative: int
    zero: int
    positive: int


def _solve(call: str, a: Compressed, b: Any, ordering: Ordering, allow_singular: bool) -> Array:
    sides = columns(call, b, a.shape)
    dtype = np.promote_types(a.values.dtype, sides.dtype)
    x = np.empty((a.shape[1], *sides.shape[1:]), dtype)
    number = choice(call, "ordering", ordering, _ORDERINGS)
    _core.sparse_solve(a.astype(dtype), converted(sides, dtype), number, bool(allow_singular), x)
    return x


def spsolve(
    A: Any,
    b: Any,
    permc_spec: str | None = None,
    use_umfpack: bool = True,
    *,
    ordering: Ordering = "auto",
    allow_singular: bool = False,
) -> Any:
    """X, where A·X = B. The method suits A, and X is checked. A singular matrix raises LinAlgError.

    As in SciPy, one column gives a vector, and a sparse B of several gives a sparse X. Of SciPy's options only
    `permc_spec="NATURAL"` has an effect.
    """
    choice("spsolve", "permc_spec", permc_spec, _SCIPYS_ORDERINGS)
    x = _solve("spsolve", square("spsolve", A), b, "natural" if permc_spec == "NATURAL" else ordering, allow_singular)
    if x.ndim == 1 or x.shape[1] == 1:
        return x.reshape(-1)
    return type(b)(x) if is_sparse(b) else x


def lstsq(a: Any, b: Operand, *, ordering: Ordering = "auto") -> Array:
    """The X that minimises ‖B - A·X‖, or the shortest solution if A is wide. A deficient rank raises LinAlgError."""
    return _solve("lstsq", compressed("lstsq", a), b, ordering, False)


def matmul(a: Any, x: Operand) -> Array:
    """A·X, for a dense vector or matrix X."""
    matrix = compressed("matmul", a)
    factor = columns("matmul", x, matrix.shape, axis=1)
    dtype = np.promote_types(matrix.values.dtype, factor.dtype)
    product = np.empty((matrix.shape[0], *factor.shape[1:]), dtype)
    _core.sparse_multiply(matrix.astype(dtype), converted(factor, dtype), product)
    return product


class Factorization:
    """The factors of a square sparse matrix, and a copy of it against which each solution is checked."""

    def __init__(
        self, a: Any, method: Method = "auto", *, ordering: Ordering = "auto", allow_singular: bool = False
    ) -> None:
        matrix = square("factorize", a)
        self.shape, self.dtype = matrix.shape, matrix.values.dtype
        self._allows_singular = bool(allow_singular)
        self._lock = threading.Lock()
        choices = (
            choice("factorize", "method", method, _METHODS),
            choice("factorize", "ordering", ordering, _ORDERINGS),
        )
        self._factors = _core.SparseFactors(matrix, *choices, self._allows_singular)
        self._factors.require_factored(self._allows_singular)

    def refactor(self, a: Any) -> None:
        """Factors another matrix of this shape. If its pattern is the same, the analysis and the memory are reused."""
        matrix = square("refactor", a)
        if np.promote_types(matrix.values.dtype, self.dtype) != self.dtype:
            raise TypeError(f"refactor: the matrix is {matrix.values.dtype}, but the factors are {self.dtype}")
        with self._lock:
            self._factors.refactor(matrix.astype(self.dtype))
            self._factors.require_factored(self._allows_singular)

    def solve(self, b: Operand, trans: Transpose = "N") -> Array:
        """X in the precision of the factors, where A·X = B, or Aᵀ·X = B or Aᴴ·X = B for `trans` "T" or "H"."""
        sides = columns("solve", b, self.shape)
        if sides.dtype.kind == "c" and self.dtype.kind != "c":
            return self.solve(sides.real, trans) + self.solve(sides.imag, trans) * np.complex64(1j)
        x = np.empty(sides.shape, self.dtype)
        transpose = transpose_of("solve", "C" if str(trans) == "H" else trans)
        with self._lock:
            self._factors.solve(converted(sides, self.dtype), transpose, x)
        return x

    def slogdet(self) -> SlogdetResult:
        """The determinant as sign·exp(logabsdet)."""
        with self._lock:
            sign, logarithm = self._factors.log_determinant()
        typed = self.dtype.type(sign if self.dtype.kind == "c" else sign.real)
        return SlogdetResult(typed, real_of(self.dtype).type(logarithm))

    def condition(self) -> float:
        """An estimate, from below, of the condition number in the 1-norm."""
        with self._lock:
            return self._factors.condition()

    @property
    def inertia(self) -> Inertia | None:
        """None unless the method is "cholesky" or "ldl"."""
        with self._lock:
            counts = self._factors.inertia()
        return None if counts is None else Inertia(*counts)

    @property
    def method(self) -> str:
        return str(_METHODS[self._summary()[0]])

    @property
    def ordering(self) -> str:
        return str(_ORDERINGS[self._summary()[1]])

    @property
    def nnz(self) -> int:
        """The entries of L and U, or of L alone for a symmetric method."""
        return self._summary()[2]

    def _summary(self) -> tuple[int, int, int]:
        with self._lock:
            return self._factors.summary()

    def __repr__(self) -> str:
        return f"<Factorization of {self.shape[0]}×{self.shape[1]} {self.dtype}: {self.method}, {self.nnz} entries>"


def factorize(
    a: Any, method: Method = "auto", *, ordering: Ordering = "auto", allow_singular: bool = False
) -> Factorization:
    """By default Cholesky if A allows, else LDL, else LU. A symmetric matrix must store both of its triangles."""
    return Factorization(a, method, ordering=ordering, allow_singular=allow_singular)
