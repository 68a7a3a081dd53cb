"""The benchmark suites. To add one, add it to `all_suites`."""

import dataclasses
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from blas_suites import blas_suites
from cases import Case, Contender, Suite
from datatype_suites import datatype_suites
from dist_suites import dist_suites
from linalg_suites import linalg_suites
from mpi_suites import mpi_suites
from parallel_suites import parallel_suites
from sparse_suites import sparse_suites

GEMM_SHAPES = [
    (8, 8, 8),
    (32, 32, 32),
    (127, 127, 127),
    (2048, 2048, 2048),
    (2048, 2048, 64),
    (4096, 16, 4096),
    (32, 32, 100000),
]
FACTOR_SIZES = [32, 256, 1024, 4096]
PRECISIONS = {"s": "f32", "d": "f64", "c": "c64", "z": "c128"}
PEER_PACKAGES = {
    "OpenBLAS": "scipy-openblas32",
    "MKL": "mkl",
    "NumPy": "numpy",
    "SciPy": "scipy",
    "PyAMG": "pyamg",
    "JAX": "jax",
    "mpi4jax": "mpi4jax",
    "mpi4py": "mpi4py",
}
HELD_TO_AVX2 = {"TILEWORK_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def peer_versions() -> dict[str, str]:
    """Those that are installed: MKL exists only for x86-64."""
    installed = {package.name.replace("_", "-"): package.version for package in metadata.distributions()}
    return {name: installed[package] for name, package in PEER_PACKAGES.items() if package in installed}


def packaged_file(package: str, stem: str) -> Path:
    return next(Path(file.locate()) for file in metadata.files(package) or [] if file.name.startswith(stem))


def blas_libraries(build: Path) -> dict[str, tuple[Path, str]]:
    """Each one's file, and the prefix of its symbols."""
    libraries = {"Tilework": (build / "lib/libtilework_lapack.so", "")}
    for name, stem, prefix in ("OpenBLAS", "libscipy_openblas.so", "scipy_"), ("MKL", "libmkl_rt.so", ""):
        if name in peer_versions():
            libraries[name] = (packaged_file(PEER_PACKAGES[name], stem), prefix)
    return libraries


def all_suites(build: Path, has_avx2: bool) -> list[Suite]:
    libraries = blas_libraries(build)

    def routine(name: str, symbol: str, shape: tuple[int, int, int], environment: Mapping[str, str] = {}) -> Case:
        program = build / "bin/bench_fortran"
        contenders = [
            Contender(library, [program, *location, symbol, *shape], environment)
            for library, location in libraries.items()
        ]
        return Case(f"{PRECISIONS[symbol[0]]} {name}", contenders)

    def gemm(letter: str, shape: tuple[int, int, int], environment: Mapping[str, str] = {}) -> Case:
        name = f"{shape[0]}³" if len(set(shape)) == 1 else "×".join(map(str, shape))
        return routine(name, f"{letter}gemm", shape, environment)

    def layouts(measure: str, operation: str, n: int, order: str) -> Contender:
        return Contender(f"{order}-major", [build / "bin/bench_layout", measure, operation, order, n])

    peak = Case("f64", [Contender("Tilework", [build / "bin/bench_peak"])])
    factorizations = [
        routine(f"{name} {n}", symbol, (n, n, n))
        for name, symbol in (("LU", "dgetrf"), ("Cholesky", "dpotrf"))
        for n in FACTOR_SIZES
    ]
    product = dataclasses.replace(gemm("d", (4096, 4096, 4096)).contenders[0], name="our GEMM")
    shares = [Case(case.name, [case.contenders[0], product]) for case in factorizations if case.name.endswith("4096")]
    row_major = [
        Case(f"f64 {operation} 2048", [layouts("speed", operation, 2048, order) for order in ("row", "column")])
        for operation in ("gemm", "lu", "cholesky")
    ]
    memory = [
        Case(
            f"f64 {operation} 8192, {order}-major",
            [Contender("Tilework", layouts("memory", operation, 8192, order).command)],
        )
        for operation in ("lu", "cholesky")
        for order in ("column", "row")
    ]
    parsing = [
        Case(kind, [Contender("Tilework", [build / "bin/bench_parse", kind])])
        for kind in ("array.mtx", "coordinate.mtx", "numpy.txt", "commas.csv", "semicolons.csv", "short.csv")
    ]
    script, package_path = Path(__file__).parent / "python/small_call.py", {"PYTHONPATH": str(build / "python")}
    calls = [
        Case(
            name,
            [
                Contender(who, [sys.executable, script, who.lower(), name], package_path)
                for who in ("Tilework", "NumPy")
            ],
        )
        for name in ("linalg.solve", "linalg.inv", "matmul")
    ]
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(build / "bytecode")}  # As pip leaves a package.
    loading = Contender("Tilework", [sys.executable, script.with_name("import_time.py")], package_path | cached)
    whole_script = [sys.executable, script.with_name("whole_script.py")]
    scripts = [
        Case(
            path.stem.replace("_", " "),
            [
                Contender("tilework run", [*whole_script, path, build / "bin/tilework", "run", "--"]),
                Contender("As it is", [*whole_script, path]),
            ],
        )
        for path in sorted((Path(__file__).parent / "scripts").glob("*.py"))
    ]
    suites = [
        Suite("peak", "Multiply-add peak", "GFLOP/s", [peak]),
        Suite("gemm", "Real GEMM, m×n×k", "GFLOP/s", [gemm(letter, shape) for letter in "ds" for shape in GEMM_SHAPES]),
        Suite("complex", "Complex GEMM", "GFLOP/s", [gemm(letter, (1024, 1024, 1024)) for letter in "zc"]),
        Suite(
            "avx2", "GEMM held to AVX2", "GFLOP/s", [gemm(letter, (2048, 2048, 2048), HELD_TO_AVX2) for letter in "ds"]
        ),
        Suite("factor", "LU and Cholesky", "GFLOP/s", factorizations),
        Suite("pace", "Their share of GEMM's rate", "GFLOP/s", shares),
        Suite("layout", "Row-major against column-major", "GFLOP/s", row_major),
        Suite("memory", "Memory beyond the matrix", "MB", memory),
        Suite("parse", "Reading text", "MB/s", parsing, threaded=False),
        *blas_suites(build, libraries),
        *linalg_suites(build, libraries),
        *sparse_suites(build, libraries),
        *datatype_suites(build),
        *parallel_suites(build),
        *mpi_suites(build),
        *dist_suites(build, libraries),
        Suite("scripts", "Whole scripts, unchanged", "Runs/min", scripts),
        Suite("python", "Python calls on a 3×3 matrix", "Calls/ms", calls, threaded=False),
        Suite(
            "import",
            "Importing the package after NumPy",
            "Imports/s",
            [Case("import tilework", [loading])],
            threaded=False,
        ),
    ]
    return [suite for suite in suites if has_avx2 or suite.name != "avx2"]
