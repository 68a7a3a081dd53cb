"""Sparse matrices for tests."""

import numpy as np
import scipy.sparse as sp


def laplacian(*sides, stencil=(-1.0, 2.0, -1.0)):
    a = sp.csr_array((1, 1))
    for side in sides:
        a = sp.kronsum(a, sp.diags_array(stencil, offsets=[-1, 0, 1], shape=(side, side)))
    return sp.csc_array(a)


def laplacian_values(*sides):
    values = np.zeros(1)
    for side in sides:
        values = np.add.outer(values, 4 * np.sin(np.arange(1, side + 1) * np.pi / (2 * side + 2)) ** 2).ravel()
    return np.sort(values)


def floating(*sides):
    """The Laplacian of a grid's graph, which is singular."""
    a = laplacian(*sides)
    return sp.csc_array(a - sp.diags_array(a.sum(axis=1)))


def flow(*sides):
    return laplacian(*sides, stencil=(-1.6, 2.0, -0.4))


def twisted(a, dtype):
    """In a complex type, a unitary similarity gives A complex entries."""
    if np.dtype(dtype).kind == "c":
        phases = sp.diags_array(np.exp(1j * np.arange(a.shape[0]) ** 2))
        a = phases @ a @ phases.conj()
    return sp.csr_array(a, dtype=dtype)


def relative_residual(a, x, b):
    wide = np.result_type(x, np.longdouble)
    return np.linalg.norm(b.astype(wide) - a.astype(wide) @ x.astype(wide)) / np.linalg.norm(b.astype(wide))
