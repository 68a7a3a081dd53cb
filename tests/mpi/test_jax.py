"""Whole jobs in Python: the suite in `ranks`, the examples, and how a job starts and ends."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

PRELUDE = """
import jax, jax.numpy as jnp, tilework.mpi as mpi
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
"""


def output_of(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def failure_of(result):
    assert result.returncode != 0, result.stdout
    return result.stderr


@pytest.mark.parametrize("ranks", [None, 2, 3, pytest.param(4, marks=pytest.mark.large)])
def test_the_suite_passes_on_every_rank(launch, build, ranks, pytestconfig):
    suite = Path(__file__).with_name("ranks")
    options = (
        "-x",
        *(["-m", pytestconfig.option.markexpr] if ranks == 2 else []),
        "-p",
        "no:cacheprovider",
        "--confcutdir",
        suite,
        "-o",
        f"pythonpath={build / 'python'} {suite.parents[1]}",
    )
    assert " passed" in output_of(launch(ranks, "-m", "pytest", suite, *options, seconds=900))


def test_the_stencil_example_agrees_with_one_rank(launch, root, tmp_path):
    def run(ranks):
        output_of(launch(ranks, root / "examples/heat_source.py", "--size", 24, "--iterations", 30, "--save", "s.npy"))
        return np.load(tmp_path / "s.npy")

    alone = run(None)
    np.testing.assert_allclose(run(4), alone, atol=1e-9)
    # The stronger of the two sources is centred on the point (0.3, 0.3).
    assert np.unravel_index(alone.argmax(), alone.shape) in [(i, j) for i in (6, 7) for j in (6, 7)]
    assert ElementTree.parse(tmp_path / "heat_source.svg").getroot().tag.endswith("svg")


def test_the_training_example_agrees_with_one_rank(launch, root):
    def losses(ranks):
        printed = output_of(launch(ranks, root / "examples/data_parallel.py", "--steps", 200))
        return [float(loss) for loss in re.findall(r"loss (\S+)", printed)]

    alone = losses(None)
    assert alone[-1] < alone[0] / 4
    assert losses(3) == pytest.approx(alone, rel=1e-5)


def test_the_solver_example_finds_an_ellipses_capacity(launch, root):
    printed = output_of(launch(3, root / "examples/capacity.py", 500))
    assert printed == "capacity 0.400000, gradient 0.500000 0.500000\n"


def test_a_program_for_several_devices_is_refused(launch):
    program = """
halves = jax.sharding.NamedSharding(jax.sharding.Mesh(jax.devices(), "x"), jax.sharding.PartitionSpec("x"))
jax.jit(lambda x: mpi.allreduce(x, MPI.SUM))(jax.device_put(jnp.ones(4), halves))
"""
    assert "more than 1 device" in failure_of(launch(None, "-c", PRELUDE + program, JAX_NUM_CPU_DEVICES="2"))


def test_too_low_a_thread_level_is_warned_of(launch):
    program = "import mpi4py; mpi4py.rc.thread_level = 'funneled'; import tilework.mpi"
    assert "THREAD_MULTIPLE" in failure_of(launch(None, "-W", "error::UserWarning", "-c", program))


def test_calls_that_are_queued_at_exit_finish(launch):
    program = """
@jax.jit
def slow(x):
    x = jax.lax.fori_loop(0, 2000, lambda i, x: jnp.sin(x), x)
    mpi.send(x, 1)
slow(jnp.zeros(10000)) if rank == 0 else print(mpi.recv(jnp.ones(10000), 0).sum())
"""
    assert output_of(launch(2, "-c", PRELUDE + program)) == "0.0\n"


def test_checking_lets_valid_programs_pass(launch):
    program = """
for rows in (4, 4 + rank):
    mpi.halo_exchange(jnp.ones(rows))
if rank:
    mpi.recv(0, 0)
request = mpi.iallreduce(1, MPI.SUM)
if not rank:
    mpi.send(0, 1)
assert mpi.wait(request) == 2
"""
    output_of(launch(2, "-c", PRELUDE + program, TILEWORK_MPI_CHECK="1", TILEWORK_MPI_CHECK_SECONDS="30"))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("mpi.barrier(); 1 / rank; mpi.barrier()", "rank 0: ZeroDivisionError"),
        (
            "mpi.recv(jnp.ones(1), 0) if rank else mpi.send(jnp.ones(2), 1); mpi.barrier()",
            "rank 1: recv got a message that is longer",
        ),
        ("jax.jit(lambda to: mpi.send(1, to))(5) if rank else mpi.recv(1)", "rank 1: send: the destination is 5"),
        ("request = mpi.iallreduce(1, MPI.SUM); mpi.wait(request); jax.jit(mpi.wait)(request)", "waited for already"),
    ],
    ids=["exception", "truncation", "traced rank", "second wait"],
)
def test_a_fault_on_one_rank_ends_the_job_with_its_message(launch, program, words):
    assert words in failure_of(launch(2, "-c", PRELUDE + program))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (
            "mpi.allreduce(jnp.ones(2, [int, float][rank]), MPI.SUM)",
            "2 i32 by sum, but rank 1 calls all_reduce of 2 f32",
        ),
        ("mpi.allgather(jnp.ones([(2, 3), (3, 2)][rank]))", "(2×3), but rank 1 calls all_gather of 6 f32 (3×2)"),
        ("mpi.alltoallv(jnp.ones(2), [1, 1], [1 + rank, 1])", "rank 0 sends 4 bytes to rank 1, which expects 8"),
    ],
    ids=["type", "shape", "counts"],
)
def test_checking_names_the_ranks_that_disagree(launch, program, words):
    assert words in failure_of(launch(2, "-c", PRELUDE + program, TILEWORK_MPI_CHECK="1"))


def test_the_shim_runs_an_mpi4jax_program_and_logs_it(launch, root, build):
    program = "import mpi4jax; from mpi4py import MPI; assert mpi4jax.allreduce(2, MPI.SUM) == 4"
    path = f"{build / 'python'}:{root / 'python/shim'}"
    result = launch(2, "-c", program, PYTHONPATH=path, MPI4JAX_DEBUG="on")
    output_of(result)
    assert "rank 1: all_reduce of 1 i32 by sum" in result.stderr


def test_a_build_without_mpi_says_so_at_import(launch, build, tmp_path):
    shutil.copytree(build / "python", tmp_path / "python", symlinks=True, ignore=shutil.ignore_patterns("_native*"))
    message = failure_of(launch(None, "-c", "import tilework.mpi", PYTHONPATH=str(tmp_path / "python")))
    assert "built without MPI" in message
    assert "TILEWORK_MPI=ON" in message


def test_another_mpi_library_is_named_at_import(launch, tmp_path):
    built_for = output_of(launch(None, "-c", "from tilework._mpi import _native; print(_native.built_for)")).strip()
    other = next(Path("/usr/lib").glob("*/libmpich.so.12" if "Open" in built_for else "*/libmpi.so.40"), None)
    if other is None:
        pytest.skip("only one MPI is installed")
    (tmp_path / "libmpi.so.12").symlink_to(other)  # The name by which mpi4py's wheel knows MPICH.
    message = failure_of(
        launch(None, "-c", "import tilework.mpi", MPI4PY_LIBMPI=str(other), LD_LIBRARY_PATH=str(tmp_path))
    )
    assert f"built for {built_for}, but mpi4py has loaded another library" in message
