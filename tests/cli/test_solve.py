"""`tilework solve` against NumPy and SciPy."""

import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse

ROUNDOFF = 2.0**-53


def backward_error(a, x, b):
    norm = [np.linalg.norm(m, np.inf) for m in (b - a @ x, a, x)]
    return norm[0] / (len(a) * norm[1] * norm[2])


def dense(path):
    matrix = scipy.io.mmread(path)
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


def test_the_beam_bends_as_theory_says(tilework, root):
    report = tilework.solve(root / "examples/beam.mtx", root / "examples/beam_load.csv", "-o", "x.txt")
    position = np.array([0.5, 1, 1.5, 2])
    assert np.loadtxt("x.txt")[::2] == pytest.approx(-3000 * position**2 * (3 * 2 - position) / (6 * 2e5), rel=1e-11)
    assert (report["method"], report["rows"], report["cols"], report["device"], report["ranks"]) == (
        "cholesky",
        8,
        8,
        "cpu",
        1,
    )


@pytest.mark.parametrize(
    ("name", "method"),
    [(name, "cholesky") for name in ["1138_bus", "494_bus", "bcsstk01", "bcsstk13", "gr_30_30", "nos1"]]
    + [("tumorAntiAngiogenesis_2", "ldl")]
    + [(name, "lu") for name in ["arc130", "orsirr_1", "plskz362", "west0067", "west0479", "young1c"]],
)
def test_public_matrices(tilework, data, name, method):
    path = data / f"matrices/{name}.mtx"
    report = tilework.solve(path, "-o", "x.npy")
    a = dense(path)
    assert report["method"] == method
    assert max(backward_error(a, np.load("x.npy"), a.sum(axis=1)), report["backward_error"]) < 30 * ROUNDOFF
    assert 1 / 3 < report["condition"] / abs(np.linalg.cond(a, 1)) < 1.01


def test_public_matrices_that_are_singular_or_only_seem_so(tilework, data):
    assert "singular: pivot" in tilework.refusal(1, "solve", data / "matrices/Ragusa16.mtx")
    result = tilework.run("solve", data / "matrices/cryg2500.mtx")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("name", "options"), [("illc1033", []), ("lp_e226", []), ("Ragusa16", ["--method", "qr"])])
def test_public_least_squares(tilework, data, name, options):
    a = dense(data / f"matrices/{name}.mtx")
    np.save("b.npy", b := np.cos(np.arange(len(a))))
    result = tilework.run("solve", data / f"matrices/{name}.mtx", "b.npy", "-o", "x.npy", "--json", *options)
    report, (x, _, rank, _) = json.loads(result.stdout), np.linalg.lstsq(a, b, rcond=None)
    is_deficient = rank < min(a.shape)
    assert (report["rank"], report["method"] == "svd", "shortest" in result.stderr) == (
        rank,
        is_deficient,
        is_deficient,
    )
    assert np.linalg.norm(np.load("x.npy") - x) < 1e-10 * np.linalg.norm(x)
    assert report["residual"] == pytest.approx(np.linalg.norm(b - a @ x), abs=1e-9)
    assert report["backward_error"] < 30 * 2**-53


def test_an_indefinite_matrix_gets_ldl_and_its_inertia(tilework):
    Path("a.txt").write_text("0 1 0\n1 0 0\n0 0 -2\n")
    report = tilework.solve("a.txt")
    assert [report[key] for key in ("method", "positive_eigenvalues", "negative_eigenvalues", "forward_error")] == [
        "ldl",
        1,
        2,
        0,
    ]


@pytest.mark.parametrize("method", ["lu", "cholesky"])
def test_mixed_precision_is_as_accurate_as_double(tilework, method):
    report = tilework.solve("--random", 300, "--method", method, "--precision", "mixed")
    assert (report["fell_back"], report["refinement_steps"] > 0) == (False, True)
    assert report["backward_error"] < 2**-53


def test_mixed_precision_says_when_it_falls_back(tilework):
    result = tilework.run("solve", "-", "--precision", "mixed", input="1e60 1\n2 1e60\n")
    assert result.returncode == 0
    assert "does not fit the range of single precision" in result.stderr


