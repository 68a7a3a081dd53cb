"""Programs in C++, C and Fortran against an installed prefix that has been moved, and against the source tree."""

import math
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

SOLUTION = "x = 1 2\n"


def installed(run, build, folder):
    run("cmake", "--install", build, "--prefix", "/first", env={"DESTDIR": folder})
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def prefix(run, build, tmp_path_factory):
    return installed(run, build, tmp_path_factory.mktemp("prefix"))


def check_with_cmake(run, root, prefix, folder):
    run("cmake", "-G", "Ninja", "-S", root / "examples", "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    assert run(folder / "beam", root / "examples/beam.mtx", root / "examples/beam_load.csv").startswith(
        "tip deflection -0.04 m"
    )
    # Each node of a 101×101 grid meets itself and its neighbours, which makes (3·101 − 2)² entries.
    assert run(folder / "sparse_from_triplets", "100") == f"{101**2} rows, {301**2} entries, energy 10000\n"
    # Euler and Bernoulli's frequencies, from the roots of cos(x)·cosh(x) = −1.
    exact = [x**2 * math.sqrt(175 / 0.785) / math.tau for x in (1.875104, 4.694091, 7.854757, 10.995541)]
    assert list(map(float, run(folder / "vibration_modes").split()[::2])) == pytest.approx(exact, rel=1e-4)
    # The four rotations of that problem add up to a plate at 1.
    assert run(folder / "heat_plate") == "mean temperature 0.2500\n"
    assert run(folder / "solve_in_c") == SOLUTION
    assert not shutil.which("gfortran") or run(folder / "solve_in_fortran") == SOLUTION


def check_with_pkg_config(run, root, prefix, folder):
    libraries = next(prefix.glob("**/pkgconfig")).parent
    for compiler, source, package, expected in [
        ("cc", "solve_in_c.c", "tilework-magma", SOLUTION),
        ("gfortran", "solve_in_fortran.f90", "tilework-lapack", SOLUTION),
        ("mpicxx -std=c++20 -DOMPI_SKIP_MPICXX", "heat_plate.cpp", "tilework-mpi", "mean temperature 0.2500\n"),
    ]:
        flags = run("pkg-config", "--cflags", "--libs", package, env={"PKG_CONFIG_PATH": libraries / "pkgconfig"})
        run(*compiler.split(), root / "examples" / source, *shlex.split(flags), "-o", folder / "program")
        assert run(folder / "program", env={"LD_LIBRARY_PATH": libraries}) == expected


def test_the_command_and_the_libraries_find_each_other(run, root, prefix, version):
    assert "Cholesky" in run(prefix / "bin/tilework", "solve", root / "examples/beam.mtx")
    library = next(prefix.rglob(f"libtilework_lapack.so.{version}"))
    assert f"libtilework.so.{version.split('.')[0]} => {prefix}" in run("ldd", library)


def test_the_python_package_finds_its_library_and_command(run, prefix, version):
    environment = {"PYTHONPATH": next(prefix.glob("lib/*/site-packages"))}
    program = (
        "import importlib.metadata as m, tilework.dist; print(m.version('tilework'), open('/proc/self/maps').read())"
    )
    printed = run(sys.executable, "-c", program, env=environment).split()
    assert printed[0] == version
    assert all(Path(word).is_relative_to(prefix) for word in printed if "tilework" in word)
    assert "LU" in run(sys.executable, "-m", "tilework", "solve", "--random", 9, env=environment)


def test_a_gaussian_process_sees_through_its_noise(run, root, prefix):
    environment = {"PYTHONPATH": next(prefix.glob("lib/*/site-packages"))}
    printed = run(sys.executable, root / "examples/gaussian_process.py", 1000, env=environment)
    error, covered = map(float, re.search(r"error (\S+), covered (\S+)", printed).groups())
    assert error < 0.05  # Half of the noise.
    assert 0.9 < covered < 1  # Two standard deviations hold 95%.


def test_cmake_finds_it(run, root, prefix, tmp_path):
    check_with_cmake(run, root, prefix, tmp_path)


