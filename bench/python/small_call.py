"""Calls a function of `tilework` or `numpy` on 3×3 matrices, and prints thousands of calls a second."""

import importlib
import operator
import sys
import timeit

import numpy as np


def main(package: str, name: str) -> None:
    function = operator.attrgetter(name)(importlib.import_module(package))
    a, b = np.array([[2.0, 1, 0], [4, 1, 3], [1, 5, 2]]), np.ones(3)
    arguments = (a,) if name == "linalg.inv" else (a, b)
    np.testing.assert_allclose(function(*arguments), operator.attrgetter(name)(np)(*arguments))
    calls = 2000
    print(1e-3 * calls / min(timeit.repeat(lambda: function(*arguments), number=calls, repeat=50)))


if __name__ == "__main__":
    main(*sys.argv[1:])
