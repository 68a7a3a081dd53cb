"""The suites for sparse matrices. Any files come from the folder `sparse` of TILEWORK_TEST_DATA."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from cases import Case, Contender, Suite
from mpi_suites import AS_ROOT

GENERATED = ["plate", "cube", "solid", "flow", "saddle"]
PRODUCTS = ["cube:128", "plate:2000", "solid:40"]
TENFOLD = ["plate:350", "plate:1107", "cube:32", "cube:69"]


def product_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    def race(problem: str, ours: str, mkls: str) -> Case:
        ways = {"Tilework": ours, "memcpy": "memcpy"} | ({"MKL": mkls} if "MKL" in libraries else {})
        library = libraries["MKL"][0] if "MKL" in libraries else ""
        program = build / "bin/bench_sparse_product"
        return Case(
            f"{problem}, {ours}", [Contender(name, [program, way, library, problem]) for name, way in ways.items()]
        )

    cases = [race(problem, *ways) for ways in (("rows", "mkl"), ("operator", "mkl-optimized")) for problem in PRODUCTS]
    rivals = [contender.name for contender in cases[0].contenders[1:]]
    return [Suite("sparse-product", "A sparse product with a vector", "GB/s", cases, against=rivals)]


def iteration_suites(build: Path) -> list[Suite]:
    script = [sys.executable, Path(__file__).parent / "sparse/iterations.py"]
    modules = {"Tilework": "tilework.sparse", "SciPy": "scipy.sparse.linalg", "PyAMG": "pyamg"}

    def race(title: str, job: str, side: int, *rivals: str) -> Case:
        path = {"PYTHONPATH": str(build / "python")}
        contenders = [Contender(who, [*script, job, side, modules[who]], path) for who in ("Tilework", *rivals)]
        return Case(f"{title}, {side}³", contenders)

    def on_ranks(preconditioner: str) -> Case:
        start, program = [*script, "command", 100, preconditioner], build / "bin/tilework"
        contenders = [
            Contender("Two ranks", [*start, "mpiexec", "-n", 2, program], AS_ROOT),
            Contender("Two threads", [*start, program], {"TILEWORK_NUM_THREADS": "2"}),
        ]
        return Case(f"CG, 100³, preconditioner {preconditioner}", contenders)

    races = [race("CG", "cg", 100, "SciPy"), race("Ten modes", "modes", 30, "SciPy")]
    cycles = [race("CG with multigrid", "multigrid", side, "PyAMG") for side in (46, 100)]
    shared = [on_ranks(preconditioner) for preconditioner in ("none", "jacobi", "multigrid")]
    return [
        Suite("sparse-iterations", "Iterations on a cube", "Unknowns/ms", races),
        Suite("sparse-multigrid", "Multigrid, with its setup", "Unknowns/ms", cycles),
        Suite("sparse-ranks", "An iteration on two ranks", "Unknowns/ms", shared, threaded=False),
    ]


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
        *product_suites(build, libraries),
        *iteration_suites(build),
    ]
