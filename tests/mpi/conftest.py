import os
import subprocess
import sys

import pytest

collect_ignore = ["ranks"]  # test_jax.py runs those on each rank of a job.


class Launcher:
    def __init__(self, build, settings, folder):
        cache = (build / "CMakeCache.txt").read_text().splitlines()
        self.mpiexec = next(line.split("=", 1)[1] for line in cache if line.startswith("MPIEXEC_EXECUTABLE:"))
        self.environment, self.folder = {**os.environ, **settings, "PYTHONPATH": str(build / "python")}, folder

    def run(self, ranks, *command, seconds=120, text="", prefix=(), **variables):
        """Runs a command on some ranks, or for None without a launcher, within a time limit."""
        launcher = [] if ranks is None else [self.mpiexec, "-n", ranks]
        words = list(map(str, ["timeout", "--kill-after=5", seconds, *prefix, *launcher, *command]))
        environment = self.environment | variables
        result = subprocess.run(words, cwd=self.folder, env=environment, input=text, capture_output=True, text=True)
        assert result.returncode != 124, f"the job hung:\n{result.stdout}{result.stderr}"
        return result

    def require_open_mpi(self):
        if "open-mpi" not in self.run(None, self.mpiexec, "--version").stdout:
            pytest.skip("this takes Open MPI's options")


@pytest.fixture
def launcher(build, launcher_settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Launcher(build, launcher_settings, tmp_path)


@pytest.fixture
def launch(launcher):
    """Runs Python with these arguments."""
    return lambda ranks, *arguments, **options: launcher.run(ranks, sys.executable, *arguments, **options)
