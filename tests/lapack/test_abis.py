"""Every spelling of a routine gives what its Fortran one does, which Netlib's testers check."""

import ctypes
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import routine_calls as calls
from numpy.testing import assert_allclose

N = 12
LAPACK = sorted(calls.lapack_routines())


def by_fortran(library, routine, word, suffix):
    problem = calls.Problem(routine, N, word)
    for name in [*problem.earlier(), routine]:
        function = library[f"{name}_{suffix}"]
        function.restype = {"s": ctypes.c_float, "c": ctypes.c_float}.get(name[0], ctypes.c_double)
        arguments = calls.fortran_arguments(problem, name)
        result = calls.call_fortran(function, arguments)
    has_info = routine in LAPACK and "lange" not in routine
    return problem.values | {"result": result if "lange" in routine else arguments[-1] if has_info else 0}


def by_lapacke(library, routine, word, suffix, order, takes_work):
    problem = calls.Problem(routine, N, word, order)
    for name in [*problem.earlier(), routine]:
        function = library[f"LAPACKE_{name}{'_work' * takes_work}{suffix}"]
        if "lange" in name:
            function.restype = ctypes.c_float if name[0] in "sc" else ctypes.c_double
        parameters = (calls.lapack_routines() if takes_work else calls.simple_routines())[name]
        result = calls.call_lapacke(function, problem, name, parameters)
    return problem.values | {"result": result}


def assert_same(found, expected, tolerance=0):
    for name in expected.keys() & found.keys():
        if not name.endswith("work") and np.asarray(expected[name]).dtype.kind != "S":
            assert_allclose(found[name], expected[name], rtol=tolerance, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("routine", [*sorted(calls.blas_routines()), *LAPACK])
def test_wide_integers_change_nothing(ours, routine):
    assert_same(by_fortran(ours, routine, np.int64, "64_"), by_fortran(ours, routine, np.int32, ""))


@pytest.mark.parametrize("routine", LAPACK)
def test_lapacke_in_both_layouts(ours, routine):
    expected = by_fortran(ours, routine, np.int32, "")
    assert "lange" in routine or expected["result"] == 0
    rounding = 2e-3 if routine[0] in "sc" else 1e-10  # Rows take other kernels than columns.
    for word, suffix in (np.int32, ""), (np.int64, "_64"), (np.int64, "64_"):
        for takes_work in False, True:
            assert_same(by_lapacke(ours, routine, word, suffix, "F", takes_work), expected)
    found = by_lapacke(ours, routine, np.int32, "", "C", False)
    if re.fullmatch(r".(gelsd|ge[se]vx?|geevx?|gesdd|gesvd|gelss|(sy|he)(ev|gv).?|ggsvd3)", routine):
        del found["a"]  # What is left there is unspecified, or is checked as vectors below.
    assert_same(found, expected, rounding)


def test_lapacke_counts_the_layout_as_an_argument(ours, capfd):
    assert ours.LAPACKE_dgetrf(101, 2, 3, None, 2, None) == -5
    assert ours.LAPACKE_dgetrf(0, 2, 3, None, 3, None) == -1
    assert ours.LAPACKE_dsterf(-1, None, None) == -1
    assert capfd.readouterr().err.splitlines()[0] == "tilework: LAPACKE_dgetrf: argument 5 is invalid"


def test_a_wide_workspace_may_pass_32_bits(ours):
    n, work, iwork = 2**20, np.zeros(1), np.zeros(1, np.int64)
    size, ask = ctypes.c_int64(n), ctypes.c_int64(-1)
    letters = ctypes.c_char(b"V"), ctypes.c_char(b"L")
    assert ours.LAPACKE_dsyevd_work_64(102, *letters, size, None, size, None, work.ctypes, ask, iwork.ctypes, ask) == 0
    assert (work[0], iwork[0]) == (1 + 6 * n + 2 * n * n, 3 + 5 * n)


@pytest.mark.parametrize("uplo", "UL")
@pytest.mark.parametrize("forms", ["NN", "NC", "TN", "CT"])
def test_gemmtr_writes_one_triangle_of_the_product(ours, uplo, forms):
    n, k = 70, 33
    generator = np.random.default_rng(0)
    a, b, c = (generator.normal(size=(*shape, 2)) @ [1, 1j] for shape in ((n, k), (k, n), (n, n)))
    inside = np.tri(n, dtype=bool) if uplo == "L" else np.tri(n, dtype=bool).T
    expected = np.where(inside, 2j * a @ b - c, c)
    for layout, order in (101, "C"), (102, "F"):
        stored = [
            np.array({"N": x, "T": x.T, "C": x.conj().T}[form], order=order)
            for x, form in zip((a, b), forms, strict=True)
        ]
        operands = [item for x in stored for item in (x.ctypes, max(x.strides) // 16)]
        options = 121 + "UL".index(uplo), *(111 + "NTC".index(form) for form in forms)
        found, alpha, beta = np.array(c, order=order), np.array(2j), np.array(-1 + 0j)
        ours.cblas_zgemmtr(layout, *options, n, k, alpha.ctypes, *operands, beta.ctypes, found.ctypes, n)
        assert_allclose(found, expected, atol=1e-12)


def test_our_header_agrees_with_netlibs(root):
    if not Path("/usr/include/lapacke.h").exists():
        pytest.skip("Debian's liblapacke-dev is not installed")
    macros = "lapack_int", "lapack_logical", "LAPACK_WORK_MEMORY_ERROR", "LAPACK_TRANSPOSE_MEMORY_ERROR"
    lines = ["#include <lapacke.h>", *(f"#undef {name}" for name in macros), f'#include "{calls.HEADERS}/lapacke.h"']
    subprocess.run(
        ["cc", "-fsyntax-only", "-DTILEWORK_LAPACKE_ALONE", "-xc", "-"], input="\n".join(lines), text=True, check=True
    )


@pytest.mark.parametrize("language", [["cc", "-std=c99", "-xc"], ["c++", "-DLAPACK_COMPLEX_CPP", "-xc++"]])
@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("alone", [[], ["-DTILEWORK_LAPACKE_ALONE"]])
def test_the_headers_follow_the_width(language, width, alone):
    sizes = " && ".join(f"sizeof({name}) == {width}" for name in ("lapack_int", "CBLAS_INT", "magma_int_t"))
    program = f"#include <cblas.h>\n#include <lapacke.h>\n#include <magma_v2.h>\nchar holds[{sizes} ? 1 : -1];\n"
    flags = ["-DTILEWORK_ILP64"] * (width == 8) + [f"-I{calls.HEADERS}", f"-I{calls.HEADERS.parent}"]
    command = [*language, "-fsyntax-only", "-Wall", "-Wpedantic", "-Werror", *flags, *alone, "-"]
    subprocess.run(command, input=program, text=True, check=True)
