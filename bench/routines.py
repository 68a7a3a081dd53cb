"""Times every routine that libtilework_lapack exports beside OpenBLAS's, and prints the ratios of their speeds."""

import argparse
import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from report import markdown
from suites import blas_libraries

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/lapack"))
import routine_calls as calls

TARGET = 0.9
LARGEST = {"ggsvd3": 100}
"""OpenBLAS takes many minutes beyond these sizes."""


def time_one(timer: ctypes.CDLL, library: ctypes.CDLL, prefix: str, routine: str, n: int) -> float:
    problem = calls.Problem(routine, n)
    for earlier in problem.earlier():
        calls.call_fortran(library[f"{prefix}{earlier}_"], calls.fortran_arguments(problem, earlier))
    function, arguments = library[f"{prefix}{routine}_"], calls.fortran_arguments(problem, routine)
    inputs = [(array, array.copy("K")) for array in arguments if array.size <= n * n]
    calls.call_fortran(function, arguments)
    if routine in calls.lapack_routines() and "lange" not in routine and arguments[-1] not in (0, n + 1):
        raise RuntimeError(f"{routine} gives info = {arguments[-1]}")
    changed = [(now.ctypes.data, then.ctypes.data, now.nbytes) for now, then in inputs if not np.array_equal(now, then)]
    addresses = np.array([array.ctypes.data for array in arguments] + [1] * 32, np.uintp)
    restorations = np.array(changed, np.uintp)
    count = len(arguments) + sum(array.dtype.kind == "S" for array in arguments)
    timer.time_routine.restype = ctypes.c_double
    budget = ctypes.c_double(0.01 if n < 1000 else 0.05)
    return float(timer.time_routine(function, addresses.ctypes, count, restorations.ctypes, len(changed), budget))


def measure(arguments: argparse.Namespace) -> dict[str, float]:
    path, prefix = blas_libraries(arguments.build)[arguments.library]
    library, timer = ctypes.CDLL(str(path)), ctypes.CDLL(arguments.build / "lib/libbench_repeat.so")
    return {
        f"{routine} {n}": time_one(timer, library, prefix, routine, n)
        for routine in [*calls.blas_routines(), *calls.lapack_routines()]
        for n in arguments.sizes
        if re.search(arguments.pattern, routine) and hasattr(library, f"{prefix}{routine}_")
        if n <= LARGEST.get(routine[1:], n)
    }


def compare(arguments: argparse.Namespace) -> dict[str, float]:
    """Each library has a process of its own, so that its waiting threads cannot slow the other."""
    environment = os.environ | {f"{name}_NUM_THREADS": str(arguments.threads) for name in ("TILEWORK", "OPENBLAS")}
    best: dict[str, dict[str, float]] = {"Tilework": {}, "OpenBLAS": {}}
    for _ in range(arguments.rounds):
        for library, times in best.items():
            printed = subprocess.check_output([sys.executable, *sys.argv, "--library", library], env=environment)
            times |= {case: min(seconds, times.get(case, seconds)) for case, seconds in json.loads(printed).items()}
    (arguments.build / "bench-results").mkdir(exist_ok=True)
    (arguments.build / "bench-results/routines.json").write_text(json.dumps(best, indent=1) + "\n")
    return {case: seconds / best["Tilework"][case] for case, seconds in best["OpenBLAS"].items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="time the routines whose names match this regex")
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="the build to measure")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 1000])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=2, help="processes for each library")
    parser.add_argument("--library", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.library:
        print(json.dumps(measure(arguments)))
        return
    ratios = compare(arguments)
    rows = [["n", "Routines", "Geometric mean", f"Under {TARGET}"]]
    for n in arguments.sizes:
        of_size = {case.split()[0]: ratio for case, ratio in ratios.items() if case.endswith(f" {n}")}
        short = [f"{routine} {ratio:.2f}" for routine, ratio in of_size.items() if ratio < TARGET]
        rows.append([str(n), str(len(of_size)), f"{statistics.geometric_mean(of_size.values()):.2f}", ", ".join(short)])
    print(f"### Every routine, over OpenBLAS's speed\n\n{markdown(rows)}")


if __name__ == "__main__":
    main()
