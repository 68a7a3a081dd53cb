"""Netlib's testers, with libtilework_lapack preloaded. They exit with 0 whatever happens, so their counts are read."""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import routine_calls as calls

SOLVERS = "getrf getrs gesv gesvx getri gecon lange potrf potrs posv posvx potri pocon pstrf trtri trtrs trcon"
SOLVERS += " sytrf sytrs sysv sytri sycon hetrf hetrs hesv hetri hecon gbtrf gbtrs gbsv gbcon pbtrf pbtrs pbsv"
SOLVERS += " gttrf gttrs gtsv ptsv geqrf gelqf geqp3 orgqr ormqr geqrt gemqrt gels gelsd gelss gelsy"
EIGEN_TESTS = {
    "sep.in": ("syev syevd syevr syevx sytrd orgtr ormtr stev sterf stedc stemr stebz stein", 89520, 77280),
    "{}sg.in": ("sygv sygvd sygvx", 33516, 33516),
    "svd.in": ("gesvd gesdd gebrd orgbr ormbr bdsqr", 125400, 92125),
    "gsv.in": ("ggsvd3", 384, 384),
    "nep.in": ("gehrd orghr ormhr hseqr trevc", 8820, 8820),
    "{}ed.in": ("geev geevx gees geesx", 14704, 14080),
    "{}ec.in": ("trsyl trsen", 501251, 5966),
    "{}gd.in": ("ggev ggev3 gges gges3 tgsen", 10482, 10482),
}
"""The routines of each input file, and the fewest tests that LAPACK 3.11 runs for a real and for a complex type."""
MIXED = {"dsgesv_", "dsposv_", "zcgesv_", "zcposv_"}


def spelled(letter, names):
    """The symbols of one precision. A real one has no Hermitian twins, and a complex one's names are those twins'."""
    if letter in "sd":
        return {f"{letter}{name}_" for name in names.split() if not name.startswith("he")}
    twins = [re.sub("^sy(?=ev|gv|trd)", "he", re.sub("^or", "un", name)) for name in names.split()]
    return {f"{letter}{name}_" for name in twins if name not in {"stev", "sterf", "stebz"}}


def packaged(pattern):
    path = next(Path("/usr/lib").glob(pattern), None)
    if path is None:
        pytest.skip("Debian's libblas-test, liblapack-test and python3-numpy are not installed")
    return path


def symbols(library, which="--defined-only"):
    return {line.split()[-1] for line in subprocess.check_output(["nm", "-D", which, library], text=True).splitlines()}


@pytest.fixture
def preloaded(build):
    return {**os.environ, "LD_PRELOAD": str(build / "lib/libtilework_lapack.so")}