@pytest.mark.parametrize("n", [5, 20, 100])
def test_mixed_precision_does_not_pass_a_singular_matrix_for_a_regular_one(tilework, n):
    np.save(
        "a.npy",
        np.random.default_rng(n).integers(-9, 9, (n, n - 1)) @ np.random.default_rng(0).integers(-9, 9, (n - 1, n)),
    )
    assert "singular" in tilework.run("solve", "a.npy", "--precision", "mixed").stderr


def test_mixed_precision_estimates_the_condition_at_the_end_of_singles_range(tilework):
    Path("a.txt").write_text("1e38 2e38\n3e38 1e38\n")
    assert tilework.solve("a.txt", "--precision", "mixed")["condition"] < 4


def test_a_badly_scaled_system_is_rescued(tilework):
    Path("a.txt").write_text("2 2e20\n1 1\n")
    assert tilework.solve("a.txt")["forward_error"] == 0
    assert tilework.solve("a.txt", "--refine")["forward_error"] == 0


def read_by_tilework(tilework, path, rows):
    """Solving with the identity returns the right-hand side as it was read."""
    np.save("identity.npy", np.eye(rows))
    tilework.solve("identity.npy", path, "-o", "x.npy")
    return np.load("x.npy")


def test_public_samples_of_matrix_market(tilework, data):
    paths = sorted((data / "matrix_market").glob("*.mtx"))
    assert paths
    for path in paths:
        Path("tidy.mtx").write_text("".join(line.strip() + "\n" for line in path.read_text().splitlines()))
        expected = np.array([101, 202, 0, 404]) if path.name.startswith("vector") else dense("tidy.mtx")
        assert np.array_equal(read_by_tilework(tilework, path, len(expected)), expected), path


@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", "<f4", ">f4", "<f2", "<c16", ">c16", ">c8", ">i8", "<i4", "u1", ">u2", "?"]
)
@pytest.mark.parametrize(("order", "version"), [("C", (1, 0)), ("F", (2, 0)), ("C", (3, 0))])
def test_reads_what_numpy_saves(tilework, dtype, order, version):
    values = np.random.default_rng(1).uniform(0, 100, (2, 70, 9))
    b = (values[0] + 1j * values[1] if "c" in dtype else values[0]).astype(dtype, order=order)
    with Path("b.npy").open("wb") as file:
        np.lib.format.write_array(file, b, version)
    assert np.array_equal(read_by_tilework(tilework, "b.npy", 70), b)


@pytest.mark.parametrize("unit", [1, 1j])
@pytest.mark.parametrize(
    ("name", "delimiter"), [("b.txt", None), ("b.csv", ","), ("b.tsv.gz", "\t"), ("b.mtx.gz", None)]
)
def test_text_goes_both_ways_exactly(tilework, name, delimiter, unit):
    values = np.random.default_rng(2).standard_normal((2, 6, 3))
    b = values[0] + unit * values[1]
    if "mtx" in name:
        scipy.io.mmwrite("b.mtx", b, precision=17)
        subprocess.run(["gzip", "b.mtx"], check=True)
    else:
        np.savetxt(name, b, delimiter=delimiter or " ", header="three columns")
    assert np.array_equal(read_by_tilework(tilework, name, 6), b)
    tilework.solve("identity.npy", "x.npy", "-o", name)
    assert np.array_equal(dense(name) if "mtx" in name else np.loadtxt(name, b.dtype, delimiter=delimiter), b)


