"""Other projects' own tests and programs, under `tilework run`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from test_guest import served

CLIENTS = Path(__file__).with_name("clients")
HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text()
SAME_ROUNDING = {"TILEWORK_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell"} if HAS_AVX2 else {}
"""Some of these tests leave no room for another order of rounding, so every machine takes the same kernels."""
CLOSER_THAN_EXPECTED = {"tests/test_kernel_pca.py::test_32_64_decomposition_shape"}
"""It counts the eigenvalues above 2e-7 in single precision. One is 1.9e-7: we find 2.0e-7, and OpenBLAS 0.9e-7."""


def failures_in(launcher, folder, *arguments):
    """The tests that fail, how many pass, and standard error."""
    command = [*launcher, sys.executable, "-m", "pytest", "-q", "-rfE", "-p", "no:cacheprovider", *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")} | SAME_ROUNDING
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stdout[-3000:] + result.stderr
    passed = re.search(r"(\d+) passed", result.stdout.splitlines()[-1])
    return set(re.findall(r"^(?:FAILED|ERROR) (\S+)", result.stdout, re.MULTILINE)), int(passed[1]), result.stderr


def large(*values):
    return pytest.param(*values, marks=pytest.mark.large, id=values[0])


@pytest.mark.parametrize(
    ("package", "least", "routines"),
    [
        pytest.param("numpy.linalg", 400, "dgesv zheevd dgeev dgesdd dgelsd cblas_dgemm", id="numpy.linalg"),
        pytest.param(
            "scipy.linalg", 2000, "dgetrf zgges dtgsen dtrsyl dgelsy dstemr dgehrd dgeqrt dpstrf", id="scipy.linalg"
        ),
        large("sklearn.linear_model", 1000, "cblas_dgemm dgelsd dpotrf cblas_dgemv"),
        large("sklearn.decomposition", 400, "dgesdd dsyevd dgetrf"),
        large("sklearn.gaussian_process", 400, "dpotrf dpotrs dtrtrs"),
    ],
)
def test_a_suite_fails_only_where_it_would_without_us(under_tilework, tmp_path, package, least, routines):
    arguments = "--pyargs", package, "-m", "not slow", "-k", "not test_int_overflow"  # That one takes 18 GB.
    failures, passed, report = failures_in(under_tilework, tmp_path, *arguments)
    assert passed >= least
    assert served(report).keys() >= set(routines.split())
    failures -= CLOSER_THAN_EXPECTED
    assert not failures or failures <= failures_in([], tmp_path, *arguments)[0]


@pytest.fixture
def conda(root):
    folder = root / "build/clients/bin"
    assert folder.exists(), "run 'tools/setup clients'"
    return folder


def routines_served(under_tilework, *command, **environment):
    """The program checks its own results."""
    result = subprocess.run([*under_tilework, *command], env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return served(result.stderr).keys()


@pytest.mark.large
def test_jax_with_gradients(under_tilework):
    routines = routines_served(under_tilework, sys.executable, CLIENTS / "gradients.py", JAX_PLATFORMS="cpu")
    assert routines >= {"dgetrf", "dpotrf", "dgeqrf", "dsyevd", "dgesdd", "dgeev", "dtrsm", "dgehrd", "dsytrd"}


@pytest.mark.large
def test_r(under_tilework, conda):
    routines = routines_served(under_tilework, conda / "Rscript", CLIENTS / "laws.R")
    assert routines >= {"dgemm", "dgesv", "dpstrf", "dsyevr", "dgeev", "dgesdd", "dgeqp3", "dtrcon", "zgeev"}


@pytest.mark.large
def test_octave(under_tilework, conda):
    routines = routines_served(under_tilework, conda / "octave-cli", CLIENTS / "laws.m", OCTAVE_HOME=str(conda.parent))
    assert routines >= {
        "dgemm",
        "dgetrf",
        "dgeevx",
        "dgeesx",
        "dgebal",
        "dgehrd",
        "dtrsyl",
        "dggev",
        "dggsvd3",
        "dtrsen",
    }


@pytest.mark.large
def test_julia(under_tilework, conda, build, tmp_path):
    command = conda / "julia", CLIENTS / "laws.jl", build / "lib/libtilework_lapack.so"
    routines = routines_served(under_tilework, *command, JULIA_DEPOT_PATH=f"{tmp_path}:")
    assert routines >= {"dgemm", "dgetrf", "dgeevx", "dgeqrt", "dgemqrt", "dgesdd", "dpstrf", "dsytri", "dggsvd3"}


@pytest.mark.large
def test_eigen_through_lapacke(under_tilework, build, tmp_path):
    flags = "-I/usr/include/eigen3", f"-L{build / 'lib'}", f"-Wl,-rpath,{build / 'lib'}", "-ltilework_lapack"
    subprocess.run(["c++", "-std=c++17", CLIENTS / "eigen.cpp", "-o", tmp_path / "eigen", *flags], check=True)
    names = "dgetrf", "dpotrf", "dgeqrf", "dgeqp3", "dsyev", "dgees", "dgesvd"
    assert routines_served(under_tilework, tmp_path / "eigen") >= {"dgemm", *(f"LAPACKE_{name}" for name in names)}
