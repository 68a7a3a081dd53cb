"""`tilework run`, `enable` and `disable`, on programs that know nothing of us."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SOLVE = "import numpy as np; print(np.linalg.solve([[2.0, 0], [0, 4]], [1, 1]))"


def served(report):
    """The calls of each routine."""
    lines = report[report.index("tilework served") :].splitlines()[1:]
    return {name: int(count) for name, count, _ in map(str.split, lines)}


def compiled(name, source, *flags):
    Path(f"{name}.c").write_text(source)
    subprocess.run(["cc", f"{name}.c", "-o", name, *flags], check=True)
    return Path(name).resolve()


def test_the_report_counts_the_calls_of_every_process(tilework):
    program = f"""{SOLVE}
import os, scipy.linalg
scipy.linalg.cho_factor(np.eye(3))
if os.fork() == 0:
    np.linalg.solve(np.eye(300), np.ones(300))
    os.kill(os.getpid(), 9)
os.wait()
os.system({f"{sys.executable} -c '{SOLVE}'"!r})
"""
    result = tilework.run("run", "--report", "--", sys.executable, "-u", "-c", program)
    assert (result.returncode, result.stdout) == (0, "[0.5  0.25]\n" * 2)
    assert served(result.stderr).items() >= {"dgesv": 3, "dpotrf": 1}.items()


@pytest.mark.parametrize("report", [[], ["--report"]])
def test_the_program_keeps_its_arguments_streams_and_status(tilework, report):
    script = 'cat; printf "[%s]" "$@"; exit 42'
    result = tilework.run(
        "run", *report, "--", "sh", "-c", script, "sh", "--report", "--", "", "[a,b]", "-h", input="in"
    )
    assert (result.returncode, result.stdout) == (42, "in[--report][--][][[a,b]][-h]")
    assert result.stderr.startswith("tilework: nothing was served.") if report else result.stderr == ""
    assert tilework.run("run", *report, "echo", "--help-me").stdout == "--help-me\n"
    assert tilework.run("run", *report, "sh", "-c", "kill -ABRT $$").returncode == -signal.SIGABRT
    status = "grep -E 'Sig(Blk|Ign)' /proc/self/status"
    assert tilework.run("run", *report, "sh", "-c", status).stdout == subprocess.check_output(
        ["sh", "-c", status], text=True
    )


@pytest.mark.parametrize("report", [[], ["--report"]])
@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGKILL])
def test_signals_reach_the_program(tilework, report, sent):
    program = f"""import signal, sys, time
if {int(sent)} != 9: signal.signal({int(sent)}, lambda *_: sys.exit(7))
print(flush=True)
time.sleep(600)"""
    process = subprocess.Popen(
        [tilework.program, "run", *report, sys.executable, "-c", program], stdout=subprocess.PIPE
    )
    process.stdout.readline()
    process.send_signal(sent)
    process.communicate(timeout=60)  # It returns only once the program has gone too.
    assert process.returncode == (-9 if sent == signal.SIGKILL else 7)


def test_what_cannot_be_run_is_refused_as_a_shell_would(tilework):
    assert "cannot run no-such-program" in tilework.refusal(127, "run", "--", "no-such-program")
    assert tilework.run("run", "--report", "no-such-program").returncode == 127
    assert "Permission denied" in tilework.refusal(126, "run", "--", "/dev/null")
    assert "PROGRAM is required" in tilework.refusal(2, "run")
    assert "TILEWORK_NUM_THREADS" in tilework.refusal(2, "run", "true", env=os.environ | {"TILEWORK_NUM_THREADS": "x"})


def test_a_program_without_a_blas_gets_no_cpp_runtime(tilework):
    maps = tilework.run("run", "cat", "/proc/self/maps").stdout
    assert "libtilework_guest" in maps
    assert not any(name in maps for name in ("libstdc++", "libgcc_s", "libtilework.so", "libtilework_lapack"))


HOST = """
INT idamax_(INT* n, double* x, INT* inc) { return *n <= 0 ? 0 : x[1] > x[0] ? 2 : 1; }
void dgetrf_(INT* m, INT* n, double* a, INT* lda, INT* pivots, INT* info) { *info = 99; }
"""
CLIENT = """
void dgetrf_(INT*, INT*, double*, INT*, INT*, INT*);
int factor(void) {
  INT two = 2, pivots[3] = {-1, -1, -1}, info = -1;
  double a[] = {1, 2, 3, 4};
  dgetrf_(&two, &two, a, &two, pivots, &info);
  return info != 0 ? info : pivots[0] == 2 && pivots[1] == 2 && pivots[2] == -1 ? 0 : -1;
}
"""


def test_each_library_gets_the_integers_of_its_own_blas(tilework):
    """The third has a routine of that name, but no BLAS, and keeps it."""
    clients = []
    for name, word, host in ("narrow", "int", HOST), ("wide", "long", HOST), ("own", "long", HOST.split("\n")[2]):
        blas = compiled(f"lib{name}_blas.so", host, f"-DINT={word}", "-shared", "-fPIC")
        clients.append(str(compiled(f"lib{name}.so", CLIENT, f"-DINT={word}", "-shared", "-fPIC", blas)))
    program = f"import ctypes; print([ctypes.CDLL(path).factor() for path in {clients * 2}])"
    result = tilework.run("run", "--report", sys.executable, "-c", program)
    assert result.stdout == "[0, 0, 99, 0, 0, 99]\n"
    assert served(result.stderr)["dgetrf"] == 4


def test_a_blas_that_is_linked_in_is_left_alone(tilework):
    program = compiled("program", HOST + CLIENT + "int main(void) { return factor(); }", "-DINT=int")
    result = tilework.run("run", "--report", program)
    assert result.returncode == 99
    assert "nothing was served" in result.stderr


def test_a_program_keeps_its_blas_if_ours_cannot_be_loaded(tilework, build):
    shutil.copy(build / "lib/libtilework_guest.so", ".")
    result = subprocess.run(
        [sys.executable, "-c", SOLVE],
        env=os.environ | {"LD_PRELOAD": "./libtilework_guest.so"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (0, "[0.5  0.25]\n", 1)


THREADS = """
import json, os, numpy as np, threadpoolctl
def threads_after_a_product():
    before = len(os.listdir("/proc/self/task"))
    np.ones((600, 600)) @ np.ones((600, 600))
    return len(os.listdir("/proc/self/task")) - before
