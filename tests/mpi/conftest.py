import os
import subprocess
import sys
from pathlib import Path

import pytest

collect_ignore = ["ranks"]  # test_jax.py runs those on each rank of a job.


@pytest.fixture
def launch(build, tmp_path):
    """Runs Python with these arguments on some ranks, or for None without a launcher, within a time limit."""
    lines = Path(__file__).with_name("launch.env").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
    cache = (build / "CMakeCache.txt").read_text().splitlines()
    mpiexec = next(line.split("=", 1)[1] for line in cache if line.startswith("MPIEXEC_EXECUTABLE:"))

    def run(ranks, *arguments, seconds=120, **variables):
        launcher = [] if ranks is None else [mpiexec, "-n", ranks]
        command = ["timeout", "--kill-after=5", seconds, *launcher, sys.executable, *arguments]
        environment = {**os.environ, **settings, "PYTHONPATH": str(build / "python"), **variables}
        result = subprocess.run(list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode != 124, f"the job hung:\n{result.stdout}{result.stderr}"
        return result

    return run
