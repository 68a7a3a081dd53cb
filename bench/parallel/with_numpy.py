"""Times NumPy on random items like those of problem.hpp, and prints millions of items a second."""

import sys
import timeit

import numpy as np


def main(job: str, item_type: str, kind: str, size: str) -> None:
    assert kind == "random"
    limit = 1.0 if item_type == "f32" else 2.0**31
    x = np.random.default_rng(1).uniform(-limit, limit, int(size)).astype({"f32": "f4", "i32": "i4"}[item_type])
    out = np.empty_like(x)
    jobs = {
        "reduce": lambda: x.sum(dtype=x.dtype),
        "scan": lambda: np.cumsum(x, dtype=x.dtype, out=out),
        "select": lambda: np.compress(x > 0, x),
        "histogram": lambda: np.histogram(x, 256, (-limit, limit)),
        "sort": out.sort,
        "argsort": lambda: np.argsort(x, kind="stable"),
    }
    repeats = 1 if job == "argsort" else 3
    print(1e-6 * x.size / min(timeit.repeat(jobs[job], lambda: np.copyto(out, x), number=1, repeat=repeats)))


if __name__ == "__main__":
    main(*sys.argv[1:])
