"""The model of a factorization's traffic, beside what Open MPI's monitoring counts. Prints a table in Markdown."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

STRETCH = 2048
"""The columns that a rank updates at a time."""

PROGRAM = """
import sys
import numpy as np
from tilework import dist
method, (n, block, *shape) = sys.argv[1], map(int, sys.argv[2:])
a = dist.random((n, n), grid=dist.Grid(shape=shape), block=block)
if method == "lu":
    dist.lu_factor(a, overwrite_a=True)
if method == "cholesky":
    a.local[np.equal(*a.indices)] = n
    dist.cho_factor(a, lower=True, overwrite_a=True)
"""


class Traffic(NamedTuple):
    """Over all ranks, for elements of 8 bytes."""

    messages: float
    size: float


def modelled(method: str, n: int, b: int, p: int, q: int) -> Traffic:
    """For blocks of b on p×q ranks. Each term is the messages of all the panels, and their elements."""
    panels, triangle = n / b, n * (n - b) / 2
    # An update starts with the next panel, and then each column of ranks that has any of the rest takes its stretches.
    stretches = sum(1 + min(q, left) * math.ceil(left * b / q / STRETCH) for left in range(n // b - 1))
    terms = [
        (2 * p * (q - 1) * panels, (q - 1) * (triangle + (p + 1) * n * b)),  # Panels go along the rows.
        (p * (p - 1) * stretches, (p - 1) * triangle),  # U, or the panel again, goes to a whole column.
        (2 * (p - 1) * panels, (p - 1) * n * b),  # So does the block on the diagonal.
    ]
    if method == "lu":
        terms += [
            (2 * (p - 1) * panels, (p - 1) * n * b),  # The nominees go to the tournament.
            ((p - 1) * (stretches + panels), (1 - 1 / p) * (triangle + n * b)),  # The pivots displace rows.
            (p * (p - 1) * panels, (1 - 1 / p) * triangle),  # L gets its exchanges.
        ]
    return Traffic(sum(messages for messages, _ in terms), 8 * sum(elements for _, elements in terms))


def _whole_job(method: str, n: int, b: int, p: int, q: int) -> Traffic:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"pml": "ob1,monitoring", "pml_monitoring_enable": "1", "pml_monitoring_enable_output": "3"}
        settings |= {
            "pml_monitoring_filename": f"{folder}/rank",
            "rmaps_base_oversubscribe": "1",
            "mpi_yield_when_idle": "1",
        }
        command = ["mpiexec", "-n", p * q, sys.executable, "-c", PROGRAM, method, n, b, p, q]
        environment = os.environ | {f"OMPI_MCA_{name}": value for name, value in settings.items()}
        subprocess.run(list(map(str, command)), env=environment, check=True)
        pairs = [
            line.split()
            for path in Path(folder).iterdir()
            for line in path.read_text().splitlines()
            if line.startswith("E\t")
        ]
    pairs = [words for words in pairs if words[1] != words[2]]
    return Traffic(sum(int(words[5]) for words in pairs), sum(int(words[3]) for words in pairs))


def counted(method: str, n: int, b: int, p: int, q: int) -> Traffic:
    """Less that of a job that only makes the matrix."""
    job, idle = _whole_job(method, n, b, p, q), _whole_job("nothing", n, b, p, q)
    return Traffic(job.messages - idle.messages, job.size - idle.size)


def main() -> None:
    def row(name: str, real: Traffic | None, model: Traffic) -> None:
        messages, size = (f"{real.messages:,}", f"{real.size / 1e6:.1f}") if real else ("", "")
        print(f"| {name} | {messages} | {model.messages:,.0f} | {size} | {model.size / 1e6:,.1f} |")

    print("| Factorization | Messages | Model | MB | Model |\n|---|---|---|---|---|")
    for name in "LU", "Cholesky":
        for p, q in (1, 2), (2, 1), (2, 2), (2, 4), (4, 4):
            case = name.lower(), 4096, 64, p, q
            row(f"{name} on {p}×{q}", counted(*case), modelled(*case))
        row(f"{name} of 307,200 on 32×32, predicted", None, modelled(name.lower(), 307_200, 256, 32, 32))


if __name__ == "__main__":
    main()
