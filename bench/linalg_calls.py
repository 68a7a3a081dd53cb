"""Prints how many times a second a call of `linalg` runs: linalg_calls.py tilework|numpy CASE

NumPy's side uses SciPy for what NumPy lacks. Every call has its default options.
"""

import importlib
import sys
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

random = np.random.default_rng(1)


def general(*shape: int) -> Any:
    return random.standard_normal(shape)


def symmetric(*shape: int) -> Any:
    a = general(*shape, shape[-1])
    return a + a.swapaxes(-1, -2)


def near_one(n: int) -> Any:
    """The eigenvalues fill the unit disc."""
    return general(n, n) / np.sqrt(n)


def definite(n: int) -> Any:
    return symmetric(n) / np.sqrt(n) + 3 * np.eye(n)


def of_rank(n: int, rank: int) -> Any:
    return general(n, rank) @ general(rank, n)


def definite_band(n: int, width: int) -> Any:
    band = general(width + 1, n)
    band[-1] = 4 * width
    return band


def control(n: int) -> Sequence[Any]:
    return near_one(n), general(n, n // 4), np.eye(n), np.eye(n // 4)


Call = tuple[str, Callable[[], Sequence[Any]], dict[str, Any]]

LARGE: dict[str, Call] = {
    "solve 2100": ("numpy.solve", lambda: (general(2100, 2100), general(2100)), {}),
    "inv 1400": ("numpy.inv", lambda: (general(1400, 1400),), {}),
    "cholesky 2100": ("numpy.cholesky", lambda: (definite(2100),), {}),
    "qr 1400": ("numpy.qr", lambda: (general(1400, 1400),), {}),
    "pivoted qr 1900": ("scipy.qr", lambda: (general(1900, 1900),), {"pivoting": True}),
    "lstsq 19000×280": ("numpy.lstsq", lambda: (general(19000, 280), general(19000)), {}),
    "svd 19000×280": ("numpy.svd", lambda: (general(19000, 280),), {"full_matrices": False}),
    "eigh, lowest 20 of 2900": ("scipy.eigh", lambda: (symmetric(2900),), {"subset_by_index": (0, 19)}),
    "eigh 2900": ("numpy.eigh", lambda: (symmetric(2900),), {}),
    "generalized eigh 1400": ("scipy.eigh", lambda: (symmetric(1400), definite(1400)), {}),
    "eigvalsh 2900": ("numpy.eigvalsh", lambda: (symmetric(2900),), {}),
    "svd 1900": ("numpy.svd", lambda: (general(1900, 1900),), {}),
    "svdvals 2900": ("numpy.svdvals", lambda: (general(2900, 2900),), {}),
    "eig 900": ("numpy.eig", lambda: (general(900, 900),), {}),
    "generalized eig 600": ("scipy.eig", lambda: (general(600, 600), general(600, 600)), {}),
    "qz 600": ("scipy.qz", lambda: (general(600, 600), general(600, 600)), {}),
    "ordqz 600": ("scipy.ordqz", lambda: (general(600, 600), general(600, 600)), {}),
    "sorted schur 900": ("scipy.schur", lambda: (general(900, 900),), {"sort": "lhp"}),
    "hessenberg 1400": ("scipy.hessenberg", lambda: (general(1400, 1400),), {"calc_q": True}),
    "expm 1400": ("scipy.expm", lambda: (4 * near_one(1400),), {}),
    "sqrtm 900": ("scipy.sqrtm", lambda: (general(900, 900),), {}),
    "logm 600": ("scipy.logm", lambda: (general(600, 600),), {}),
    "sylvester 600": ("scipy.solve_sylvester", lambda: [general(600, 600) for _ in range(3)], {}),
    "lyapunov 900": ("scipy.solve_continuous_lyapunov", lambda: (general(900, 900), symmetric(900)), {}),
    "discrete lyapunov 900": ("scipy.solve_discrete_lyapunov", lambda: (near_one(900) / 2, symmetric(900)), {}),
    "riccati 300": ("scipy.solve_continuous_are", lambda: control(300), {}),
    "discrete riccati 300": ("scipy.solve_discrete_are", lambda: control(300), {}),
    "lu 2100": ("scipy.lu", lambda: (general(2100, 2100),), {}),
    "ldl 2100": ("scipy.ldl", lambda: (symmetric(2100),), {}),
    "polar 1400": ("scipy.polar", lambda: (general(1400, 1400),), {}),
    "null_space 1400": ("scipy.null_space", lambda: (of_rank(1400, 1200),), {}),
    "pinvh 900": ("scipy.pinvh", lambda: (symmetric(900),), {}),
    "solve_banded 100000×61": ("scipy.solve_banded", lambda: ((30, 30), general(61, 100_000), general(100_000)), {}),
    "solveh_banded 100000×31": ("scipy.solveh_banded", lambda: (definite_band(100_000, 30), general(100_000)), {}),
    "eigh_tridiagonal 2900": ("scipy.eigh_tridiagonal", lambda: (2 + general(2900) / 100, np.ones(2899)), {}),
}


def on_arrays(function: str, *shape: int) -> Call:
    """The matrices are square, and the last of `shape` is their size."""
    make = partial(symmetric, *shape) if "eigh" in function else partial(general, *shape, shape[-1])
    return f"numpy.{function}", lambda: (make(),), {}


STACKS = {f"{f} {n}×{n}": on_arrays(f, 10_000, n) for f in ("eigh", "svd", "qr", "eig") for n in (2, 3, 7, 16)}
SINGLES = {f"one {f}": on_arrays(f, 12) for f in ("eigh", "svd", "qr", "eig", "inv", "det", "norm", "svdvals", "pinv")}


def prepare(library: str, case: str) -> Callable[[], object]:
    name, make, options = (LARGE | STACKS | SINGLES)[case]
    rival, function = name.split(".")
    module = importlib.import_module(f"{library if library == 'tilework' else rival}.linalg")
    return partial(getattr(module, function), *make(), **options)


def best_seconds(call: Callable[[], object]) -> float:
    """The best of as many runs as fit in a second, and of at least two."""
    first = timeit.timeit(call, number=1)
    number = 200 if first < 1e-3 else 1
    repeat = int(np.clip(1 / (first * number), 1, 20))
    return min(first, *(seconds / number for seconds in timeit.repeat(call, number=number, repeat=repeat)))


if __name__ == "__main__":
    print(1 / best_seconds(prepare(sys.argv[1], sys.argv[2])))
