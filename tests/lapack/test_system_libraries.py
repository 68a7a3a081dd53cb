"""libblas.so.3 and its siblings, in the place of Debian's."""

import os
import subprocess

import pytest
from test_netlib import NUMPY_PROGRAM, count_passed, packaged, routines_of, symbols


@pytest.fixture
def folder(build):
    if not (build / "lib/tilework").exists():
        pytest.skip("the build has no TILEWORK_REFERENCE_LAPACK")
    return build / "lib/tilework"


def run(folder, *command, **options):
    environment = os.environ | {"LD_LIBRARY_PATH": str(folder), "LD_BIND_NOW": "1"} | options.pop("env", {})
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True, **options)


@pytest.mark.parametrize(
    ("name", "debians"),
    [("blas", "*/blas/libblas.so.3"), ("lapack", "*/lapack/liblapack.so.3"), ("lapacke", "*/liblapacke.so.3")],
)
def test_each_has_every_routine_of_the_reference(folder, name, debians):
    expected = symbols(packaged(debians)) if name == "lapacke" else routines_of(packaged(debians))
    assert expected <= symbols(folder / f"lib{name}.so.3")
    assert f"[lib{name}.so.3]" in subprocess.check_output(["readelf", "-d", folder / f"lib{name}.so.3"], text=True)


def test_netlibs_tester_needs_nothing_else(folder):
    tester = packaged("*/lapack/xlintstd")
    assert str(tester.parent / "liblapack") not in run(folder, "ldd", tester).stdout
    assert count_passed(run(folder, tester, input=(tester.parent / "dtest.in").read_text()).stdout) >= 422280


def test_debians_numpy_needs_no_preloading(folder):
    packaged("python3/dist-packages/numpy")
    log = run(folder, "/usr/bin/python3", "-I", "-c", NUMPY_PROGRAM, env={"TILEWORK_VERBOSE": "1"}).stderr
    assert {"cblas_dgemm", "dgesv_"} <= set(log.split())


def test_a_rare_routine_of_the_reference_calls_ours(folder, tmp_path):
    (tmp_path / "program.c").write_text("""
        #include <cblas.h>
        #include <lapacke.h>
        int main(void) {
          double a[] = {2, 1, 1, 2}, w[2];
          if (LAPACKE_dsyevd_2stage(101, 'N', 'L', 2, a, 2, w) != 0) return 1;
          if (LAPACKE_dpotrf(101, 'L', 1, w + 1, 1) != 0) return 1;
          return !(cblas_ddot(2, w, 1, w, 1) > 3.999 && cblas_ddot(2, w, 1, w, 1) < 4.001);
        }""")
    flags = run(
        folder,
        "pkg-config",
        "--cflags",
        "--libs",
        "lapacke",
        "cblas",
        env={"PKG_CONFIG_PATH": str(folder / "pkgconfig")},
    )
    run(folder, "cc", "-std=c99", "-Werror", "program.c", *flags.stdout.split(), cwd=tmp_path)
    log = run(folder, tmp_path / "a.out", env={"TILEWORK_VERBOSE": "1"}).stderr
    assert {"dsterf_", "LAPACKE_dpotrf", "cblas_ddot"} <= set(log.split())
