"""Netlib's testers, with libtilework_lapack preloaded. They exit with 0 whatever happens, so their counts are read."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROUTINES = ["gemm", "trsm", "getrf", "getrs", "gesv", "potrf", "potrs", "posv"]


@pytest.fixture
def netlib(build, tmp_path):
    def run(program, parameters):
        """The tester's output, and the routines that it took from us."""
        path = next(Path("/usr/lib").glob(f"*/{program}"), None)
        if path is None:
            pytest.skip("Debian's libblas-test and liblapack-test are not installed")
        environment = {**os.environ, "LD_PRELOAD": str(build / "lib/libtilework_lapack.so"), "LD_DEBUG": "bindings"}
        result = subprocess.run(
            [path],
            input=(path.parent / parameters).read_text(),
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        output = result.stdout + "".join(file.read_text() for file in tmp_path.glob("*.out"))
        assert not re.search(r"fail|\*\*\*", output, re.IGNORECASE), output
        return output, set(re.findall(r"to \S*libtilework_lapack.so \S+ normal symbol `(\w+)_'", result.stderr))

    return run


def count_passed(output):
    return sum(map(int, re.findall(r"passed the threshold \(\s*(\d+) tests run", output)))


def test_exports_exactly_the_documented_routines(build):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", build / "lib/libtilework_lapack.so"], text=True)
    assert set(listing.split()[2::3]) == {f"{letter}{name}_" for letter in "sdcz" for name in ROUTINES}


@pytest.mark.parametrize("letter", "sdcz")
def test_level_3_blas(netlib, letter):
    output, served = netlib(f"blas/xblat3{letter}", f"{letter}blat3.in")
    for name in f"{letter}gemm", f"{letter}trsm":
        assert name in served
        assert re.search(rf"{name.upper()} +PASSED THE TESTS OF ERROR-EXITS", output)
        assert re.search(rf"{name.upper()} +PASSED THE COMPUTATIONAL TESTS", output)


@pytest.mark.parametrize(("letter", "count"), [("s", 422280), ("d", 422280), ("c", 435695), ("z", 435695)])
def test_every_linear_solver_on_top_of_ours(netlib, letter, count):
    output, served = netlib(f"lapack/xlintst{letter}", f"{letter}test.in")
    assert served >= {letter + name for name in ROUTINES}
    assert count_passed(output) >= count  # That of LAPACK 3.11. Later releases add tests.


@pytest.mark.parametrize("letters", ["ds", "zc"])
def test_mixed_precision_on_top_of_ours(netlib, letters):
    output, served = netlib(f"lapack/xlintst{letters}", f"{letters}test.in")
    assert served >= {letter + "getrf" for letter in letters}
    assert count_passed(output) == 812
