"""tilework eig and tilework svd."""

import json
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg


@pytest.fixture
def report(tilework):
    def run(*arguments):
        result = tilework.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def saved(name, *shape, hermitian=False, shift=0):
    a = np.random.default_rng(len(name)).standard_normal(shape)
    np.save(name, a := a + a.T + shift * np.eye(len(a)) if hermitian else a)
    return a


@pytest.mark.parametrize(
    ("option", "part"),
    [
        ([], slice(None)),
        (["--smallest", 3], slice(3)),
        (["--largest", 2], slice(-2, None)),
        (["--largest", 99], slice(None)),
    ],
)
def test_a_symmetric_matrix_and_a_pencil(report, option, part):
    a, b = saved("a.npy", 20, 20, hermitian=True), saved("bb.npy", 20, 20, hermitian=True, shift=30)
    for files, second in (["a.npy"], np.eye(20)), (["a.npy", "bb.npy"], b):
        found = report("eig", *files, *option, "-o", "w.csv", "--vectors", "v.npy")
        np.testing.assert_allclose(found["values"], scipy.linalg.eigvalsh(a, second)[part], atol=1e-13)
        np.testing.assert_allclose(a @ np.load("v.npy"), second @ np.load("v.npy") * np.loadtxt("w.csv"), atol=1e-13)
        assert 0 < found["backward_error"] < 1e-15


def test_an_interval(report):
    Path("a.txt").write_text("1 0 0\n0 2 0\n0 0 3\n")
    assert report("eig", "a.txt", "--between", "1,3")["values"] == [2, 3]
    assert report("eig", "a.txt", "--between=-5,-1", "--vectors", "v.npy")["values"] == []


def test_a_general_matrix(report, tilework):
    a = saved("a.npy", 15, 15)
    found = report("eig", "a.npy", "--vectors", "right.npy", "--left", "left.npy")
    values, right, left = (
        np.array(found["values"]) + 1j * np.array(found["imaginary_parts"]),
        np.load("right.npy"),
        np.load("left.npy"),
    )
    np.testing.assert_allclose(a @ right, right * values, atol=1e-13)
    np.testing.assert_allclose(a.T @ left, left * values.conj(), atol=1e-13)
    assert 0 < found["backward_error"] < 1e-15
    assert "0+1i  0-1i" in tilework.run("eig", "-", input="0 -1\n1 0\n").stdout


@pytest.mark.parametrize("full", [[], ["--full"]])
def test_svd(report, full):
    a = saved("a.npy", 12, 3) @ saved("bb.npy", 3, 7)
    np.save("a.npy", a)
    found = report("svd", "a.npy", "--u", "u.npy", "--vh", "vh.npy", *full)
    u, vh = np.load("u.npy"), np.load("vh.npy")
    assert (found["rank"], u.shape, vh.shape) == (3, (12, 12 if full else 7), (7, 7))
    np.testing.assert_allclose(u[:, :7] * found["values"] @ vh, a, atol=1e-13)
    assert 0 < found["backward_error"] < 1e-15


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("eig --random 2x3", 2, "2×3, but must be square"),
        ("eig --random 3 --smallest 1", 1, "not symmetric"),
        ("eig turn.txt a.txt --smallest 1", 1, "not real, so no subset"),
        ("eig a.txt one.txt", 2, "B is 1×1, but A is 2×2"),
        ("eig a.txt indefinite.txt -o indefinite.txt", 2, "would replace the matrix"),
        ("eig a.txt --between 2,1", 2, "lower bound first"),
        ("eig huge.txt", 1, "overflows f64"),
        ("svd a.txt --u u.npy --vh ./u.npy", 2, "two results"),
        ("svd --random 3x", 2, "N or MxN"),
        ("svd --random 4000000x4000000", 2, "of memory"),
        ("svd a.txt --precision mixed", 2, "--precision"),
        ("svd", 2, "needs a matrix file"),
    ],
)
def test_refusals(tilework, arguments, status, message):
    files = {
        "a.txt": "2 1\n1 2\n",
        "indefinite.txt": "1 2\n2 1\n",
        "turn.txt": "0 1\n-1 0\n",
        "one.txt": "1\n",
        "huge.txt": "1e308 1e308\n1e308 1e308\n",
    }
    for name, contents in files.items():
        Path(name).write_text(contents)
    assert message in tilework.refusal(status, *arguments.split())
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_the_rank_is_counted_near_overflow(report):
    Path("a.txt").write_text("1e308 1e308\n1e308 -1e308\n")
    assert report("svd", "a.txt")["rank"] == 2


def test_any_pencil(report):
    a, b = saved("a.npy", 30, 30), saved("bb.npy", 30, 30)
    found = report("eig", "a.npy", "bb.npy", "-o", "w.npy", "--vectors", "x.npy", "--left", "y.npy")
    w, x, y = (np.load(f"{name}.npy") for name in "wxy")
    assert (found["method"], found["infinite"]) == ("qz", 0)
    assert found["backward_error"] < 1e-16
    assert w.real == pytest.approx(np.sort(scipy.linalg.eigvals(a, b).real))
    assert a @ x == pytest.approx(b @ x * w)
    assert y.conj().T @ a == pytest.approx(w[:, None] * y.conj().T @ b)


def test_a_singular_mass_matrix_has_infinite_values_and_a_subset_of_the_others(report, tilework):
    stiffness = saved("k.npy", 20, 20, hermitian=True, shift=20)
    half = saved("half.npy", 20, 15)
    np.save("m.npy", half @ half.T)
    expected = 1 / scipy.linalg.eigvalsh(half @ half.T, stiffness)[:4:-1]
    found = report("eig", "k.npy", "m.npy")
    assert found["infinite"] == 5
    assert found["values"] == [*map(pytest.approx, expected), *[None] * 5]
    assert report("eig", "k.npy", "m.npy", "--largest", 2)["values"] == pytest.approx(expected[-2:])
    result = tilework.run("eig", "m.npy", "m.npy")
    assert result.returncode == 1
    assert "the pencil is singular" in result.stderr