@pytest.mark.parametrize("method", ["lu", "cholesky"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("n", [1000, pytest.param(4500, marks=pytest.mark.large)])
def test_is_within_ten_times_the_error_of_lapack(tilework, method, dtype, n):
    values = np.random.default_rng(3).standard_normal((2, n, n + 3))
    both = values[0] + 1j * values[1] if np.issubdtype(dtype, np.complexfloating) else values[0]
    a, b = both[:, :n], both[:, n:].astype(dtype)
    a = (a + a.conj().T + 5 * np.sqrt(n) * np.eye(n) if method == "cholesky" else a).astype(dtype)
    np.save("a.npy", a)
    np.save("b.npy", b)
    report = tilework.solve("a.npy", "b.npy", "-o", "x.npy", "--precision", f"f{np.finfo(dtype).bits}")
    x = np.load("x.npy")
    assert (report["method"], x.dtype) == (method, dtype)
    reference = scipy.linalg.solve(a, b, assume_a="pos" if method == "cholesky" else "gen")
    wide = a.astype(both.dtype)
    assert backward_error(wide, x, b) < 10 * backward_error(wide, reference, b)


@pytest.mark.parametrize("method", ["lu", "cholesky"])
@pytest.mark.parametrize("n", [700, pytest.param(6000, marks=pytest.mark.large)])
def test_threads_do_not_change_a_bit(tilework, method, n):
    for threads in 1, 2, 3, 7:
        report = tilework.solve("--random", n, "--method", method, "--threads", threads, "-o", f"{threads}.npy")
        assert (report["threads"], report["method"]) == (threads, method)
        assert Path(f"{threads}.npy").read_bytes() == Path("1.npy").read_bytes()
    assert np.load("1.npy") == pytest.approx(np.ones(n), abs=1e-6)


def test_a_right_hand_side_is_spelled_as_its_matrix_is(tilework):
    Path("b.csv").write_text("1,5\n2,5\n")
    for a, expected in ("0,5;0\n0;0,5\n", [[3], [5]]), ("1,0\n0,1\n", [[1, 5], [2, 5]]):
        Path("a.csv").write_text(a)
        assert "could be read in two ways" in tilework.run("solve", "a.csv", "b.csv", "-o", "x.npy").stderr
        assert np.load("x.npy") == pytest.approx(np.array(expected))
    Path("a.csv").write_text("1.0 0\n0 1\n")
    assert "b.csv:1: '1,5' is ambiguous" in tilework.refusal(2, "solve", "a.csv", "b.csv")


def test_a_header_is_taken_only_from_the_file_that_has_one(tilework):
    Path("a.csv").write_text("0,2\n2,0\n")
    Path("b.csv").write_text("0\n1.0\n3.0\n")
    assert "give --header" in tilework.refusal(2, "solve", "a.csv", "b.csv")
    assert tilework.run("solve", "a.csv", "b.csv", "--header", "-o", "-").stdout == "1.5\n0.5\n"


@pytest.mark.parametrize(("name", "stream"), [("/dev/fd/1", "stdout"), ("/dev/stderr", "stderr"), ("-", "stdout")])
def test_an_open_log_is_added_to(tilework, name, stream):
    Path("log").write_text("keep\n")
    with Path("log").open("a") as log:
        subprocess.run(
            [tilework.program, "solve", "--random", "1", "--method", "lu", "-o", name], check=True, **{stream: log}
        )
    assert Path("log").read_text().startswith("keep\n1.0\n")


def test_works_in_a_pipeline(tilework):
    Path("b.txt").write_text("2\n8\n")
    result = tilework.run("solve", "-", "b.txt", "-o", "-", input="0 2\n4 0\n")
    assert result.stdout == "2.0\n1.0\n"
    assert "LU" in result.stderr


def test_a_name_stays_text_in_json(tilework):
    name = 'a "quoted"\\ näme.txt'
    Path(name).write_text("2\n")
    assert tilework.solve(name)["matrix"] == name


def test_progress_is_shown_on_a_terminal_and_erased(tilework):
    screen, terminal = pty.openpty()
    command = [tilework.program, "solve", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        shown = b""
        while b"reading" not in shown:  # It waits for its input for as long as we like.
            shown += os.read(screen, 100)
        process.communicate(b"2\n")
    assert (shown + os.read(screen, 10000)).endswith(b"\r\x1b[K")
    os.close(screen)
    os.close(terminal)


def test_info_says_how_it_chose(tilework):
    info = json.loads(tilework.run("info", "--json", env={**os.environ, "TILEWORK_NUM_THREADS": "3"}).stdout)
    assert (info["threads"], info["threads_reason"]) == (3, "set by TILEWORK_NUM_THREADS")
    for isa in info["available_isas"]:
        assert tilework.solve("--random", 5, env={**os.environ, "TILEWORK_ISA": isa})["isa"] == isa
