"""Ctrl-C during long work, and large work under a cap on memory."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import tilework as tw


@contextmanager
def alarms(handler):
    """Calls the handler from a signal, and again 10 ms after each return, until the block ends."""

    def ring(*_):
        handler()
        signal.setitimer(signal.ITIMER_REAL, 0.01)

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, lambda *_: None)  # One may be on its way, and the default would kill us.
        signal.setitimer(signal.ITIMER_REAL, 0)


def test_ctrl_c_stops_a_product_before_its_end():
    a, out = np.ones((6000, 6000)), np.zeros((6000, 6000))

    def press_once_begun():
        if out[0, 0] != 0:
            raise KeyboardInterrupt

    tw.set_num_threads(2)
    with pytest.raises(KeyboardInterrupt), alarms(press_once_begun):
        tw.matmul(a, a, out=out)
    tw.set_num_threads(0)
    assert out.min() < 6000
    assert (tw.matmul(a[:300, :300], a[:300, :300]) == 300).all()


def test_a_handler_that_returns_lets_the_solve_finish():
    a = np.random.default_rng(0).random((3000, 3000))
    expected, inner = tw.linalg.solve(a, a), set()
    with alarms(lambda: inner.add(tw.linalg.det(2 * np.eye(100)))):
        x = tw.linalg.solve(a, a)
    assert (x == expected).all()
    assert list(inner) == pytest.approx([2.0**100])


def test_ctrl_c_ends_the_command_and_keeps_the_old_output(tilework, tmp_path):
    (tmp_path / "x.csv").write_text("old")
    command = [tilework.program, "solve", "--random", "12000", "--threads", "2", "-o", "x.csv"]
    with subprocess.Popen(["env", "--default-signal=INT", *command]) as job:  # A background job's children ignore it.
        status = Path(f"/proc/{job.pid}/status")
        while int(re.search(r"Threads:\s*(\d+)", status.read_text())[1]) < 2:
            assert job.poll() is None
        job.send_signal(signal.SIGINT)
    assert job.returncode == -signal.SIGINT
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"x.csv": "old"}


def capped(tilework, size, *arguments):
    command = ["prlimit", f"--as={int(size)}", tilework.program, *map(str, arguments), "--threads", "2"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("job", ["solve", "solve --method qr", "solve --precision mixed", "eig --hermitian", "svd"])
def test_under_any_cap_the_command_finishes_or_says_why_not(tilework, job):
    arguments = *job.split(), "--random", 1000
    results = [capped(tilework, megabytes * 2**20, *arguments) for megabytes in (24, 32, 40, 48, 64, 96, 400)]
    assert (results[0].returncode, results[-1].returncode) == (2, 0)
    assert [x.stderr for x in results if x.returncode != 0 and (x.returncode != 2 or "memory" not in x.stderr)] == []


@pytest.mark.large
@pytest.mark.parametrize("method", ["lu", "cholesky"])
def test_a_large_solve_fits_in_its_two_copies(tilework, method):
    n = 16000
    arguments = "solve", "--json", "--random", n, "--method", method
    assert json.loads(capped(tilework, 16 * n**2 + 3e8, *arguments).stdout)["backward_error"] < 2**-53
    assert "memory" in capped(tilework, 15 * n**2, *arguments).stderr


def test_python_runs_out_of_memory_and_goes_on(build):
    program = """
import resource, numpy as np, tilework as tw
a = np.random.default_rng(0).random((1500, 1500))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for call in tw.argsort, tw.linalg.inv, tw.linalg.eigh, tw.linalg.svd, tw.linalg.qr:
    for room in range(0, 10**9, 12 * 10**6):
        resource.setrlimit(resource.RLIMIT_AS, (used + room, -1))
        try:
            call(a)
            break
        except MemoryError:
            pass
    print(0 < room < 9e8)
"""
    result = subprocess.run(
        [sys.executable, "-c", program], env={"PYTHONPATH": build / "python"}, capture_output=True, text=True
    )
    assert result.stdout.split() == ["True"] * 5, result.stderr
