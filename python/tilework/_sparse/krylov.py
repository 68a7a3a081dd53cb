"""Krylov solvers with the signatures of SciPy's. Each judges success on the true residual."""

import math
import operator
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.linalg import LinAlgError

from .. import _core
from .._arrays import Array, DType, Operand, as_array, converted
from .._linalg.matrices import inexact
from .matrices import choice
from .operators import Operator, common_type, native_of, optional_operator

Callback: TypeAlias = Callable[[Any], object]
_METHODS = ("auto", "cg", "minres", "gmres", "bicgstab", "idr")
_MOST_ITERATIONS = 2**62


class Info(int):
    """SciPy's `info`: 0 for success, positive if the tolerance was not reached, and negative for any other failure."""

    outcome: str
    """converged, not_converged, stagnated, breakdown, indefinite, indefinite_preconditioner or not_a_number."""
    message: str
    iterations: int
    residual: float
    """The true ‖b - A·x‖ / ‖b‖."""


def _info(outcome: tuple[str, str], iterations: int, residual: float, count: int) -> Info:
    codes = {"converged": 0, "not_converged": max(count, 1), "stagnated": max(count, 1), "breakdown": -10}
    info = Info(codes.get(outcome[0], -1))
    info.outcome, info.message = outcome
    info.iterations, info.residual = iterations, residual
    return info


def vector(call: str, name: str, given: Operand, size: int) -> Array:
    array = as_array(given)
    if array.shape not in ((size,), (size, 1)):
        raise ValueError(f"{call}: {name} has shape {array.shape}, but must be a vector of {size} elements")
    return converted(array.reshape(size), inexact(call, array.dtype))


def _limit(maxiter: float | None, usual: int) -> int:
    return usual if maxiter is None else int(min(maxiter, _MOST_ITERATIONS))


class _System:
    def __init__(self, call: str, a: Any, b: Operand, x0: Operand | str | None, m: Any) -> None:
        self.call, self.a = call, Operator(call, "A", a)
        self.size = self.a.require_square()
        self.m = optional_operator(call, "M", m, self.size)
        sides = vector(call, "b", b, self.size)
        if isinstance(x0, str):
            choice(call, "x0", x0, ("Mb",))
        guess = None if x0 is None or isinstance(x0, str) else vector(call, "x0", x0, self.size)
        dtype = common_type(self.a, sides)
        is_complex = common_type(sides, guess, self.m).kind == "c"
        self.dtype: DType = np.promote_types(dtype, np.complex64) if is_complex else dtype
        self.b = converted(sides, self.dtype)
        if isinstance(x0, str):
            guess = self.b if self.m is None else self.m.function(self.dtype)(self.b[:, None])[:, 0]
        self.x = np.zeros(self.size, self.dtype) if guess is None else np.array(guess, self.dtype)

    def showing_x(self, callback: Callback | None) -> Callable[[int, float], None] | None:
        def show(_iteration: int, _residual: float) -> None:
            assert callback is not None
            callback(self.x.copy())

        return None if callback is None else show

    def solve(
        self,
        tolerances: tuple[float, float],
        max_iterations: int,
        on_iteration: Callable[[int, float], None] | None,
        on_restart: Callable[[int, float], None] | None = None,
        restart: int = 1,
        counts_restarts: bool = True,
    ) -> tuple[Array, Info]:
        outcome, iterations, residual = _core.krylov_solve(
            self.a.native(self.dtype),
            native_of(self.m, self.dtype),
            self.b,
            self.x,
            _METHODS.index(self.call),
            (float(tolerances[0]), float(tolerances[1])),
            min(max_iterations, _MOST_ITERATIONS),
            restart,
            on_iteration,
            on_restart,
        )
        return self.x, _info(
            outcome, iterations, residual, math.ceil(iterations / restart) if counts_restarts else iterations
        )


def _short_recurrence(call: str, summary: str) -> Callable[..., tuple[Array, Info]]:
    def solver(
        A: Any,
        b: Operand,
        x0: Operand | str | None = None,
        *,
        rtol: float = 1e-5,
        atol: float = 0.0,
        maxiter: int | None = None,
        M: Any = None,
        callback: Callback | None = None,
    ) -> tuple[Array, Info]:
        system = _System(call, A, b, x0, M)
        return system.solve((rtol, atol), _limit(maxiter, 10 * system.size), system.showing_x(callback))

    solver.__name__ = solver.__qualname__ = call
    solver.__doc__ = f"{summary} Success is ‖b - A·x‖ ≤ max(rtol·‖b‖, atol). `M` approximates A⁻¹."
    return solver


