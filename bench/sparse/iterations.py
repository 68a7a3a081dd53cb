"""Times an iteration on the 7-point Laplacian of a cube, checks its answer, and prints unknowns a millisecond."""

import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

TOLERANCE = 1e-8


def cube(side: int) -> Any:
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return sp.csr_matrix(sp.kronsum(sp.kronsum(line, line), line))


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """Of as many runs as start within two seconds."""
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_solve(a: Any, package: Any, has_multigrid: bool) -> float:
    b = np.random.default_rng(0).standard_normal(a.shape[0])

    def solve() -> Any:
        if package.__name__ == "pyamg":
            return package.smoothed_aggregation_solver(a).solve(b, tol=TOLERANCE, accel="cg")
        return package.cg(a, b, rtol=TOLERANCE, M=package.multigrid(a) if has_multigrid else None)[0]

    seconds, x = best_time(solve)
    np.testing.assert_array_less(np.linalg.norm(b - a @ x), 2 * TOLERANCE * np.linalg.norm(b))
    return seconds


def time_modes(a: Any, package: Any, side: int) -> float:
    seconds, (values, _) = best_time(lambda: package.eigsh(a, 10, sigma=0))
    line = 4 * np.sin(np.arange(1, 4) * np.pi / (2 * side + 2)) ** 2
    np.testing.assert_allclose(np.sort(values), np.sort(np.add.outer(np.add.outer(line, line), line), None)[:10])
    return seconds


def time_command(a: Any, preconditioner: str, command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cube.mtx")
        scipy.io.mmwrite(path, a, symmetry="symmetric")
        options = ["--method", "cg", "--preconditioner", preconditioner, "--tolerance", str(TOLERANCE), "--json"]
        runs = (
            subprocess.check_output([*command, "solve", path, *options], stdin=subprocess.DEVNULL) for _ in range(3)
        )
        return min(float(json.loads(printed)["seconds"]) for printed in runs)


def main(job: str, side: str, who: str, *command: str) -> None:
    """`who` is a module. For the job "command" it is the preconditioner."""
    a = cube(int(side))
    if job == "command":
        seconds = time_command(a, who, list(command))
    elif job == "modes":
        seconds = time_modes(a, importlib.import_module(who), int(side))
    else:
        seconds = time_solve(a, importlib.import_module(who), job == "multigrid")
    print(1e-3 * a.shape[0] / seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