@pytest.mark.skipif(
    not shutil.which("pkg-config") or not shutil.which("gfortran"), reason="needs pkg-config and gfortran"
)
def test_pkg_config_finds_it(run, root, prefix, tmp_path):
    check_with_pkg_config(run, root, prefix, tmp_path)


@pytest.mark.large
def test_a_static_build_serves_the_same_programs(run, root, quickly, tmp_path):
    options = "-DBUILD_SHARED_LIBS=OFF", "-DBUILD_TESTING=OFF", "-DTILEWORK_GPU=none"
    run("cmake", "-G", "Ninja", "-S", root, "-B", tmp_path / "build", *options, env=quickly)
    run("cmake", "--build", tmp_path / "build")
    prefix = installed(run, tmp_path / "build", tmp_path)
    shutil.rmtree(tmp_path / "build")
    assert list(prefix.rglob("*.so")) == []
    assert "LU" in run(prefix / "bin/tilework", "solve", "--random", 50)
    check_with_cmake(run, root, prefix, tmp_path / "consumer")
    check_with_pkg_config(run, root, prefix, tmp_path)


@pytest.mark.large
def test_a_build_with_wide_integers(run, root, quickly, tmp_path):
    options = "-DTILEWORK_ILP64=ON", "-DBUILD_TESTING=OFF", "-DTILEWORK_MPI=OFF", "-DTILEWORK_GPU=none"
    run("cmake", "-G", "Ninja", "-S", root, "-B", tmp_path / "build", *options, env=quickly)
    run("cmake", "--build", tmp_path / "build")
    (tmp_path / "batch.c").write_text("""
        #include <magma_v2.h>
        #include <stdio.h>
        int main(void) {
          double a[] = {1, 4, 2, 4}, b[] = {5, 12}, *as[] = {a}, *bs[] = {b};
          magma_int_t pivots[] = {-1, -1}, *lists[] = {pivots}, info = -1;
          magma_queue_t queue;
          magma_init();
          magma_queue_create(0, &queue);
          magma_dgesv_batched(2, 1, as, 2, lists, bs, 2, &info, 1, queue);
          printf("x = %g %g\\n", b[0], b[1]);
          return info != 0 || pivots[0] != 2 || pivots[1] != 2;
        }""")
    libraries = next(installed(run, tmp_path / "build", tmp_path).glob("**/pkgconfig")).parent
    for compiler, source, package in [
        ("cc -Werror", "solve_in_c.c", "tilework-magma"),
        ("cc -Werror", tmp_path / "batch.c", "tilework-magma"),
        ("gfortran -fdefault-integer-8", "solve_in_fortran.f90", "tilework-lapack"),
    ]:
        flags = run("pkg-config", "--cflags", "--libs", package, env={"PKG_CONFIG_PATH": libraries / "pkgconfig"})
        assert "-DTILEWORK_ILP64" in flags
        run(*compiler.split(), root / "examples" / source, *shlex.split(flags), "-o", tmp_path / "program")
        assert run(tmp_path / "program", env={"LD_LIBRARY_PATH": libraries}) == SOLUTION


@pytest.mark.large
def test_another_project_adds_it_and_keeps_its_own_settings(run, root, quickly, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.22)
project(outer LANGUAGES CXX)
include(CTest)
add_subdirectory("{root}" tilework EXCLUDE_FROM_ALL)
if(TARGET test_layout OR NOT BUILD_TESTING OR BUILD_SHARED_LIBS OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "The settings are not this project's.")
endif()
add_executable(beam "{root}/examples/beam.cpp")
target_link_libraries(beam PRIVATE tilework::tilework)
""")
    run("cmake", "-G", "Ninja", "-S", tmp_path, "-B", tmp_path / "build", env=quickly)
    run("cmake", "--build", tmp_path / "build")
    assert "-0.04 m" in run(tmp_path / "build/beam", root / "examples/beam.mtx", root / "examples/beam_load.csv")