cg = _short_recurrence("cg", "Conjugate gradients, for a Hermitian definite A.")
bicgstab = _short_recurrence("bicgstab", "BiCGSTAB, for any square A.")
idr = _short_recurrence("idr", "IDR(4), for any square A.")


def minres(
    A: Any,
    b: Operand,
    x0: Operand | str | None = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Array, Info]:
    """MINRES for (A - shift·I)·x = b, with a Hermitian A and a positive definite M. Success is ‖r‖ ≤ rtol·‖b‖."""
    system = _System("minres", A, b, x0, M)
    for name, part in (("A", system.a), ("M", system.m)) if check else ():
        if part is not None:
            x = np.random.default_rng(0).standard_normal((system.size, 2))
            form = x.T @ part.function(system.dtype)(x)
            if not abs(form - form.conj().T).max() <= np.sqrt(np.finfo(system.dtype).eps) * abs(form).max():
                raise ValueError(f"minres: {name} is not Hermitian")
    if shift != 0:
        product = system.a.function(system.dtype)
        system.a = Operator("minres", "A", lambda x: product(x) - shift * x, system.size)
    x, info = system.solve((rtol, 0), _limit(maxiter, 5 * system.size), system.showing_x(callback))
    if show:
        print(f"minres: {info.outcome} after {info.iterations} iterations, with a residual of {info.residual:.1e}")
    return x, info


def gmres(
    A: Any,
    b: Operand,
    x0: Operand | str | None = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: Callback | None = None,
    callback_type: Literal["x", "pr_norm", "legacy"] | None = None,
) -> tuple[Array, Info]:
    """Flexible GMRES, whose `M` may change from call to call. As in SciPy, `maxiter` counts restarts.

    The callback gets x at each restart for "x", and otherwise the relative residual at each iteration. For "legacy",
    which is the default with a callback, `maxiter` counts iterations.
    """
    choice("gmres", "callback_type", callback_type, (None, "x", "pr_norm", "legacy"))
    system = _System("gmres", A, b, x0, M)
    cycle = min(20 if restart is None else operator.index(restart), max(system.size, 1))
    is_legacy = callback is not None and callback_type in (None, "legacy")
    limit = _limit(maxiter, 10 * system.size) * (1 if is_legacy else cycle)
    if callback is None or callback_type == "x":
        return system.solve((rtol, atol), limit, None, system.showing_x(callback), cycle)

    def show_residual(_iteration: int, residual: float) -> None:
        callback(residual)

    return system.solve((rtol, atol), limit, show_residual, None, cycle, counts_restarts=not is_legacy)


def lsqr(
    A: Any,
    b: Operand,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Operand | None = None,
) -> tuple[Array, int, int, float, float, float, float, float, float, Array]:
    """Minimises ‖b - A·x‖² + damp²·‖x - x0‖², for any shape and rank.

    It returns SciPy's x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm and var. `istop` is 0 if the guess is
    the answer, 1 if x solves the system, 2 if it is the least-squares solution, 3 if the condition exceeds `conlim`, 6
    after stagnation, and 7 after `iter_lim` iterations. NaN raises LinAlgError.
    """
    a = Operator("lsqr", "A", A)
    rows, cols = a.shape
    sides = vector("lsqr", "b", b, rows)
    guess = np.zeros(cols, sides.dtype) if x0 is None else vector("lsqr", "x0", x0, cols)
    dtype = common_type(a, sides, guess)
    x, variances = np.array(guess, dtype), np.zeros(cols)
    numbers = [float(damp), float(atol), float(btol), float(conlim or math.inf)]
    (outcome, message), is_consistent, iterations, norms = _core.lsqr(
        a.native(dtype),
        converted(sides, dtype),
        x,
        numbers,
        _limit(iter_lim, 2 * cols),
        variances[: cols if calc_var else 0],
    )
    codes = {"converged": 0 if iterations == 0 else 1 if is_consistent else 2, "nearly_singular": 3}
    codes |= {"stagnated": 6, "not_converged": 7}
    if outcome not in codes:
        raise LinAlgError(f"lsqr: {message}")
    if show:
        print(f"lsqr: {outcome} after {iterations} iterations, with a residual of {norms[0]:.1e}")
    r1norm, r2norm, anorm, acond, arnorm, xnorm = norms
    return x, codes[outcome], iterations, r1norm, r2norm, anorm, acond, arnorm, xnorm, variances
