"""Sparse solvers and eigenvalues, on SciPy's matrices, arrays and operators.

SciPy is not needed: a matrix is anything with a `format` of "csr" or "csc", a `shape`, and the arrays `indptr`,
`indices` and `data`, which are read where they lie. Any other format goes through its `tocsc()`. An operator is
anything with a `shape` and a `matvec`.
"""

from ._sparse.direct import Factorization, Inertia, factorize, lstsq, matmul, spsolve
from ._sparse.eigen import NoConvergence, eigs, eigsh, lobpcg, svds
from ._sparse.krylov import Info, bicgstab, cg, gmres, idr, lsqr, minres
from ._sparse.operators import Preconditioner, block_jacobi, incomplete_cholesky, incomplete_lu, jacobi, multigrid

__all__ = [
    "Factorization",
    "Inertia",
    "Info",
    "NoConvergence",
    "Preconditioner",
    "bicgstab",
    "block_jacobi",
    "cg",
    "eigs",
    "eigsh",
    "factorize",
    "gmres",
    "idr",
    "incomplete_cholesky",
    "incomplete_lu",
    "jacobi",
    "lobpcg",
    "lsqr",
    "lstsq",
    "matmul",
    "minres",
    "multigrid",
    "spsolve",
    "svds",
]
