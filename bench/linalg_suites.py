"""The suites for QR, eigenvalues, the SVD, batches and mixed precision."""

import sys
from collections.abc import Mapping
from pathlib import Path

import linalg_calls as calls
from cases import Case, Contender, Suite

SPECTRA = [
    "geometric-1e6",
    "geometric-1e8",
    "geometric-1e12",
    "geometric-1e18",
    "two-clusters-1e4",
    "two-clusters-1e10",
    "half-rank",
    "one-small-1e9",
    "one-small-1e13",
]


def linalg_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    def driver(library: str, symbol: str, m: int, n: int, measure: str = "speed", name: str = "") -> Contender:
        return Contender(name or library, [build / "bin/bench_drivers", *libraries[library], symbol, m, n, measure])

    def race(name: str, symbol: str, m: int, n: int, measure: str = "speed") -> Case:
        return Case(name, [driver(library, symbol, m, n, measure) for library in libraries])

    def stack(n: int) -> Case:
        script, path = Path(__file__).parent / "linalg/batched_solve.py", {"PYTHONPATH": str(build / "python")}
        return Case(
            f"{n}×{n}",
            [Contender(who, [sys.executable, script, who.lower(), n], path) for who in ("Tilework", "NumPy")],
        )

    def from_python(case: str, with_mkl: bool = False) -> Case:
        script, mkl = Path(calls.__file__), build.parent / "scipy-mkl/bin/python"
        contenders = [
            Contender("Tilework", [sys.executable, script, "tilework", case], {"PYTHONPATH": str(build / "python")}),
            Contender("NumPy and SciPy", [sys.executable, script, "numpy", case]),
        ]
        return Case(
            case,
            contenders + [Contender("The same on MKL", [mkl, script, "numpy", case])] * (with_mkl and mkl.exists()),
        )

    def solve(kind: str, n: int, precision: str = "auto") -> Contender:
        return Contender(
            "Tilework" if precision == "auto" else "In double", [build / "bin/bench_solve", kind, n, precision]
        )

    def beside_factoring(kind: str, symbol: str, n: int) -> Case:
        rivals = [
            Contender(name, [build / "bin/bench_fortran", *place, symbol, n, n, n]) for name, place in libraries.items()
        ]
        return Case(f"{kind} {n}", [solve(kind, n), *rivals[1:]])

    solves = [beside_factoring("LU", "dgetrf", n) for n in (1000, 2000, 4096)] + [
        beside_factoring("Cholesky", "dpotrf", 4096)
    ]
    hard = [Case(f"{kind} 2000", [solve(kind, 2000), solve(kind, 2000, "double")]) for kind in SPECTRA]
    large = [from_python(case, with_mkl=True) for case in calls.LARGE]
    qr = [race(f"{m}×{n}", "dgeqrf", m, n) for m, n in ((27, 27), (256, 256), (2048, 2048), (100_000, 64))]
    vectors = [race(f"Symmetric {n}", "dsyevd", n, n) for n in (256, 2000)]
    vectors += [race(f"SVD {n}", "dgesdd", n, n) for n in (256, 1500)]
    values = [race("Nonsymmetric 1000", "dgeev", 1000, 1000), race("Symmetric 4000", "dsyevd-values", 4000, 4000)]
    mixed = Case(
        "6000",
        [
            driver("Tilework", symbol, 6000, 6000, name=name)
            for name, symbol in (("Mixed", "dsgesv"), ("Double", "dgesv"))
        ],
    )
    memory = [race("Symmetric 3000", "dsyevd", 3000, 3000, "memory"), race("SVD 2000", "dgesdd", 2000, 2000, "memory")]
    return [
        Suite("qr", "QR", "Calls/s", qr),
        Suite("vectors", "Eigenvectors and singular vectors", "Calls/s", vectors),
        Suite("values", "Eigenvalues alone", "Calls/s", values),
        Suite("stacks", "Solving 10,000 systems from Python", "Systems/ms", [stack(n) for n in (4, 8, 16, 32)]),
        Suite("mixed", "A solve in mixed precision", "Calls/s", [mixed]),
        Suite("solve", "All of a solve, beside a factorization alone", "GFLOP/s", solves),
        Suite("ill-conditioned", "A solve by default, and in double precision", "GFLOP/s", hard),
        Suite(
            "python-large",
            "Large problems from Python",
            "Calls/s",
            large,
            against=[rival.name for rival in large[0].contenders[1:]],
        ),
        Suite("python-stacks", "Stacks of 10,000 from Python", "Calls/s", [from_python(case) for case in calls.STACKS]),
        Suite(
            "python-singles", "One 12×12 matrix from Python", "Calls/s", [from_python(case) for case in calls.SINGLES]
        ),
        Suite("workspace", "Memory beyond the arguments", "MB", memory, threaded=False),
    ]
