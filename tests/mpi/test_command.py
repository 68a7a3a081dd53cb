"""`tilework solve` under a launcher."""

import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

RNG = np.random.default_rng(0)


class Job:
    def __init__(self, launcher, program):
        self.launcher, self.program = launcher, program

    def run(self, grid, *arguments, on_rank_1="true", **options):
        """`on_rank_1` is a shell's command, which that rank runs first."""
        rows, cols = map(int, grid.split("x"))
        script = f'if [ "${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}" = 1 ]; then {on_rank_1}; fi; exec "$@"'
        command = self.program, "solve", "--grid", grid, *arguments
        return self.launcher.run(rows * cols, "sh", "-c", script, "sh", *command, **options)

    def solve(self, grid, *arguments, **options):
        result = self.run(grid, "--json", *arguments, **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, status, grid, *arguments, **options):
        """The one line of ours that the job prints. The launcher may add its own."""
        result = self.run(grid, *arguments, **options)
        lines = [line for line in result.stderr.splitlines() if line.startswith("tilework: ")]
        assert (result.returncode, len(lines), "{" in result.stdout) == (status, 1, False), result.stderr
        return lines[0]


@pytest.fixture
def job(launcher, build):
    return Job(launcher, build / "bin/tilework")


def hpl_residual(a, x, b):
    size = [np.linalg.norm(m, np.inf) for m in (b - a @ x, a, x, b)]
    return size[0] / (2.0**-53 * len(a) * (size[1] * size[2] + size[3]))


@pytest.mark.parametrize(("grid", "n"), [("1x2", 61), ("2x1", 61), ("2x2", 45), ("1x3", 9), ("2x3", 3)])
def test_solves_with_blocks_that_do_not_divide_and_ranks_that_own_nothing(job, grid, n):
    np.save("a.npy", a := RNG.normal(size=(n, n)))
    np.save("b.npy", b := np.asfortranarray(RNG.normal(size=(n, 11))))
    report = job.solve(grid, "a.npy", "b.npy", "-o", "x.npy", "--block", 7)
    rows, cols = map(int, grid.split("x"))
    assert [report[key] for key in ("ranks", "grid_rows", "grid_cols", "block")] == [rows * cols, rows, cols, 7]
    assert 0 < report["hpl_residual"] < 16
    assert hpl_residual(a, np.load("x.npy"), b) < 16
    assert 1 / 3 < report["condition"] / np.linalg.cond(a, 1) < 1.01


@pytest.mark.parametrize(("shape", "precision", "error"), [((40, 17), "double", 1e-13), ((17, 40), "single", 1e-5)])
def test_least_squares_of_complex_numbers(job, shape, precision, error):
    np.save("a.npy", a := RNG.normal(size=shape) + 1j * RNG.normal(size=shape))
    np.save("b.npy", b := RNG.normal(size=len(a)))
    report = job.solve("2x2", "a.npy", "b.npy", "-o", "x.npy", "--block", 6, "--precision", precision)
    x = np.linalg.lstsq(a, b, rcond=None)[0]
    assert_allclose(np.load("x.npy"), x, atol=error)
    assert report["residual"] == pytest.approx(np.linalg.norm(b - a @ x), abs=10 * error)


def test_least_squares_gives_one_ranks_answer_to_hard_problems(job):
    np.save("a.npy", RNG.normal(size=(20, 4)) @ RNG.normal(size=(4, 5)))
    job.solve("2x1", "a.npy", "-o", "x.npy")
    assert_allclose(np.load("x.npy").ravel(), np.linalg.pinv(np.load("a.npy"), 1e-10) @ np.load("a.npy").sum(axis=1))
    np.save("a.npy", np.vander(np.linspace(1000, 9000, 30), 8))
    np.save("b.npy", np.load("a.npy") @ (expected := 1e-4 ** np.arange(7, -1, -1)))
    job.solve("2x1", "a.npy", "b.npy", "-o", "x.npy")
    assert_allclose(np.load("x.npy"), expected, rtol=1e-8)
    np.save("a.npy", np.vstack([np.diag([2, 2, 1e30]) - np.eye(3, k=1) - np.eye(3, k=-1), np.ones(3)]))
    np.save("b.npy", np.load("a.npy") @ [1, 2, 0])
    job.solve("2x1", "a.npy", "b.npy", "-o", "x.npy")
    assert_allclose(np.load("x.npy"), [1, 2, 0], atol=1e-14)


