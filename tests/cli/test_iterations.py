import json
import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse as sp
from numpy.testing import assert_allclose


def grid(*sides, stencil=(-1.0, 2.0, -1.0)):
    a = sp.csr_array((1, 1))
    for side in sides:
        a = sp.kronsum(a, sp.diags_array(stencil, offsets=[-1, 0, 1], shape=(side, side)))
    return sp.csr_array(a)


def report_of(tilework, *arguments, **options):
    result = tilework.run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def limited(build, size):
    if "emulated" in build.name:
        pytest.skip("the address sanitizer needs the address space")
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))}


@pytest.mark.parametrize(
    ("method", "preconditioner"),
    [
        ("cg", "multigrid"),
        ("cg", "ic"),
        ("minres", "jacobi"),
        ("gmres", "single-factors"),
        ("bicgstab", "block-jacobi"),
        ("idr", "ilu"),
    ],
)
def test_each_method_meets_its_tolerance_and_saves_its_history(tilework, method, preconditioner):
    a, b = grid(15, 16), np.random.default_rng(0).standard_normal((240, 2))
    scipy.io.mmwrite("k.mtx", a, symmetry="symmetric")
    np.save("b.npy", b)
    options = "--method", method, "--preconditioner", preconditioner, "--tolerance", 1e-9, "--history", "h.csv"
    report = tilework.solve("k.mtx", "b.npy", *options, "-o", "x.npy")
    residual = (np.linalg.norm(b - a @ np.load("x.npy"), axis=0) / np.linalg.norm(b, axis=0)).max()
    assert (report["method"], report["preconditioner"]) == (method, preconditioner)
    assert residual == pytest.approx(report["relative_residual"], rel=0.01, abs=1e-15)
    history = np.loadtxt("h.csv", delimiter=",")
    assert (len(history), history[0, 0], max(residual, history[-1, 1]) <= 1e-9) == (report["iterations"], 1, True)


def test_the_method_suits_the_matrix(tilework):
    tall = sp.vstack([grid(20), sp.eye_array(20)])
    for a, method in (grid(9, 9), "cg"), (grid(9, 9, stencil=(-1.6, 2.0, -0.4)), "gmres"), (tall, "lsqr"):
        scipy.io.mmwrite("a.mtx", a)
        report = tilework.solve("a.mtx", "--tolerance", 1e-12)
        assert (report["method"], report["forward_error"] < 1e-9) == (method, True)


def test_lsqr_with_heavy_rows_is_right_or_refused(tilework):
    b = np.random.default_rng(0).standard_normal(110)
    np.save("b.npy", b)
    for weight in 1e3, 1e10:
        a = sp.vstack([grid(10, 10), weight * (sp.eye_array(10, 100) - sp.eye_array(10, 100, k=50))])
        scipy.io.mmwrite("a.mtx", a)
        assert tilework.solve("a.mtx", "--method", "lsqr")["forward_error"] < 1e-7
        if weight == 1e3:
            tilework.solve("a.mtx", "b.npy", "--method", "lsqr", "-o", "x.npy")
            assert_allclose(np.load("x.npy"), np.linalg.lstsq(a.toarray(), b)[0], atol=1e-7)
    assert "--method qr" in tilework.refusal(1, "solve", "a.mtx", "b.npy", "--method", "lsqr")


def test_lsqr_gives_the_shortest_solution(tilework):
    np.save("a.npy", [[1.0, 100]] * 3)
    tilework.solve("a.npy", "--method", "lsqr", "-o", "x.npy")
    assert_allclose(np.load("x.npy"), 101 * np.array([1, 100]) / 10001)


def test_a_penalty_does_not_hide_the_other_equations(tilework):
    scipy.io.mmwrite("k.mtx", grid(20, 20) + sp.diags_array(np.r_[1e20, np.zeros(399)]))
    assert tilework.solve("k.mtx", "--method", "cg", "--preconditioner", "jacobi")["forward_error"] < 1e-6


@pytest.mark.parametrize(
    ("a", "options", "cause"),
    [
        (grid(12, 12) - sp.eye_array(144), ["--method", "cg", "--preconditioner", "none"], "indefinite"),
        (grid(30, stencil=(-1.6, 2.0, -0.4)), ["--method", "cg"], "--method gmres"),
        (grid(12, 12), ["--preconditioner", "none", "--method", "cg", "--max-iterations", 3], "did not converge"),
        (grid(12, 12) / 3, ["--method", "cg", "--tolerance", 1e-30], "stagnated"),
        (sp.csr_array([[0.0, 1], [-1, 0]]), ["--method", "bicgstab", "--preconditioner", "none"], "broke down"),
        (grid(12, 12) * 1e-320, ["--method", "gmres", "--preconditioner", "none"], "NaN or an infinity"),
    ],
)
def test_a_failure_is_named_and_writes_nothing(tilework, a, options, cause):
    scipy.io.mmwrite("a.mtx", a)
    np.save("b.npy", np.ones(a.shape[0]))
    assert cause in tilework.refusal(1, "solve", "a.mtx", "b.npy", *options, "-o", "x.npy", "--history", "h.csv")
    assert sorted(path.name for path in Path().iterdir()) == ["a.mtx", "b.npy"]


