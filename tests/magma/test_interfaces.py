"""What magma_v2.h and the Fortran module declare, against the library."""

import os
import re
import shutil
import subprocess
import sys

import pytest


def test_exactly_what_is_declared_is_exported(root, build):
    compat = root / "include/tilework/compat"
    header = subprocess.check_output(["cc", "-E", "-P", compat / "magma_v2.h"], text=True)
    inline = {"magma_ceildiv", "magma_roundup"}
    declared = set(re.findall(r"\b((?:magma|magmablas|lapacke?)_\w+)\(", header)) - inline
    declared |= {name + "_" for name in re.findall(r"magmaf_\w+", (compat / "magma.f90").read_text())}
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", build / "lib/libtilework_magma.so"], text=True)
    assert set(symbols.split()[2::3]) == declared


def test_the_fortran_module_follows_the_header(root):
    written = subprocess.check_output([sys.executable, root / "tools/fortran_module.py"], text=True)
    assert written == (root / "include/tilework/compat/magma.f90").read_text()


def test_a_program_uses_the_operators_and_lapack(root, build, tmp_path):
    linking = f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-ltilework_magma", "-ltilework_lapack"
    flags = "-std=c++11", "-Wall", "-Werror", f"-I{root}/include/tilework/compat"
    subprocess.check_call(["c++", *flags, root / "tests/magma/headers.cpp", *linking], cwd=tmp_path)
    assert subprocess.call([tmp_path / "a.out"]) == 0


@pytest.mark.skipif(not shutil.which("gfortran"), reason="there is no Fortran compiler")
def test_a_fortran_program_runs_and_is_warned_of_gpus_that_are_not_there(root, build, tmp_path):
    sources = root / "include/tilework/compat/magma.f90", root / "tests/magma/program.f90"
    linking = f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-ltilework_magma"
    subprocess.check_call(["gfortran", "-std=f2008", "-Wall", "-Werror", *sources, *linking], cwd=tmp_path)
    environment = {**os.environ, "MAGMA_NUM_GPUS": "99"}
    result = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    assert "MAGMA_NUM_GPUS is '99'" in result.stderr
    assert "magma_dpotrf: argument 1 is invalid" in result.stderr
