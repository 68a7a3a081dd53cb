"""The suites for sparse direct solvers. Any files come from the folder `sparse` of TILEWORK_TEST_DATA."""

import os
from collections.abc import Mapping
from pathlib import Path

from cases import Case, Contender, Suite

GENERATED = ["plate", "cube", "solid", "flow", "saddle"]
TENFOLD = ["plate:350", "plate:1107", "cube:32", "cube:69"]


def sparse_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    solvers = {"Tilework": build}
    if "MKL" in libraries:
        solvers["PARDISO"] = libraries["MKL"][0]
    if (suitesparse := build.parent / "suitesparse/lib").exists():
        solvers["SuiteSparse"] = suitesparse
    problems = {name: name for name in GENERATED}
    if data := os.environ.get("TILEWORK_TEST_DATA"):
        problems |= {path.name.split(".")[0]: str(path) for path in sorted(Path(data, "sparse").glob("*.mtx*"))}

    def contender(solver: str, measure: str, problem: str) -> Contender:
        return Contender(solver, [build / "bin/bench_sparse", measure, solver.lower(), solvers[solver], problem])

    def races(measure: str) -> list[Case]:
        return [Case(name, [contender(solver, measure, path) for solver in solvers]) for name, path in problems.items()]

    rates = [Case(problem, [contender("Tilework", "rate", problem)]) for problem in TENFOLD]
    return [
        Suite("sparse-scratch", "Sparse systems: ordering, factorization and solve", "Solves/s", races("scratch")),
        Suite("sparse-refactor", "Sparse systems: new values on one pattern", "Calls/s", races("refactor")),
        Suite("sparse-memory", "Sparse systems: peak memory", "MB", races("memory"), against=list(solvers)[1:]),
        Suite("sparse-growth", "Sparse systems at ten times the unknowns", "GFLOP/s", rates),
    ]