@pytest.mark.parametrize("triangle", [np.tril, np.triu])
def test_a_symmetric_matrix_may_come_as_either_triangle(job, triangle):
    a = 0.5 ** np.abs(np.subtract.outer(np.arange(20), np.arange(20)))
    np.save("a.npy", triangle(a))
    np.save("b.npy", a.sum(axis=1))
    job.solve("2x1", "a.npy", "b.npy", "-o", "x.npy", "--symmetric", "--block", 4)
    assert_allclose(np.load("x.npy"), 1)


def test_streams_every_other_kind_of_file(job):
    a, b = np.round(RNG.normal(size=(30, 30)), 3), RNG.normal(size=(30, 2))
    a = a + a.T + 40 * np.eye(30)
    scipy.io.mmwrite("a.mtx", scipy.sparse.coo_matrix(a), symmetry="symmetric", precision=17)
    with gzip.open("b.npy.gz", "wb") as file:
        np.save(file, b)
    assert job.solve("2x2", "a.mtx", "b.npy.gz", "-o", "x.csv", "--block", 4)["method"] == "cholesky"
    assert_allclose(np.loadtxt("x.csv", delimiter=","), np.linalg.solve(a, b), atol=1e-14)

    table = "\ufeff" + "".join(";".join(f"{value:.3f}".replace(".", ",") for value in row) + "\r\n" for row in a)
    scipy.io.mmwrite("b.mtx", b, precision=17)
    job.solve("2x1", "-", "b.mtx", "-o", "x.mtx.gz", "--block", 4, text=table)
    assert_allclose(scipy.io.mmread("x.mtx.gz"), np.linalg.solve(a, b), atol=1e-14)


@pytest.mark.parametrize("method", ["lu", "cholesky"])
def test_a_random_matrix_is_the_same_on_any_grid(job, tilework, method):
    common = "--random", 70, "--seed", 5, "--method", method
    conditions = [job.solve(grid, *common, "--block", 8)["condition"] for grid in ("1x3", "2x1")]
    assert conditions == pytest.approx([tilework.solve(*common)["condition"]] * 2, rel=1e-9)


@pytest.mark.parametrize(
    ("name", "grid", "method"),
    [
        ("494_bus", "2x2", "cholesky"),
        ("west0479", "2x3", "lu"),
        ("young1c", "2x1", "lu"),
        ("tumorAntiAngiogenesis_2", "1x2", "lu"),
    ],
)
def test_public_matrices(job, data, name, grid, method):
    path = data / f"matrices/{name}.mtx"
    assert job.solve(grid, path, "-o", "x.npy")["method"] == method
    a = scipy.io.mmread(path).toarray()
    assert hpl_residual(a, np.load("x.npy"), a.sum(axis=1)) < 16


