"""The suites for QR, eigenvalues, the SVD, batches and mixed precision."""

import sys
from collections.abc import Mapping
from pathlib import Path

from cases import Case, Contender, Suite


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

    qr = [race(f"{m}×{n}", "dgeqrf", m, n) for m, n in ((256, 256), (2048, 2048), (100_000, 64))]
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
        Suite("workspace", "Memory beyond the arguments", "MB", memory, threaded=False),
    ]
