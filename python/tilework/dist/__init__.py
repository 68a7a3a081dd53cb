"""Block-cyclic matrices on a grid of MPI ranks. Calls are collective, and fail on all ranks alike."""

from .. import _job

_job.join("tilework.dist._native")

from ._grid import Grid  # noqa: E402
from ._making import from_descriptor, load, random, scatter, zeros  # noqa: E402
from ._matrix import Matrix, matmul  # noqa: E402
from ._solvers import (  # noqa: E402
    apply_q,
    cho_factor,
    cho_solve,
    lstsq,
    lu_factor,
    lu_solve,
    norm,
    qr_factor,
    solve,
    solve_triangular,
)

__all__ = [
    "Grid",
    "Matrix",
    "apply_q",
    "cho_factor",
    "cho_solve",
    "from_descriptor",
    "load",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "norm",
    "qr_factor",
    "random",
    "scatter",
    "solve",
    "solve_triangular",
    "zeros",
]
