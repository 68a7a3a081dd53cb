"""Hard systems and awkward files, with the default settings."""

import json
from pathlib import Path

import gallery
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose


def solution(tilework, a, b, *options):
    np.save("a.npy", a)
    np.save("b.npy", b)
    result = tilework.run("solve", "a.npy", "b.npy", "-o", "x.npy", "--json", *options)
    assert result.returncode == 0, result.stderr
    return np.load("x.npy"), json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("name", ["half rank", "Hilbert", "projector", "geometric values"])
@pytest.mark.parametrize("precision", ["double", "single", "mixed"])
def test_a_singular_system_writes_nothing_unless_asked(tilework, name, precision):
    np.save("a.npy", gallery.make(name, 150))
    assert "--method qr" in tilework.refusal(1, "solve", "a.npy", "-o", "x.npy", "--precision", precision)
    assert not Path("x.npy").exists()
    assert tilework.solve("a.npy", "--allow-singular", "--precision", precision)["singular_to_working_precision"]


def test_the_shortest_solution_is_where_the_refusal_says(tilework):
    a = np.arange(1.0, 10).reshape(3, 3)
    assert_allclose(solution(tilework, a, [1, 0, 0], "--method", "qr")[0], np.linalg.pinv(a)[:, 0])
    assert "singular" in tilework.refusal(1, "solve", "a.npy", "b.npy")


@pytest.mark.parametrize(
    ("name", "method", "is_band"),
    [
        ("Jordan", "triangular", False),
        ("band", "lu", True),
        ("penalty", "cholesky", True),
        ("saddle point", "ldl", False),
    ]
    + [("growth", "qr", False), ("rows shuffled", "lu", False)],
)
def test_the_method_suits_the_matrix(tilework, name, method, is_band):
    a, expected = gallery.make(name, 200), gallery.normal(200)
    x, report, messages = solution(tilework, a, a @ expected)
    assert (report["method"], "band_below" in report, messages) == (method, is_band, "")
    assert_allclose(x, expected, atol=1e-10)


def test_single_precision_does_not_lose_a_tiny_right_hand_side(tilework):
    x, _, _ = solution(tilework, 1e-30 * np.array([[2, 1], [1, 3]]), [4e-50, 7e-50], "--precision", "single")
    assert_allclose(x, [1e-20, 2e-20], rtol=1e-6)


def test_a_solution_is_found_at_the_top_of_the_range(tilework):
    assert_allclose(solution(tilework, 1e308 * np.array([[1, 1], [1, -1]]), [1e308, 0])[0], 0.5)
    x, report, messages = solution(tilework, np.eye(2), [1e300, 1], "--precision", "single")
    assert (list(x), report["type"], "double precision" in messages) == ([1e300, 1], "f64", True)


@pytest.mark.parametrize("rows", [2, 3])
def test_a_solution_that_underflows_is_refused(tilework, rows):
    np.save("a.npy", 1e30 * np.eye(rows, 2))
    np.save("b.npy", np.full(rows, 1e-25))
    assert "underflows f32" in tilework.refusal(1, "solve", "a.npy", "b.npy", "--precision", "single")


def test_single_precision_keeps_a_rank_that_it_can_resolve(tilework, data):
    assert tilework.solve(data / "matrices/illc1033.mtx", "--precision", "single")["rank"] == 320


def test_symmetry_is_judged_to_rounding_and_a_real_lack_of_it_is_named(tilework):
    a = gallery.covariance(40) * (1 + 2e-16 * gallery.normal(40, 40))
    assert solution(tilework, a, a[0])[1]["method"] == "cholesky"
    assert tilework.run("eig", "a.npy", "a.npy", "--smallest", 1).returncode == 0
    a[30, 2] += 0.5
    np.save("a.npy", a)
    assert "(31, 3) and (3, 31) differ by 0.5" in tilework.refusal(1, "solve", "a.npy", "--method", "cholesky")
    mirrored = np.tril(a) + np.tril(a, -1).T
    assert_allclose(solution(tilework, a, mirrored.sum(1), "--symmetric")[0], 1)


def test_filips_polynomial(tilework, data):
    y, x = np.loadtxt(data / "strd/Filip.dat", skiprows=60).T
    assert_allclose(solution(tilework, np.vander(x, 11, increasing=True), y)[0][0], -1467.48961422980, rtol=1e-6)


@pytest.mark.parametrize("arguments", ["svd a.txt -o s.csv --u", "eig a.txt -o s.csv --vectors"])
def test_no_output_changes_unless_all_can(tilework, arguments):
    Path("a.txt").write_text("2 1\n1 2\n")
    Path("s.csv").write_text("old")
    Path("full.csv").symlink_to("/dev/full")
    tilework.refusal(2, *arguments.split(), "full.csv")
    assert Path("s.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (" (4,1) (-1,0)\n (0,0) (2,0)\n", [], [[4 + 1j, -1], [0, 2]]),
        ("1 1 4\n2 2 3\n1 2 1\n1 1 1\n", ["--triplets"], [[5, 1], [0, 3]]),
        ("%%MatrixMarket matrix coordinate general\n2 2 2\n1 1 4\n2 2 3\n", [], [[4, 0], [0, 3]]),
    ],
)
def test_files_that_other_programs_write(tilework, text, options, expected):
    Path("a.txt").write_text(text)
    np.save("b.npy", np.eye(2))
    tilework.solve("a.txt", "b.npy", "-o", "x.npy", *options)
    assert_allclose(np.load("x.npy"), np.linalg.inv(expected), atol=1e-15)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,c\n4,1.5,\n2,3.5,\n", "empty"),
        ("1 1 4\n2 2 3\n1 2 1\n2 1 7\n", "--triplets"),
        ("1 1 4\n2 2 3\n1 2 1\n9 9 0\n", "--triplets"),
        ("1 1 4 1\n2 2 3 0\n1 2 1 5\n", "--triplets"),
    ],
)
def test_a_table_that_may_mean_something_else(tilework, text, words):
    Path("a.txt").write_text(text)
    assert words in tilework.refusal(2, "solve", "a.txt")


@pytest.mark.parametrize("most_rows", [500, pytest.param(3000, marks=pytest.mark.large)])
def test_spectra_of_the_public_matrices(tilework, data, most_rows):
    paths = [path for path in sorted(data.glob("matrices/*.mtx")) if scipy.io.mminfo(path)[0] <= most_rows]
    assert len(paths) > 8
    for path in paths:
        a = scipy.sparse.coo_array(scipy.io.mmread(path)).toarray()
        expected = np.linalg.svd(a, compute_uv=False)
        jobs = [["svd"], ["svd", "--u", "u.npy", "--vh", "v.npy"]] + [["eig", "--vectors", "v.npy"]] * (
            len(a) == len(a.T)
        )
        for job, *options in jobs:
            results = [tilework.run(job, path, *options, "--json", "--threads", threads) for threads in (1, 2)]
            assert results[0].returncode == 0, results[0].stderr
            alone, shared = (json.loads(result.stdout) for result in results)
            assert alone["values"] == shared["values"], path
            assert alone.get("backward_error", 0) < 1e-15, path
            if job == "svd":
                assert_allclose(alone["values"], expected, rtol=0, atol=1e-13 * expected[0], err_msg=str(path))
