"""Functions of a matrix, and the matrix equations of control theory."""

from typing import Literal

import numpy as np

from .. import _core
from .._arrays import Array, Operand
from .._devices import computed_on_host
from .._warnings import warn
from .matrices import alike, choose, square


def _argument(call: str, a: Operand) -> Array:
    return square(call, alike(call, a)[0])


@computed_on_host
def expm(A: Operand) -> Array:
    """The exponential. If it overflows, that gives LinAlgWarning."""
    a = _argument("expm", A)
    x = np.empty(a.shape, a.dtype)
    if not _core.exponentiate(a, x):
        warn("the exponential overflows")
    return x


def _principal(call: str, a: Array) -> Array:
    x = np.empty(a.shape, a.dtype)
    imaginary = np.zeros(a.shape, a.dtype) if a.dtype.kind == "f" else None
    if _core.take_principal(call == "logm", a, x, imaginary):
        warn("the matrix is singular to working precision, so the result may have no correct digits")
    if imaginary is not None and imaginary.any():
        x = x.astype(np.promote_types(a.dtype, np.complex64))
        x.imag = imaginary
    return x


@computed_on_host
def sqrtm(A: Operand) -> Array:
    """The principal square root, which is complex if A is or if it has a negative eigenvalue."""
    return _principal("sqrtm", _argument("sqrtm", A))


@computed_on_host
def logm(A: Operand) -> Array:
    """The principal logarithm, which is complex if A is or if it has a negative eigenvalue."""
    return _principal("logm", _argument("logm", A))


def _linear(is_discrete: bool, a: Array, b: Array | None, q: Array) -> Array:
    x = np.empty(q.shape, q.dtype)
    _core.solve_linear_equation(is_discrete, a, b, q, x)
    return x


@computed_on_host
def solve_sylvester(a: Operand, b: Operand, q: Operand) -> Array:
    """X, where A·X + X·B = Q."""
    return _linear(False, *alike("solve_sylvester", a, b, q))


@computed_on_host
def solve_continuous_lyapunov(a: Operand, q: Operand) -> Array:
    """X, where A·X + X·Aᴴ = Q."""
    a, q = alike("solve_continuous_lyapunov", a, q)
    return _linear(False, a, None, q)


@computed_on_host
def solve_discrete_lyapunov(a: Operand, q: Operand, method: Literal["direct", "bilinear"] | None = None) -> Array:
    """X, where A·X·Aᴴ − X + Q = 0."""
    choose("solve_discrete_lyapunov", "method", method and method.lower(), None, "direct", "bilinear")
    a, q = alike("solve_discrete_lyapunov", a, q)
    return _linear(True, a, None, q)


def _riccati(call: str, balanced: bool, *operands: Operand | None) -> Array:
    absent = np.empty((0, 0), np.float32)
    a, b, q, r, e, s = alike(call, *(absent if x is None else x for x in operands))
    x = np.empty(a.shape, a.dtype)
    _core.solve_riccati(call == "solve_discrete_are", bool(balanced), a, b, q, r, e, s, x)
    return x


@computed_on_host
def solve_continuous_are(
    a: Operand,
    b: Operand,
    q: Operand,
    r: Operand,
    e: Operand | None = None,
    s: Operand | None = None,
    balanced: bool = True,
) -> Array:
    """The stabilizing X, where Eᴴ·X·A + Aᴴ·X·E − (Eᴴ·X·B + S)·R⁻¹·(Bᴴ·X·E + Sᴴ) + Q = 0."""
    return _riccati("solve_continuous_are", balanced, a, b, q, r, e, s)


@computed_on_host
def solve_discrete_are(
    a: Operand,
    b: Operand,
    q: Operand,
    r: Operand,
    e: Operand | None = None,
    s: Operand | None = None,
    balanced: bool = True,
) -> Array:
    """The stabilizing X, where Aᴴ·X·A − Eᴴ·X·E − (Aᴴ·X·B + S)·(R + Bᴴ·X·B)⁻¹·(Bᴴ·X·A + Sᴴ) + Q = 0."""
    return _riccati("solve_discrete_are", balanced, a, b, q, r, e, s)