@pytest.fixture
def netlib(preloaded, tmp_path):
    def run(program, parameters=None):
        """The tester's output, and the symbols that it took from us."""
        path = packaged(f"*/{program}")
        result = subprocess.run(
            [path],
            input=(path.parent / parameters).read_text() if parameters else "",
            # The CBLAS testers need a variable of the reference library, whichever BLAS the system prefers.
            env={**preloaded, "LD_DEBUG": "bindings", "LD_LIBRARY_PATH": str(path.parent)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        output = result.stdout + "".join(file.read_text() for file in tmp_path.glob("*.out"))
        assert not re.search(r"fail|\*\*\*", output, re.IGNORECASE), output
        return output, set(re.findall(r"to \S*libtilework_lapack.so \S+ normal symbol `(\w+)'", result.stderr))

    return run


def count_passed(output):
    return sum(map(int, re.findall(r"passed the threshold \(\s*(\d+) tests run", output)))


def routines_of(library, which="--defined-only"):
    """Without the reference's own variables and helpers."""
    return {name for name in symbols(library, which) if name.islower() and not name.endswith("sub_")}


def test_exports_all_of_blas_and_what_the_testers_check(build):
    ours = {name for name in symbols(build / "lib/libtilework_lapack.so") if not re.search("64|LAPACKE|tilework", name)}
    gemmtr = {name for x in "sdcz" for name in (f"{x}gemmtr_", f"cblas_{x}gemmtr")}
    tested = [SOLVERS, "gebal gebak", *(names for names, *_ in EIGEN_TESTS.values())]
    lapack = MIXED.union(*(spelled(x, names) for x in "sdcz" for names in tested))
    assert ours == routines_of(packaged("*/blas/libblas.so.3")) | gemmtr | lapack


def test_the_manual_lists_the_routines_of_the_build(build, root):
    table = (root / "docs/lapack.md").read_text().split("## Our routines")[1].split("\n## ")[0]
    listed = " ".join(re.findall(r"^\|.*\| ([a-z0-9, ]+) \|$", table, re.MULTILINE)).replace(",", "").split()
    exported = re.findall(r"\bLAPACKE_(\w+)_work\b", " ".join(symbols(build / "lib/libtilework_lapack.so")))
    assert set(listed) == {name if name + "_" in MIXED else calls.family_of(name) for name in exported}


@pytest.mark.parametrize("interface", ["fortran", "c"])
@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("level", [1, 2, 3])
def test_blas(netlib, interface, letter, level):
    is_c, is_complex = interface == "c", letter in "cz"
    program = f"blas/x{letter}cblat{level}" if is_c else f"blas/xblat{level}{letter}"
    output, served = netlib(program, level > 1 and (f"{letter}in{level}" if is_c else f"{letter}blat{level}.in"))
    assert served >= routines_of(packaged(f"*/{program}"), "--undefined-only") & routines_of(
        packaged("*/blas/libblas.so.3")
    )
    if level == 1:
        assert output.count("----- PASS -----") == output.count("Test of subprogram") >= 10
        return
    routines = {2: 17 if is_complex else 16, 3: 9 if is_complex else 6}[level]
    assert output.count("PASSED THE TESTS OF ERROR-EXITS") >= routines
    assert len(re.findall("PASSED THE .*COMPUTATIONAL TESTS", output)) >= routines * (
        2 if is_c else 1
    )  # For each layout.


NUMPY_PROGRAM = """
import numpy as np
a, b = np.arange(12.0).reshape(3, 4), np.arange(20.0).reshape(4, 5)
for x, y in (a, b), (a * 1j, b + 1j), (a, b[:, 0].copy()), (a, a.T), (a[:1], a[1].copy()):
    assert (x @ y == np.einsum("ik,k...->i...", x, y)).all()
assert np.allclose(np.linalg.solve([[2.0, 1], [1, 3]], [4.0, 7]), [1, 2])
"""


@pytest.mark.parametrize("verbose", ["1", "0"])
def test_debians_numpy_runs_on_it_and_each_call_is_logged(preloaded, verbose):
    packaged("python3/dist-packages/numpy")
    result = subprocess.run(
        ["/usr/bin/python3", "-I", "-c", NUMPY_PROGRAM],
        env={**preloaded, "TILEWORK_VERBOSE": verbose},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    if verbose == "0":
        assert result.stderr == ""
        return
    assert "tilework: cblas_dgemm row-major N N 3 5 4 4 5 5\n" in result.stderr
    served = set(re.findall(r"^tilework: (\w+)", result.stderr, re.MULTILINE))
    assert served >= {"cblas_zgemm", "cblas_dgemv", "cblas_dsyrk", "cblas_ddot", "dgesv_"}


def test_without_a_handler_a_bad_argument_is_named_as_the_caller_counts(build):
    program = f"""
import ctypes
library = ctypes.CDLL({str(build / "lib/libtilework_lapack.so")!r})
library.cblas_dger(101, -1, 2, ctypes.c_double(1), None, 1, None, 1, None, 2)
bad, good = (ctypes.byref(ctypes.c_int(n)) for n in (-1, 1))
library.dtpsv_(b"U", b"N", b"N", bad, None, None, good)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stderr == "tilework: cblas_dger: argument 2 is invalid\ntilework: DTPSV: argument 4 is invalid\n"


@pytest.mark.parametrize(("letter", "count"), [("s", 422280), ("d", 422280), ("c", 435695), ("z", 435695)])
def test_every_linear_solver_on_top_of_ours(netlib, letter, count):
    output, served = netlib(f"lapack/xlintst{letter}", f"{letter}test.in")
    assert served >= spelled(letter, SOLVERS)
    assert count_passed(output) >= count  # That of LAPACK 3.11. Later releases add tests.


@pytest.mark.parametrize("letters", ["ds", "zc"])
def test_mixed_precision_on_top_of_ours(netlib, letters):
    output, served = netlib(f"lapack/xlintst{letters}", f"{letters}test.in")
    assert served >= {letters + "gesv_", letters + "posv_"}
    assert count_passed(output) == 812


@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("parameters", EIGEN_TESTS)
def test_eigenvalue_and_singular_value_drivers(netlib, letter, parameters):
    output, served = netlib(f"lapack/xeigtst{letter}", parameters.format(letter))
    routines, *counts = EIGEN_TESTS[parameters]
    assert served >= spelled(letter, routines)
    assert not re.search("returned INFO|out of +[0-9]+ tests|Error in|inconsistent|do not match", output), output
    assert count_passed(output) >= counts[letter in "cz"]


@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize("routine", ["bal", "bak"])
def test_balancing_gives_the_references_results(netlib, letter, routine):
    output, served = netlib(f"lapack/xeigtst{letter}", f"{letter}{routine}.in")
    assert f"{letter}ge{routine}_" in served
    tester = packaged(f"*/lapack/xeigtst{letter}")
    parameters = (tester.parent / f"{letter}{routine}.in").read_text()
    reference = subprocess.check_output([tester], input=parameters, env={"LD_LIBRARY_PATH": tester.parent}, text=True)
    assert re.findall(".*(?:error|wrong|zero) *=.*", output) == re.findall(".*(?:error|wrong|zero) *=.*", reference)


def test_a_program_links_us_first_and_the_system_for_the_rest(build, root, tmp_path):
    system = packaged("*/lapack/liblapack.so.3")
    (tmp_path / "program.c").write_text("""
        void dsysvx_();
        int main(void) {
          int n = 1, pivot, iwork, info, lwork = 4;
          double a = 4, b = 2, x, ldl, rcond, error, work[4];
          dsysvx_("N", "L", &n, &n, &a, &n, &ldl, &n, &pivot, &b, &n, &x, &n, &rcond, &error, &error, work, &lwork,
                  &iwork, &info, 1L, 1L);
          return info != 0 || x != 0.5;
        }""")
    documented = re.search(r"^cc program\.c (.*) -llapack$", (root / "docs/lapack.md").read_text(), re.MULTILINE)[1]
    flags = [f"-L{build / 'lib'}", f"-Wl,-rpath,{build / 'lib'}", *documented.split(), system]
    subprocess.run(["cc", "-std=c99", "program.c", *flags], cwd=tmp_path, check=True)
    result = subprocess.run(
        [tmp_path / "a.out"], env={"TILEWORK_VERBOSE": "1"}, capture_output=True, text=True, check=True
    )
    assert {"dsytrf_", "dsycon_"} <= set(result.stderr.split())


@pytest.mark.parametrize(("letter", "n"), [("d", 32767), ("d", 46341), ("s", 2897), ("s", 5000)])
def test_a_workspace_size_is_never_rounded_down_and_always_fits(build, letter, n):
    real = {"s": ctypes.c_float, "d": ctypes.c_double}[letter]
    work, integer_work, info = real(), ctypes.c_int(), ctypes.c_int(1)
    size, ask = ctypes.byref(ctypes.c_int(n)), ctypes.byref(ctypes.c_int(-1))
    routine = ctypes.CDLL(build / "lib/libtilework_lapack.so")[f"{letter}syevd_"]
    routine(
        b"V", b"L", size, None, size, None, ctypes.byref(work), ask, ctypes.byref(integer_work), ask, ctypes.byref(info)
    )
    least = 1 + 6 * n + 2 * n * n
    assert (info.value, integer_work.value) == (0, 3 + 5 * n)
    assert (least if least < 2**31 else 1) <= work.value < 2**31
