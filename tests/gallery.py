"""Hard matrices. Each is a function of its side that gives float64 numbers; `make` adapts one to a type."""

import numpy as np
import scipy.linalg


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def orthogonal(n, seed):
    return np.linalg.qr(normal(n, n, seed=seed))[0]


def with_singular_values(values):
    return orthogonal(len(values), 1) * values @ orthogonal(len(values), 2)


def with_eigenvalues(values):
    q = orthogonal(len(values), 1)
    a = q * values @ q.T
    return (a + a.T) / 2


def scales(n, order, least=1e-12):
    falling = np.geomspace(1, least, n)
    return {"down": falling, "up": falling[::-1], "shuffled": np.random.default_rng(3).permutation(falling)}[order]


def covariance(n):
    x = normal(n, 3 * n)
    return x @ x.T / (3 * n)


def laplacian(n):
    return 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)


def bidiagonal(g):
    return np.diag(g) + np.diag(g[1:], 1)


def distances(n):
    return np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def penalized(a, penalty):
    a[0, 0] = penalty
    return a


def wilkinson(n):
    return np.diag(np.abs(np.arange(n) - (n - 1) / 2)) + (distances(n) == 1)


def growth(n):
    """Partial pivoting doubles its last column in each step."""
    a = np.eye(n) - np.tril(np.ones((n, n)), -1)
    a[:, -1] = 1
    return a


def saddle_point(n):
    k = n // 3
    return np.block([[covariance(n - k), normal(n - k, k)], [normal(n - k, k).T, np.zeros((k, k))]])


ORDERS = ["down", "up", "shuffled"]

SYMMETRIC = {
    "geometric eigenvalues": lambda n: with_eigenvalues(np.geomspace(1, 1e-18, n) * (-1) ** np.arange(n)),
    "clustered eigenvalues": lambda n: with_eigenvalues(np.arange(n) % 3 + 1 + 1e-13 * normal(n)),
    "repeated eigenvalues": lambda n: with_eigenvalues(1.0 + np.arange(n) % 2),
    "projector": lambda n: with_eigenvalues(1.0 * (np.arange(n) < n // 3)),
    "ones": lambda n: np.ones((n, n)),
    "blur": lambda n: np.exp(-(distances(n) ** 2) / 8),
    "kernel": lambda n: np.exp(-((distances(n) / n) ** 2) * 20),
    "Hilbert": scipy.linalg.hilbert,
    "Wilkinson": wilkinson,
    "penalty": lambda n: penalized(laplacian(n), 1e30),
    "saddle point": saddle_point,
    **{f"covariance {o}": lambda n, o=o: covariance(n) * np.outer(*[scales(n, o, 1e-10)] * 2) for o in ORDERS},
}

GENERAL = {
    "geometric values": lambda n: with_singular_values(np.geomspace(1, 1e-18, n)),
    "clustered values": lambda n: with_singular_values(np.where(np.arange(n) < n // 2, 1, 1e-4) + 1e-13 * normal(n)),
    "orthogonal": lambda n: orthogonal(n, 1),
    "half rank": lambda n: normal(n, n // 2) @ normal(n // 2, n, seed=1),
    "Kahan": lambda n: np.sin(1.2) ** np.arange(n)[:, None] * (np.eye(n) - np.cos(1.2) * np.triu(np.ones((n, n)), 1)),
    "companion": lambda n: scipy.linalg.companion(np.r_[1, normal(n) * np.geomspace(1, 1e-10, n)]),
    "Jordan": lambda n: np.eye(n) + np.eye(n, k=1),
    "nearly nilpotent": lambda n: np.eye(n, k=1) + 1e-30 * np.eye(n, k=1 - n),
    "cycle": lambda n: np.roll(np.eye(n), 1, 0),
    "growth": growth,
    "skew": lambda n: np.eye(n, k=1) - np.eye(n, k=-1),
    "band": lambda n: normal(n, n) * (distances(n) < 4),
    **{f"bidiagonal {o}": lambda n, o=o: bidiagonal(scales(n, o, 1e-8)) for o in ORDERS},
    **{f"rows {o}": lambda n, o=o: scales(n, o)[:, None] * normal(n, n) for o in ORDERS},
    **{f"columns {o}": lambda n, o=o: normal(n, n) * scales(n, o) for o in ORDERS},
    **{f"both {o}": lambda n, o=o: scales(n, o)[:, None] * normal(n, n) * scales(n, "down") for o in ORDERS},
}

ENDS_OF_RANGE = ["huge", "tiny"]
ALL = [*SYMMETRIC, *GENERAL, *ENDS_OF_RANGE]


def make(name, n, dtype=np.float64):
    """A complex one is D·A·Dᴴ, where D is diagonal and unitary. So a symmetric one is Hermitian."""
    if name in ENDS_OF_RANGE:
        limits = np.finfo(dtype)
        a = (normal(n, n) + normal(n, n).T) * (
            float(limits.max) / (16 * n) if name == "huge" else 64 * float(limits.tiny)
        )
    else:
        a = (SYMMETRIC | GENERAL)[name](n)
    if np.dtype(dtype).kind == "c":
        angles = normal(n, seed=4)
        a = a * np.exp(1j * np.subtract.outer(angles, angles))
    return a.astype(dtype)


def tiny_matrices(count, n, seed, dtype=np.float64):
    """A stack whose elements are 0 and ± powers of ten."""
    generator = np.random.default_rng([seed, n])
    step = generator.choice([1, 2, 5, 8, 10] if np.finfo(dtype).bits == 64 else [1, 2, 4], (count, 1, 1))
    powers = 10.0 ** (step * generator.integers(-2, 3, (count, n, n)))
    is_kept = generator.random((count, n, n)) < generator.uniform(0.3, 0.9, (count, 1, 1))
    units = [1, -1, 1j, -1j] if np.dtype(dtype).kind == "c" else [1, -1]
    return (powers * is_kept * generator.choice(units, (count, n, n))).astype(dtype)
