"""A few eigenvalues or singular values, with the signatures of SciPy's functions."""

import functools
import operator
import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .. import _core
from .._arrays import Array, DType, EigenRequest, Operand, as_array, converted
from .direct import Factorization
from .krylov import gmres, vector
from .matrices import Compressed, choice, columns
from .operators import Operator, common_type, native_of, optional_operator

_GENERAL = ("LM", "SM", "LR", "SR", "LI", "SI")
_HERMITIAN = ("LM", "SM", "LA", "SA", "BE")


class NoConvergence(LinAlgError):
    """It holds the pairs that did converge. A handler for SciPy's ArpackNoConvergence catches it too."""

    eigenvalues: Array
    eigenvectors: Array


@functools.cache
def _like_both(scipys: type[Exception]) -> type[NoConvergence]:
    return type("NoConvergence", (NoConvergence, scipys), {"__init__": NoConvergence.__init__})


def _require_converged(call: str, outcome: tuple[str, str], values: Array, vectors: Array) -> None:
    name, message = outcome
    if name == "indefinite":
        raise LinAlgError(f"{call}: the mass matrix is not positive semidefinite")
    if name in ("not_converged", "stagnated"):
        if call == "lobpcg":
            message += "; give a better preconditioner, or a larger tol"
        elif call != "svds":
            message += f"; {len(values)} pairs are accurate. A sigma near the wanted values, or a larger tol, may help"
        scipy = sys.modules.get("scipy.sparse.linalg")
        error = (NoConvergence if scipy is None else _like_both(scipy.ArpackNoConvergence))(f"{call}: {message}")
        error.eigenvalues, error.eigenvectors = values, vectors
        raise error
    if name != "converged":
        raise LinAlgError(f"{call}: {message}")


class _Settings(NamedTuple):
    v0: Operand | None
    ncv: int | None
    maxiter: int | None
    tol: float
    rng: Any

    def request(self, call: str, k: int, which: int, shift: complex | None, size: int, dtype: DType) -> EigenRequest:
        if not 0 < k <= size or int(k) != k:
            raise ValueError(f"{call}: k is {k}, but must be a whole number from 1 to {size}")
        start = None if self.v0 is None else vector(call, "v0", self.v0, size)
        if start is not None:
            start = converted(start if dtype.kind == "c" else start.real, dtype)
        seed = 0 if self.rng is None else int(np.random.default_rng(self.rng).integers(1 << 20))
        limit = None if self.maxiter is None else int(self.maxiter)
        return int(k), which, shift, float(self.tol), operator.index(self.ncv or 0), limit, start, seed


def _inverse_by_iteration(call: str, product: Callable[[Array], Array], size: int, dtype: DType) -> Operator:
    class Shifted:
        shape = (size, size)

        def __init__(self) -> None:
            self.dtype = dtype

        def matvec(self, x: Array) -> Array:
            return product(x[:, None])

    precision = float(np.finfo(dtype).eps)

    def solve(b: Array) -> Array:
        x, info = gmres(Shifted(), b, rtol=8 * precision, restart=200, maxiter=100)
        if not info.residual <= precision**0.55:
            raise LinAlgError(f"{call}: an inner GMRES failed: {info.message}; give the matrices, or OPinv or Minv")
        return x

    return Operator(call, "the inverse", lambda b: np.column_stack([solve(column) for column in b.T]), size)


class _Problem:
    def __init__(self, call: str, a: Any, m: Any, sigma: complex | None, m_inverse: Any, shifted_inverse: Any) -> None:
        self.call, self.a = call, Operator(call, "A", a)
        self.size = self.a.require_square()
        self.m = optional_operator(call, "M", m, self.size)
        self.shift = None if sigma is None else complex(sigma)
        if shifted_inverse is not None and sigma is None:
            raise ValueError(f"{call}: OPinv needs sigma")
        if m_inverse is not None and (m is None or sigma is not None):
            raise ValueError(f"{call}: Minv needs M, and no sigma")
        name, inverse = ("Minv", m_inverse) if sigma is None else ("OPinv", shifted_inverse)
        self.inverse = optional_operator(call, name, inverse, self.size)
        self.dtype = common_type(self.a, self.m)
        if self.shift is not None and self.shift.imag != 0:
            if call == "eigsh":
                raise ValueError("eigsh: sigma must be real")
            self.dtype = np.promote_types(self.dtype, np.complex64)

    def solve(self, k: int, which: int, settings: _Settings) -> tuple[Array, Array]:
        request = settings.request(self.call, k, which, self.shift, self.size, self.dtype)
        is_hermitian = self.call == "eigsh"
        a, m = self.a.matrix, None if self.m is None else self.m.matrix
        if a is not None and (m is not None or self.m is None) and self.inverse is None:
            mass = None if m is None else m.astype(self.dtype)
            outcome, values, vectors = _core.eigen_of_matrices(a.astype(self.dtype), mass, is_hermitian, request)
        else:
            others = native_of(self.m, self.dtype), native_of(self.inverse or self._own_inverse(), self.dtype)
            outcome, values, vectors = _core.eigen_of_operators(
                self.a.native(self.dtype), *others, is_hermitian, request
            )
        _require_converged(self.call, outcome, values[:, 0], vectors)
        if len(values) < k:
            raise LinAlgError(f"{self.call}: k is {k}, but there are only {len(values)} finite eigenvalues")
        return values[:, 0], vectors

    def _own_inverse(self) -> Operator | None:
        times_m = (lambda x: x) if self.m is None else self.m.function(self.dtype)
        if self.shift is not None:
            times_a, shift = self.a.function(self.dtype), self.shift if self.dtype.kind == "c" else self.shift.real
            return _inverse_by_iteration(self.call, lambda x: times_a(x) - shift * times_m(x), self.size, self.dtype)
        if self.m is None:
            return None
        if self.m.matrix is not None:
            return Operator(self.call, "M", Factorization(self.m.matrix.astype(self.dtype)))
        return _inverse_by_iteration(self.call, times_m, self.size, self.dtype)


