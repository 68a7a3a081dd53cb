"""What the system's LAPACK, SciPy's wrappers and C programs count on beyond the documented results."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import gallery
import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose


@pytest.fixture
def library(build):
    return build / "lib/libtilework_lapack.so"


def call(library, name, *arguments):
    """Returns `info`, which follows the arguments."""

    def reference(x):
        if isinstance(x, np.ndarray):
            return x.ctypes
        return x.encode() if isinstance(x, str) else ctypes.byref(ctypes.c_int(x))

    info = ctypes.c_int()
    ctypes.CDLL(library)[name](*map(reference, arguments), ctypes.byref(info))
    return info.value


def test_the_indefinite_solvers_ask_for_a_column_of_workspace(library):
    none, work = np.empty(0), np.zeros(1)
    assert (call(library, "dsytrf_", "L", 50, none, 50, none, work, -1), work[0]) == (0, 50)
    assert (call(library, "dsysv_", "L", 60, 1, none, 60, none, none, 60, work, -1), work[0]) == (0, 60)


def test_gecon_leaves_the_solution_that_grew_most(library):
    factors = np.asfortranarray(np.diag([1, 1e-6, 2.0]))
    work, rcond = np.full(12, np.nan), np.zeros(1)
    assert call(library, "dgecon_", "I", 3, factors, 3, np.array([2.0]), rcond, work, np.zeros(3, "i4")) == 0
    assert_allclose(rcond, 5e-7)
    assert_allclose(np.abs(work[3:6]) / np.abs(work[3:6]).max(), [0, 1, 0])


@pytest.mark.parametrize("job", "NS")
def test_gesvd_keeps_the_small_values_of_graded_columns(library, job):
    a = gallery.normal(60, 60) * gallery.scales(60, "down", 1e-30)
    jacobi, _, _, scale, _, _ = scipy.linalg.lapack.dgejsv(a, joba=0, jobr=0)
    values, u, vh, work = np.empty(60), np.empty((60, 60)), np.empty((60, 60)), np.empty(999)
    assert call(library, "dgesvd_", job, job, 60, 60, np.asfortranarray(a), 60, values, u, 60, vh, 60, work, 999) == 0
    assert_allclose(values, jacobi * scale[0] / scale[1], rtol=1e-12)


def test_syev_keeps_the_lowest_value_beside_a_penalty(library):
    a, values = gallery.penalized(gallery.laplacian(20), 1e20), np.empty(20)
    assert call(library, "dsyev_", "V", "L", 20, a, 20, values, np.empty(99), 99) == 0
    assert_allclose(values[0], 4 * np.sin(np.pi / 40) ** 2, rtol=1e-12)


def test_the_header_declares_all_of_cblas(library, root, tmp_path):
    names = set(re.findall(r"\bcblas_\w+[^_\s]\b", subprocess.check_output(["nm", "-D", library], text=True)))
    assert len(names) > 140
    (tmp_path / "program.c").write_text(f"""
        #include <cblas.h>
        void (*const all[])(void) = {{{", ".join(f"(void (*)(void)){name}" for name in names)}}};
        int main(void) {{
          double a[] = {{1, 2, 3, 4}}, x[] = {{1, 10}}, y[2];
          cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, a, 2, x, 1, 0, y, 1);
          return y[0] != 21 || y[1] != 43;
        }}""")
    flags = ["-std=c99", "-Werror", f"-I{root}/include/tilework/compat/blas", f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "program.c", library, *flags], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0


def test_preloading_leaves_a_program_the_runtime_that_it_ships(library, tmp_path):
    system = Path(subprocess.check_output(["c++", "-print-file-name=libstdc++.so.6"], text=True).strip())
    (tmp_path / "libstdc++.so.6").symlink_to(system)
    (tmp_path / "program.c").write_text("int main(void) { return 0; }")
    subprocess.run(["cc", "program.c", f"-Wl,--disable-new-dtags,-rpath,{tmp_path}"], cwd=tmp_path, check=True)
    settings = os.environ | {"LD_PRELOAD": str(library), "LD_TRACE_LOADED_OBJECTS": "1"}
    assert f"=> {tmp_path}/libstdc++.so.6" in subprocess.check_output([tmp_path / "a.out"], env=settings, text=True)


def test_stein_keeps_the_vectors_of_tiny_values(library):
    """The system's bdsvdx splits each vector of this matrix into two halves, which must be equally long."""
    n, e = 8, np.logspace(0, -18, 7)
    values, z, work = np.empty(n), np.empty((n, n), order="F"), np.zeros(5 * n)
    found, splits, blocks, ends, spare = (np.zeros(3 * n, "i4") for _ in range(5))
    arguments = "A", "B", n, work, work, 0, 0, work, np.zeros(n), e, found, splits, values, blocks, ends, work, spare
    assert call(library, "dstebz_", *arguments) == 0
    assert call(library, "dstein_", n, np.zeros(n), e, n, values, blocks, ends, z, n, work, spare, spare) == 0
    assert_allclose(np.linalg.norm(z[::2], axis=0), np.sqrt(0.5), rtol=1e-8)


def test_a_schur_form_that_fails_leaves_no_finite_number(library):
    a, z, sdim = np.asfortranarray(gallery.normal(4, 4)), np.zeros((4, 4)), np.zeros(1, "i4")
    a[2, 2] = np.nan
    assert (
        call(library, "dgees_", "V", "N", 0, 4, a, 4, sdim, np.empty(4), np.empty(4), z, 4, np.empty(99), 99, sdim) > 0
    )
    assert np.isnan([a, z]).all()


def test_reordering_keeps_the_bits_of_real_eigenvalues(library):
    t = np.asfortranarray(scipy.linalg.schur(gallery.normal(40, 40))[0])
    before = np.array([t[i, i] for i in range(1, 39) if t[i + 1, i] == t[i, i - 1] == 0])
    real, imaginary, work, count = np.empty(40), np.empty(40), np.empty(99), np.zeros(1, "i4")
    selected = (t.diagonal() > 0).astype("i4")
    arguments = "N", "N", selected, 40, t, 40, work, 1, real, imaginary, count, work, work, work, 99, count.copy(), 1
    assert call(library, "dtrsen_", *arguments) == 0
    assert len(before) > 1
    assert set(before) <= set(real)


def test_a_program_that_traps_exceptions_survives_and_keeps_its_traps(library, root, tmp_path):
    (tmp_path / "program.c").write_text("""
        #define _GNU_SOURCE
        #include <fenv.h>
        #include <stdlib.h>
        #include <lapacke.h>
        int main(void) {
          static double a[37 * 37], b[37], s[37];
          int rank;
          for (int i = 0; i < 37 * 37; ++i) b[i % 37] = a[i] = drand48();
          feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
          const int traps = fegetexcept();
          return LAPACKE_dgelsd(102, 37, 37, 1, a, 37, b, 37, s, -1, &rank) != 0 || fegetexcept() != traps;
        }""")
    flags = [f"-I{root}/include/tilework/compat/blas", f"-Wl,-rpath,{library.parent}", "-lm"]
    subprocess.run(["cc", "program.c", library, *flags], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