with threadpoolctl.threadpool_limits(1):
    limited = threads_after_a_product()
print(json.dumps([limited, threads_after_a_product() > 0]))
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")
@pytest.mark.parametrize("variable", ["", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"])
def test_the_usual_limits_on_threads_hold(tilework, variable):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    result = tilework.run("run", sys.executable, "-c", THREADS, env=environment | ({variable: "1"} if variable else {}))
    assert json.loads(result.stdout) == [0, not variable]


@pytest.fixture
def environment(tmp_path):
    """A virtual environment that sees our packages."""
    folder = tmp_path / "a b'é"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "others.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport numpy\n")
    return folder / "bin/python", packages


def log_of(python):
    result = subprocess.run([python, "-c", SOLVE], env={"TILEWORK_VERBOSE": "1"}, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "[0.5  0.25]\n")
    return result.stderr


def test_enable_writes_one_file_and_disable_removes_it(tilework, environment):
    python, packages = environment
    before = set(python.parents[1].rglob("*"))
    for _ in range(2):
        assert tilework.run("enable", env={"PATH": python.parent}).returncode == 0
    assert set(python.parents[1].rglob("*")) - before == {packages / "00-tilework.pth"}
    assert "dgesv_" in log_of(python)
    for _ in range(2):
        assert tilework.run("disable", "--python", python).returncode == 0
    assert set(python.parents[1].rglob("*")) == before
    assert log_of(python) == ""


def test_python_starts_after_an_uninstall_from_a_path_with_spaces(tilework, build, environment):
    python, _ = environment
    prefix = python.parents[1] / "prefix"
    subprocess.run(
        ["cmake", "--install", build, "--component", "library", "--prefix", prefix], check=True, capture_output=True
    )
    command = prefix / "bin/tilework"
    assert (
        "dgesv"
        in subprocess.run([command, "run", "--report", python, "-c", SOLVE], capture_output=True, text=True).stderr
    )
    subprocess.run([command, "enable", "--python", python], check=True, capture_output=True)
    assert "dgesv_" in log_of(python)
    shutil.rmtree(prefix)
    assert log_of(python) == ""


def test_enable_leaves_the_systems_python_alone(tilework):
    base = Path(sys.base_prefix) / "bin/python3"
    if (base.parents[1] / "conda-meta").exists():
        pytest.skip("the base is conda's")
    assert "no virtual environment" in tilework.refusal(2, "enable", "--python", base)


def test_a_signal_to_the_whole_group_arrives_once(tilework):
    program = """import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGRTMIN, signal.SIGRTMIN + 1])
print(flush=True)
signal.sigwait([signal.SIGRTMIN + 1])
sys.exit(sum(signal.sigtimedwait([signal.SIGRTMIN], 0) is not None for _ in range(3)))"""
    command = [tilework.program, "run", "--report", sys.executable, "-c", program]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGRTMIN)  # These are queued, and so can be counted.
    process.send_signal(signal.SIGRTMIN + 1)
    process.communicate(timeout=60)
    assert process.returncode == 1


def test_a_report_includes_those_within_it(tilework):
    result = tilework.run("run", "--report", tilework.program, "run", "--report", sys.executable, "-c", SOLVE)
    assert result.stderr.count("  dgesv ") == 2