def _joined(*parts: tuple[Array, Array]) -> tuple[Array, Array]:
    values = np.concatenate([part[0] for part in parts])
    order = np.argsort(values, kind="stable")
    return values[order], np.hstack([part[1] for part in parts])[:, order]


def _hermitian_pairs(problem: _Problem, k: int, which: str, settings: _Settings) -> tuple[Array, Array]:
    if which != "BE" or k in (1, problem.size):
        return problem.solve(k, _HERMITIAN.index("LA" if which == "BE" else which), settings)
    return _joined(*(_hermitian_pairs(problem, *end, settings) for end in ((k - k // 2, "LA"), (k // 2, "SA"))))


def _cayley_pairs(problem: _Problem, k: int, which: str, sigma: float, settings: _Settings) -> tuple[Array, Array]:
    """(λ + σ) / (λ - σ) is monotonic in 1 / (λ - σ), so its largest moduli are among those at the two ends of that."""
    if which != "LM":
        choice("eigsh", "which", which, ("LM", "LA", "SA", "BE"))
        return _hermitian_pairs(
            problem, k, {"LA": "SA", "SA": "LA"}.get(which, which) if sigma < 0 else which, settings
        )
    values, vectors = _hermitian_pairs(problem, min(2 * k, problem.size), "BE", settings)
    kept = np.sort(np.argsort(-np.arctan2(abs(values + sigma), abs(values - sigma)), kind="stable")[:k])
    return values[kept], vectors[:, kept]


def eigsh(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: float | None = None,
    which: str = "LM",
    v0: Operand | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    mode: Literal["normal", "buckling", "cayley"] = "normal",
    rng: Any = None,
) -> Any:
    """k eigenvalues of A·x = λ·M·x in ascending order, and their vectors, for a Hermitian A and a semidefinite M.

    Given matrices, it shifts and inverts by itself wherever that is quicker, so `which="SA"` needs no sigma. No copy of
    a repeated eigenvalue is missed. With sigma, `which` ranks 1 / (λ - sigma), so that "LM" gives the nearest.
    """
    which = {"LR": "LA", "SR": "SA"}.get(which, which)
    choice("eigsh", "which", which, _HERMITIAN)
    choice("eigsh", "mode", mode, ("normal", "buckling", "cayley"))
    settings = _Settings(v0, ncv, maxiter, tol, rng)
    problem = _Problem("eigsh", A, M, sigma, Minv, OPinv)
    if sigma is None or mode == "normal":
        values, vectors = _hermitian_pairs(problem, k, which, settings)
    elif sigma == 0:
        raise ValueError(f"eigsh: sigma must not be 0 in mode {mode!r}")
    elif mode == "cayley":
        values, vectors = _cayley_pairs(problem, k, which, sigma, settings)
    else:
        _exchange_matrices(problem, sigma)
        turned = {"LA": "SA", "SA": "LA"}.get(which, which) if sigma > 0 else which
        reciprocals, vectors = _hermitian_pairs(problem, k, turned, settings)
        values, vectors = _joined((1 / reciprocals, vectors))
    return (values, vectors) if return_eigenvectors else values


def _exchange_matrices(problem: _Problem, sigma: float) -> None:
    """Buckling is M·x = (1 / λ)·A·x, with the shift 1 / σ. Its inverse is -σ·(A - σ·M)⁻¹."""
    identity = Operator("eigsh", "M", _identity(problem.size, problem.dtype))
    problem.a, problem.m, problem.shift = problem.m or identity, problem.a, complex(1 / sigma)
    if problem.inverse is not None:
        solve = problem.inverse.function(problem.dtype)
        problem.inverse = Operator("eigsh", "OPinv", lambda x: -sigma * solve(x), problem.size)


def _identity(size: int, dtype: DType) -> Compressed:
    return Compressed(True, (size, size), np.arange(size + 1), np.arange(size), np.ones(size, dtype))


def eigs(
    A: Any,
    k: int = 6,
    M: Any = None,
    sigma: complex | None = None,
    which: str = "LM",
    v0: Operand | None = None,
    ncv: int | None = None,
    maxiter: int | None = None,
    tol: float = 0,
    return_eigenvectors: bool = True,
    Minv: Any = None,
    OPinv: Any = None,
    OPpart: Literal["r", "i"] | None = None,
    rng: Any = None,
) -> Any:
    """k eigenvalues of A·x = λ·M·x, the most wanted first, and their vectors, for any square A and M.

    With sigma, `which` ranks 1 / (λ - sigma). A complex sigma makes the arithmetic complex, so `OPpart` has no effect.
    """
    choice("eigs", "OPpart", OPpart, (None, "r", "i"))
    problem = _Problem("eigs", A, M, sigma, Minv, OPinv)
    values, vectors = problem.solve(k, choice("eigs", "which", which, _GENERAL), _Settings(v0, ncv, maxiter, tol, rng))
    return (values, vectors) if return_eigenvectors else values


def svds(
    A: Any,
    k: int = 6,
    ncv: int | None = None,
    tol: float = 0,
    which: str = "LM",
    v0: Operand | None = None,
    maxiter: int | None = None,
    return_singular_vectors: bool | Literal["u", "vh"] = True,
    solver: str = "arpack",
    rng: Any = None,
    options: None = None,
    *,
    random_state: Any = None,
) -> Any:
    """U, the k largest or smallest singular values in ascending order, and Vᴴ. `solver` has no effect."""
    choice("svds", "solver", solver, ("arpack", "propack", "lobpcg"))
    choice("svds", "return_singular_vectors", return_singular_vectors, (True, False, "u", "vh"))
    choice("svds", "options", options, (None,))
    a = Operator("svds", "A", A)
    dtype = common_type(a)
    settings = _Settings(v0, ncv, maxiter, tol, random_state if rng is None else rng)
    request = settings.request("svds", k, choice("svds", "which", which, ("LM", "SM")), None, min(a.shape), dtype)
    outcome, values, u, v = _core.svds(a.matrix or a.native(dtype), request)
    _require_converged("svds", outcome, values[:0, 0], v[:, :0])
    ascending = values[::-1, 0].copy()
    if return_singular_vectors is False:
        return ascending
    left = None if return_singular_vectors == "vh" else u[:, ::-1].copy()
    return left, ascending, None if return_singular_vectors == "u" else v[:, ::-1].conj().T.copy()


def lobpcg(
    A: Any,
    X: Operand,
    B: Any = None,
    M: Any = None,
    Y: Operand | None = None,
    tol: float | None = None,
    maxiter: int | None = None,
    largest: bool = True,
    verbosityLevel: int = 0,
    retLambdaHistory: bool = False,
    retResidualNormsHistory: bool = False,
    restartControl: int = 20,
) -> tuple[Any, ...]:
    """As many extreme eigenpairs of A·x = λ·B·x as the guess X has columns, the most extreme first.

    `M` approximates A⁻¹, and the vectors are kept B-orthogonal to `Y`. It goes on until it converges, or else raises
    NoConvergence. With `maxiter` it warns instead, and returns what it has. `restartControl` has no effect.
    """
    X = as_array(X)
    if X.ndim != 2:
        raise ValueError(f"lobpcg: X has shape {X.shape}, but must have two axes")
    size = len(X)
    guess = columns("lobpcg", X, (size, size))
    constraints = None if Y is None else columns("lobpcg", Y, (size, size))
    a = Operator("lobpcg", "A", A, size)
    b, m = optional_operator("lobpcg", "B", B, size), optional_operator("lobpcg", "M", M, size)
    dtype = common_type(a, b, guess, constraints)
    value_history: list[Array] = []
    residual_history: list[Array] = []

    def record(values: list[float], residuals: list[float]) -> None:
        value_history.append(np.array(values))
        residual_history.append(np.array(residuals))
        if verbosityLevel > 0:
            print(f"lobpcg: iteration {len(value_history) - 1}, with residuals up to {max(residuals):.1e}")

    operators = a.native(dtype), native_of(b, dtype), native_of(m, dtype)
    blocks = converted(guess, dtype), None if constraints is None else converted(constraints, dtype)
    limits = float(tol) if tol else None, None if maxiter is None else int(maxiter)
    outcome, values, vectors = _core.lobpcg(*operators, *blocks, bool(largest), *limits, record)
    order = slice(None, None, -1 if largest else 1)
    pairs = values[order, 0].copy(), vectors[:, order].copy()
    if maxiter is not None and outcome[0] in ("not_converged", "stagnated"):
        worst = residual_history[-1].max()
        warnings.warn(f"lobpcg: {outcome[1]}; the largest residual is {worst:.1e}", UserWarning, stacklevel=2)
    else:
        _require_converged("lobpcg", outcome, *pairs)
    return (
        *pairs,
        *([value_history] if retLambdaHistory else []),
        *([residual_history] if retResidualNormsHistory else []),
    )
