"""Each failure is one line and an exit status, and loses nothing."""

import os
import resource
from pathlib import Path

import pytest

FILES = {
    "a.txt": "4 1\n1 3\n",
    "wide.txt": "1 2 3\n4 5 6\n",
    "footer.csv": "4,1.5\n1,3\nTotal,4.5\n",
    "pairs.csv": "1,5\n2,5\n3,25\n",
    "row.txt": "1 2\n",
    "nan.txt": "1\nNaN\n",
    "singular.txt": "1 2\n2 4\n",
    "rounds.txt": "49 49\n49 49\n",
    "indefinite.txt": "1 2\n2 1\n",
    "lopsided.txt": "4 1\n0 3\n",
    "tiny.txt": "1e-300 0\n0 1e-300\n",
    "great.txt": "1e300\n1e300\n",
    "huge.mtx": "%%MatrixMarket matrix coordinate real general\n2000000 2000000 1\n",
    "x.txt": "precious",
}


@pytest.fixture(autouse=True)
def files(tilework):
    for name, contents in FILES.items():
        Path(name).write_text(contents)
    yield
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("singular.txt", 1, "singular.txt: the matrix is singular: pivot 2 is zero"),
        ("rounds.txt", 1, "pivot 2 is zero"),
        ("indefinite.txt --method cholesky", 1, "not positive definite: pivot 2"),
        ("lopsided.txt --method cholesky", 1, "not symmetric"),
        ("tiny.txt great.txt", 1, "the solution overflows or underflows f64"),
        ("x.txt", 2, "would replace the matrix"),
        ("wide.txt --method lu", 2, "wide.txt:1: the matrix is 2×3, but must be square for LU"),
        ("wide.txt --precision mixed", 2, "must be square for --precision mixed"),
        ("wide.txt --cutoff -1", 2, "may not be negative"),
        ("a.txt --cutoff 0.1", 2, "needs --method qr"),
        ("singular.txt --precision mixed", 1, "pivot 2 is zero"),
        ("pairs.csv", 2, "'1,5' is ambiguous"),
        ("a.txt row.txt", 2, "row.txt:1: the right-hand side is 1×2, but the matrix in a.txt is 2×2"),
        ("footer.csv", 2, "footer.csv:3: 'Total' in column 1 is not a number"),
        ("a.txt nan.txt", 2, "nan.txt:2: 'NaN'"),
        ("huge.mtx --storage dense", 2, "huge.mtx:2: solving a 2000000×2000000 f64 system needs 58.2 TiB of memory"),
        ("--random 9000000000", 2, "EiB of memory"),
        ("--random 0", 2, "at least 1"),
        ("--random 3 a.txt", 2, "excludes"),
        ("absent.txt", 2, "absent.txt: cannot be read"),
        ("", 2, "needs a matrix file"),
        ("a.txt --method gauss", 2, "--method"),
        ("a.txt --threads 0", 2, "--threads"),
    ],
)
def test_refusals(tilework, arguments, status, message):
    assert message in tilework.refusal(status, "solve", *arguments.split(), "-o", "x.txt")


def test_no_room_for_the_output(tilework):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "x.txt: cannot be written" in tilework.refusal(2, "solve", "--random", 200, "-o", "x.txt", preexec_fn=limit)
    assert "No space left" in tilework.refusal(2, "solve", "a.txt", "-o", "/dev/full")


def test_a_bad_output_name_is_found_before_the_work(tilework):
    assert "no/x.txt: cannot be written" in tilework.refusal(2, "solve", "singular.txt", "-o", "no/x.txt")


@pytest.mark.parametrize("variable", ["TILEWORK_NUM_THREADS", "TILEWORK_ISA"])
def test_a_bad_setting_is_named(tilework, variable):
    assert f"{variable} is 'many'" in tilework.refusal(2, "solve", "a.txt", env={**os.environ, variable: "many"})


def test_a_command_is_required(tilework):
    assert "solve, eig, svd, run, enable, disable, layout, profile or info" in tilework.refusal(2)