def test_chooses_the_grid_and_shares_the_cores(launcher, job):
    result = launcher.run(4, job.program, "solve", "--random", 50, "--json", OMPI_MCA_hwloc_base_binding_policy="none")
    report = json.loads(result.stdout)
    assert (report["grid_rows"], report["grid_cols"]) == (2, 2)
    assert report["threads"] <= max(len(os.sched_getaffinity(0)) // 4, 1)


@pytest.mark.parametrize(("grid", "method"), [("1x2", "lu"), ("2x2", "lu"), ("2x1", "cholesky"), ("2x1", "qr")])
def test_each_rank_may_have_a_gpu(job, tilework, grid, method):
    if not json.loads(tilework.run("info", "--json").stdout)["gpus"]:
        pytest.skip("there is no GPU")
    report = job.solve(grid, "--random", 21, "--method", method, "--block", 6, "--device", "gpu")
    assert (report["device"], report["forward_error"] < 1e-11) == ("gpu:0", True)


def test_a_fault_is_told_once_and_leaves_the_output(job):
    Path("x.npy").write_text("earlier")
    a = RNG.normal(size=(20, 20))
    np.save("singular.npy", a * (np.arange(20) != 13))
    assert "singular: pivot 14 is zero" in job.refusal(1, "2x2", "singular.npy", "-o", "x.npy", "--block", 4)
    a[17, 3] = np.nan
    np.save("nan.npy", a)
    assert "nan.npy" in job.refusal(2, "1x3", "nan.npy", "-o", "x.npy")
    Path("bad.txt").write_text("1 2\n3 x\n")
    assert "bad.txt:2" in job.refusal(2, "1x2", "bad.txt", "-o", "x.npy")
    assert "--refine works only on one rank" in job.refusal(2, "1x2", "--random", 9, "--refine", "-o", "x.npy")
    assert Path("x.npy").read_text() == "earlier"


def test_every_rank_has_the_same_exit_status(launcher, job):
    Path("a.txt").write_text("1 2\n2 4\n")
    result = launcher.run(3, "sh", "-c", '"$0" solve a.txt; echo $?', job.program)
    assert result.stdout.split() == ["1"] * 3
    result = launcher.run(2, "sh", "-c", '"$0" solve --random 3 >/dev/full; echo $?', job.program)
    assert result.stdout.split() == ["2"] * 2


def test_a_sparse_file_is_solved_by_the_first_rank(launcher, job):
    a = scipy.sparse.diags_array([-1.0, 2.5, -1.0], offsets=[-1, 0, 1], shape=(200_000, 200_000))
    scipy.io.mmwrite("k.mtx", a)
    result = launcher.run(2, job.program, "solve", "k.mtx", "--json", "-o", "x.npy")
    assert (result.returncode, json.loads(result.stdout)["storage"]) == (0, "sparse"), result.stderr
    assert_allclose(np.load("x.npy"), 1, rtol=1e-14)
    scipy.io.mmwrite("k.mtx", scipy.sparse.eye_array(1000, k=1))
    assert launcher.run(2, "sh", "-c", '"$0" solve k.mtx; echo $?', job.program).stdout.split() == ["1"] * 2


@pytest.mark.parametrize(("ranks", "stencil", "method"), [(4, [-1, 2, -1], "cg"), (3, [-1.5j, 4, -0.5], "gmres")])
def test_ranks_share_an_iteration(launcher, job, ranks, stencil, method):
    line = scipy.sparse.diags_array(np.array(stencil) + 0.0, offsets=[-1, 0, 1], shape=(13, 13))
    a, b = scipy.sparse.kronsum(line, line), RNG.normal(size=(169, 2))
    scipy.io.mmwrite("k.mtx", a)
    np.savetxt("b.csv", b, delimiter=",")
    options = "--method", method, "--json", "-o", "x.npy", "--history", "h.csv"
    result = launcher.run(ranks, job.program, "solve", "k.mtx", "b.csv", *options)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["ranks"], report["preconditioner"], report["entries"]) == (ranks, "factors", a.count_nonzero())
    assert len(np.loadtxt("h.csv", delimiter=",")) == report["iterations"]
    assert_allclose(np.load("x.npy"), np.linalg.solve(a.toarray(), b), atol=1e-8)


def test_the_diagonal_blocks_may_be_singular(launcher, job):
    scipy.io.mmwrite("k.mtx", scipy.sparse.kron([[0, 1], [2, 0]], np.diag(np.arange(1.0, 9))))
    result = launcher.run(2, job.program, "solve", "k.mtx", "--tolerance", "1e-12", "--json")
    assert json.loads(result.stdout)["forward_error"] < 1e-9


def test_one_rank_takes_over_an_iteration_that_fails_when_shared(launcher, job, data):
    result = launcher.run(2, job.program, "solve", data / "matrices/west0479.mtx", "--tolerance", "1e-10", "--json")
    assert "failed when the ranks shared it" in result.stderr
    assert json.loads(result.stdout)["relative_residual"] <= 1e-10


def test_an_iteration_fails_on_every_rank(launcher, job):
    def statuses():
        result = launcher.run(2, "sh", "-c", '"$0" solve k.mtx --method cg -o x.npy; echo $?', job.program)
        assert not Path("x.npy").exists()
        return result.stdout.split(), result.stderr

    Path("k.mtx").write_text("%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n1 2 1\n")
    found, message = statuses()
    assert (found, "both listed" in message) == (["2", "2"], True)
    scipy.io.mmwrite("k.mtx", scipy.sparse.diags_array([-1.0, 1.0, -1.0], offsets=[-1, 0, 1], shape=(40, 40)))
    assert statuses()[0] == ["1", "1"]


def test_ranks_iterate_if_one_cannot_hold_the_factors(launcher, job, build):
    if b"libasan" in (build / "bin/tilework").read_bytes():
        pytest.skip("the sanitizer needs all the addresses")
    links = scipy.sparse.random_array((60_000, 60_000), density=5e-5, rng=0)
    scipy.io.mmwrite("k.mtx", links + links.T + 10 * scipy.sparse.eye_array(60_000), symmetry="symmetric")
    result = launcher.run(3, "sh", "-c", 'ulimit -v 1500000; exec "$0" solve k.mtx --json', job.program)
    assert "solved by iteration" in result.stderr
    report = json.loads(result.stdout)
    assert (report["ranks"], report["forward_error"] < 1e-7) == (3, True)


