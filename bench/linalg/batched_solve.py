"""Prints how many systems `linalg.solve` gets through in a millisecond: batched_solve.py tilework|numpy N"""

import importlib
import sys
import timeit

import numpy as np

COUNT = 10_000

solve, n = importlib.import_module(f"{sys.argv[1]}.linalg").solve, int(sys.argv[2])
random = np.random.default_rng(1)
a, b = random.standard_normal((COUNT, n, n)), random.standard_normal((COUNT, n, 1))
x = solve(a, b)
if np.abs(np.einsum("kij,kjl->kil", a, x) - b).max() > 1e-13 * n * np.abs(x).max():
    sys.exit("the answer is wrong")
print(COUNT / min(timeit.repeat(lambda: solve(a, b), number=1, repeat=15)) / 1000)
