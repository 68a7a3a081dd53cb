"""Linear algebra with the names, arguments and exceptions of `numpy.linalg`, and SciPy's where it has more.

The last two axes of an array are a matrix, and any others make a stack, which broadcasts. Results are in C order.
If an array is on a GPU, so are the results.
"""

from numpy.linalg import LinAlgError

from ._linalg.eigen import EighResult, EigResult, eig, eigh, eigvals, eigvalsh, schur
from ._linalg.norms import cond, matrix_rank, norm, pinv
from ._linalg.orthogonal import QRResult, SVDResult, lstsq, qr, svd, svdvals
from ._linalg.solvers import (
    SlogdetResult,
    cho_factor,
    cho_solve,
    cholesky,
    det,
    inv,
    lu_factor,
    lu_solve,
    slogdet,
    solve,
    solve_triangular,
    solve_tridiagonal,
)
from ._warnings import LinAlgWarning

__all__ = [
    "EigResult",
    "EighResult",
    "LinAlgError",
    "LinAlgWarning",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "cond",
    "det",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matrix_rank",
    "norm",
    "pinv",
    "qr",
    "schur",
    "slogdet",
    "solve",
    "solve_triangular",
    "solve_tridiagonal",
    "svd",
    "svdvals",
]