def test_a_rank_that_cannot_see_a_file_is_named(job):
    Path("elsewhere").mkdir()
    np.save("a.npy", np.eye(4))
    assert "rank 1: a.npy" in job.refusal(2, "1x2", "a.npy", on_rank_1="cd elsewhere")


def test_a_rank_without_room_is_named(job, build):
    if b"libasan" in (build / "bin/tilework").read_bytes():
        pytest.skip("the sanitizer needs all the addresses")
    message = job.refusal(2, "1x2", "--random", 12000, on_rank_1="ulimit -v 1000000")
    assert "rank 1: " in message
    assert "memory" in message


def test_a_rank_that_fails_to_write_leaves_the_output(job):
    Path("x.npy").write_text("earlier")
    np.save("a.npy", np.eye(16))
    np.save("b.npy", np.ones((16, 200_000)))
    limit = "ulimit -f 20000"  # 10 MB, which is enough for MPI's own files.
    assert "rank 1: x.npy: cannot be written" in job.refusal(2, "1x2", "a.npy", "b.npy", "-o", "x.npy", on_rank_1=limit)
    assert (Path("x.npy").read_text(), len(list(Path().iterdir()))) == ("earlier", 3)


def test_a_killed_rank_ends_the_job_and_leaves_the_output(job):
    Path("x.npy").write_text("earlier")
    os.mkfifo("a.txt")
    # Rank 0 opens the pipe once all ranks are running, and then waits for text that never comes.
    result = job.run("1x2", "a.txt", "-o", "x.npy", on_rank_1="(exec 3>a.txt; kill -9 $$; sleep 2) >&- 2>&- & :")
    assert (result.returncode != 0, Path("x.npy").read_text()) == (True, "earlier")


def test_ranks_with_systems_of_their_own_must_say_so(launcher, job):
    script = '"$0" solve --random $((5 + ${OMPI_COMM_WORLD_RANK:-$PMI_RANK})) --json "$@"'
    assert "give --alone" in launcher.run(2, "sh", "-c", script, job.program).stderr
    printed = launcher.run(2, "sh", "-c", script, job.program, "--alone").stdout.replace(" ", "")
    assert ('"rows":5' in printed, '"rows":6' in printed) == (True, True)


def test_a_build_without_mpi_says_so(launcher, job, build):
    shutil.copy(job.program, "tilework")
    result = launcher.run(2, "./tilework", "solve", "--random", 5, LD_LIBRARY_PATH=str(build / "lib"))
    assert (result.returncode, "Install an MPI" in result.stderr) == (2, True)


@pytest.fixture
def two_hosts():
    """Network namespaces joined by a cable, at 10.77.0.1 and 10.77.0.2."""
    names = [f"tilework-{os.getpid()}-{k}" for k in (1, 2)]

    def ip(words, check=True):
        return subprocess.run(["ip", *words.split()], check=check, capture_output=True, text=True)

    if not shutil.which("ip") or ip(f"netns add {names[0]}", check=False).returncode != 0:
        pytest.skip("network namespaces need iproute2 and root")
    try:
        ip(f"netns add {names[1]}")
        ip(f"link add name cable netns {names[0]} type veth peer name cable netns {names[1]}")
        for k, name in enumerate(names, 1):
            for words in f"address add 10.77.0.{k}/24 dev cable", "link set cable up", "link set lo up":
                ip(f"-n {name} {words}")
        yield (
            names,
            lambda: json.loads(ip(f"-n {names[1]} -json -stats link show cable").stdout)[0]["stats64"]["rx"]["bytes"],
        )
    finally:
        for name in names:
            ip(f"netns delete {name}", check=False)


def test_solves_across_two_hosts_over_tcp(launcher, job, two_hosts):
    launcher.require_open_mpi()
    (first, second), bytes_received = two_hosts
    Path("hosts").write_text("10.77.0.1 slots=2\n10.77.0.2 slots=2\n")
    Path("agent").write_text(
        f"""#!/bin/sh\nshift\nexec ip netns exec {second} unshare --uts sh -c "hostname second; $*"\n"""
    )
    Path("agent").chmod(0o755)
    settings = {"orte_default_hostfile": "hosts", "plm_rsh_agent": Path("agent").resolve(), "btl": "self,tcp"}
    variables = {f"OMPI_MCA_{name}": str(value) for name, value in settings.items()}
    report = job.solve("2x2", "--random", 400, prefix=["ip", "netns", "exec", first], **variables)
    assert report["hpl_residual"] < 16
    assert bytes_received() > 8 * 400**2 / 8  # At least half of U crosses the cable.
