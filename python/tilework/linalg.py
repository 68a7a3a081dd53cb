"""Linear algebra with the names, arguments and exceptions of `numpy.linalg`, and SciPy's where it has more.

The last two axes of an array are a matrix, and any others make a stack, which broadcasts. Results are in C order.
If an array is on a GPU, so are the results.
"""

from numpy.linalg import LinAlgError

from ._linalg.bands import cho_solve_banded, cholesky_banded, solve_banded, solveh_banded
from ._linalg.eigen import EighResult, EigResult, eig, eigh, eigh_tridiagonal, eigvals, eigvalsh, eigvalsh_tridiagonal
from ._linalg.factors import ldl, lu, polar
from ._linalg.functions import (
    expm,
    logm,
    solve_continuous_are,
    solve_continuous_lyapunov,
    solve_discrete_are,
    solve_discrete_lyapunov,
    solve_sylvester,
    sqrtm,
)
from ._linalg.norms import cond, matrix_norm, matrix_rank, norm, null_space, pinv, pinvh, vector_norm
from ._linalg.orthogonal import QRResult, SVDResult, lstsq, qr, svd, svdvals
from ._linalg.products import (
    cross,
    diagonal,
    matmul,
    matrix_power,
    matrix_transpose,
    multi_dot,
    outer,
    tensordot,
    tensorinv,
    tensorsolve,
    trace,
    vecdot,
)
from ._linalg.schur_forms import hessenberg, ordqz, qz, schur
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
    "cho_solve_banded",
    "cholesky",
    "cholesky_banded",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigh_tridiagonal",
    "eigvals",
    "eigvalsh",
    "eigvalsh_tridiagonal",
    "expm",
    "hessenberg",
    "inv",
    "ldl",
    "logm",
    "lstsq",
    "lu",
    "lu_factor",
    "lu_solve",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "null_space",
    "ordqz",
    "outer",
    "pinv",
    "pinvh",
    "polar",
    "qr",
    "qz",
    "schur",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_continuous_are",
    "solve_continuous_lyapunov",
    "solve_discrete_are",
    "solve_discrete_lyapunov",
    "solve_sylvester",
    "solve_triangular",
    "solve_tridiagonal",
    "solveh_banded",
    "sqrtm",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]
