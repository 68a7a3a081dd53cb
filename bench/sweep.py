"""Sweeps routines over sizes that nobody tuned for, and lists those that lose to a rival or to their neighbours."""

import argparse
import dataclasses
import json
import os
import re
import signal
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import Contender
from report import draw_sweep, markdown
from suites import PRECISIONS, blas_libraries

PRIMES = [3, 5, 11, 13, 23, 47, 97, 193, 389, 769]
SIZES = sorted([*PRIMES, *(2**power + step for power in range(3, 11) for step in (-1, 0, 1))])
ROUTINES = {
    "gemm-nn": "A·B",
    "gemm-nt": "A·Bᵀ",
    "gemm-tn": "Aᵀ·B",
    "gemm-tt": "Aᵀ·Bᵀ",
    "getrf": "LU",
    "getrf-rows": "LU, row-major",
    "potrf": "Cholesky",
    "potrf-u": "Cholesky, upper",
}
"""A row-major product is one of these four, and a row-major Cholesky is the upper one."""
SECONDS_EACH = 0.004
MORE_ROUNDS = 6
"""For a size that seems to lose, in every library."""
LEAST_RATIO = 0.8
LEAST_SMOOTH_SIZE = 128


@dataclass(frozen=True)
class Point:
    routine: str
    type: str
    threads: int
    size: int
    rates: dict[str, float]
    to_rivals: float
    to_neighbours: float | None
    """Over our best rate within 2 of that size."""

    def worst(self) -> float:
        return min(self.to_rivals, self.to_neighbours or 1)


class Sweep:
    """One routine in each library. The processes take turns at each size, so that a noisy second slows them alike, and
    those that wait are stopped, so that their threads do not spin."""

    def __init__(self, build: Path, routine: str, letter: str, threads: int, sizes: Sequence[int]) -> None:
        self.case, self.sizes = (routine, PRECISIONS[letter], threads), sizes
        self.processes = {}
        for name, library in blas_libraries(build).items():
            symbol = letter + (routine if name == "Tilework" else routine.removesuffix("-rows"))
            command = [build / "bin/bench_fortran", *library, symbol, "sweep", "square", SECONDS_EACH]
            self.processes[name] = Contender(name, command).start(threads)
        self.best = {size: dict.fromkeys(self.processes, 0.0) for size in sizes}

    def measure(self, size: int) -> None:
        for name, process in self.processes.items():
            assert process.stdin is not None
            assert process.stdout is not None
            process.send_signal(signal.SIGCONT)
            print(size, file=process.stdin, flush=True)
            self.best[size][name] = max(self.best[size][name], float(process.stdout.readline()))
            process.send_signal(signal.SIGSTOP)

    def point(self, size: int) -> Point:
        ours, *rivals = self.best[size].values()
        near = [self.best[other]["Tilework"] for other in self.sizes if 0 < abs(other - size) <= 2]
        smooth = ours / max(near) if near and size >= LEAST_SMOOTH_SIZE else None
        return Point(*self.case, size, self.best[size], ours / max(rivals), smooth)

    def run(self, rounds: int) -> list[Point]:
        print("{} in {}, threads: {}".format(*self.case), file=sys.stderr)
        try:
            for turn in range(rounds + MORE_ROUNDS):
                for size in self.sizes:
                    if turn < rounds or self.point(size).worst() < LEAST_RATIO:
                        self.measure(size)
        finally:
            for process in self.processes.values():
                process.kill()
                process.communicate()
        return [self.point(size) for size in self.sizes]


def summary(points: Sequence[Point]) -> str:
    """For each routine and type, the geometric mean of the ratios to the rivals, and the least."""
    types = list(dict.fromkeys(point.type for point in points))
    rows = [["Mean, and least", *types]]
    for routine in dict.fromkeys(point.routine for point in points):
        groups = [[p.to_rivals for p in points if (p.routine, p.type) == (routine, type)] for type in types]
        rows.append(
            [ROUTINES[routine], *(f"{statistics.geometric_mean(x):.2f}, {min(x):.2f}" if x else "" for x in groups)]
        )
    return markdown(rows)


def losses(points: Sequence[Point]) -> str:
    rows = [["Routine", "Type", "Threads", "Size", "GFLOP/s", "To rivals", "To neighbours"]]
    for p in sorted((point for point in points if point.worst() < LEAST_RATIO), key=Point.worst):
        figures = (
            f"{p.rates['Tilework']:.3g}",
            f"{p.to_rivals:.2f}",
            f"{p.to_neighbours:.2f}" if p.to_neighbours else "",
        )
        rows.append([ROUTINES[p.routine], p.type, str(p.threads), str(p.size), *figures])
    return f"{len(rows) - 1} of {len(points)} are under {LEAST_RATIO}.\n\n{markdown(rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the routines that match, such as '^[sd]potrf'")
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="the build to measure")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, len(os.sched_getaffinity(0))}))
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--rounds", type=int, default=2, help="measurements of each size")
    arguments = parser.parse_args()
    points = [
        point
        for routine in ROUTINES
        for letter in PRECISIONS
        if re.search(arguments.pattern, letter + routine)
        for threads in arguments.threads
        for point in Sweep(arguments.build.resolve(), routine, letter, threads, arguments.sizes).run(arguments.rounds)
    ]
    output = arguments.build / "bench-results"
    output.mkdir(exist_ok=True)
    (output / "sweep.json").write_text(json.dumps([dataclasses.asdict(point) for point in points]))
    print(summary(points), losses(points), sep="\n")
    shown = [p for p in points if p.type == "f64" and p.threads == max(arguments.threads)]
    curves = {
        ROUTINES[name]: {p.size: p.rates for p in shown if p.routine == name} for name in ("gemm-nn", "getrf", "potrf")
    }
    if all(curves.values()):
        draw_sweep(curves, output / "sweep.svg")


if __name__ == "__main__":
    main()