def test_options_that_contradict_each_other(tilework):
    for other in ["--method", "lu"], ["--storage", "dense"], ["--refine"], ["--precision", "mixed"]:
        assert "do not work with" in tilework.refusal(2, "solve", "--random", 5, "--tolerance", 1e-3, *other)
    assert "between 0 and 1" in tilework.refusal(2, "solve", "--random", 5, "--tolerance", "nan")
    assert "lsqr" in tilework.refusal(2, "solve", "--random", "5x3", "--method", "cg")


def test_factors_that_cannot_fit_give_way_to_iterations(tilework, build):
    links = sp.random_array((60_000, 60_000), density=5e-5, rng=0)
    spread = np.r_[np.linspace(1, 4, 4), np.full(59_996, 10)]
    scipy.io.mmwrite("k.mtx", (links + links.T) / 10 + sp.diags_array(spread), symmetry="symmetric")
    scipy.io.mmwrite("m.mtx", 2 * sp.eye_array(60_000))
    limit = limited(build, 2**30)
    result = tilework.run("solve", "k.mtx", "--json", **limit)
    assert "of memory" in result.stderr
    assert "solved by iteration" in result.stderr
    assert json.loads(result.stdout)["forward_error"] < 1e-7
    modes = report_of(tilework, "eig", "k.mtx", "m.mtx", "--smallest", 3, **limit)
    assert modes["iteration"] == "lobpcg"
    assert_allclose(2 * np.array(modes["values"]), report_of(tilework, "eig", "k.mtx", "--smallest", 3)["values"])


def test_a_terminal_shows_the_residual(tilework):
    scipy.io.mmwrite("k.mtx", grid(100_000))
    ours, theirs = pty.openpty()
    command = [tilework.program, "solve", "k.mtx", "--method", "gmres", "--preconditioner", "none"]
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"iteration" not in shown:
            shown += os.read(ours, 4096)
        process.kill()
    os.close(ours)
    assert b"GMRES: iteration" in shown


def test_a_few_modes_are_found_sparsely_and_all_printed(tilework):
    k, m = grid(8, 8, 8), sp.diags_array(np.arange(512) % 3.0)
    scipy.io.mmwrite("k.mtx", k, symmetry="symmetric")
    scipy.io.mmwrite("m.mtx", m)
    expected = 1 / scipy.linalg.eigvalsh(m.toarray(), k.toarray())[::-1][:20]
    report = report_of(tilework, "eig", "k.mtx", "m.mtx", "--smallest", 20, "--vectors", "x.npy")
    assert (report["iteration"], report["count_proven"]) == ("shift-invert", True)
    assert_allclose(report["values"], expected, rtol=1e-12)
    assert_allclose(k @ np.load("x.npy"), m @ np.load("x.npy") * expected, atol=1e-12)
    printed = tilework.run("eig", "k.mtx", "m.mtx", "--smallest", 20).stdout.split("eigenvalues")[-1]
    assert_allclose(np.array(printed.split(), float), expected, rtol=1e-5)
    assert_allclose(report_of(tilework, "eig", "k.mtx", "--largest", 4)["values"], np.linalg.eigvalsh(k.toarray())[-4:])


@pytest.mark.parametrize(("shape", "storage"), [((600, 450), "sparse"), ((30, 40), None)])
def test_the_largest_singular_values(tilework, shape, storage):
    a = sp.random_array(shape, density=0.05, rng=0, dtype=complex)
    scipy.io.mmwrite("a.mtx", a)
    report = report_of(tilework, "svd", "a.mtx", "--largest", 10, "--u", "u.npy", "--vh", "vh.npy")
    assert report.get("storage") == storage
    assert_allclose(report["values"], np.linalg.svdvals(a.toarray())[:10], rtol=1e-13)
    assert_allclose(a @ np.load("vh.npy").conj().T, np.load("u.npy") * report["values"], atol=1e-12)


def test_on_a_gpu(tilework):
    if not report_of(tilework, "info")["gpus"]:
        pytest.skip("there is no GPU")
    scipy.io.mmwrite("k.mtx", grid(14, 14))
    report = tilework.solve("k.mtx", "--device", "gpu", "--method", "cg")
    assert (report["device"][:3], report["preconditioner"], report["forward_error"] < 1e-8) == (
        "gpu",
        "multigrid",
        True,
    )
