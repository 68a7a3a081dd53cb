import importlib
import json
import os
import subprocess
from pathlib import Path

import pytest


def pytest_configure(config):
    """OpenBLAS's threads spin while they wait, so workers that share the cores would slow each other a hundredfold."""
    if hasattr(config, "workerinput"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("OPENBLAS_NUM_THREADS", "1")
            importlib.import_module("scipy.linalg")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build(root):
    return root / os.environ.get("TILEWORK_BUILD", "build/release")


@pytest.fixture(scope="session")
def data():
    """A folder of public matrices, with the subfolders that CONTRIBUTING.md names."""
    if "TILEWORK_TEST_DATA" not in os.environ:
        pytest.skip("TILEWORK_TEST_DATA is not set")
    return Path(os.environ["TILEWORK_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def launcher_settings(root):
    lines = (root / "tests/mpi/launch.env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if not line.startswith("#"))


class Command:
    def __init__(self, program):
        self.program = program

    def run(self, *arguments, **options):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600, **options)

    def solve(self, *arguments, **options):
        """The report of a run that must succeed."""
        result = self.run("solve", "--json", *arguments, **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, status, *arguments, **options):
        """The one line that a run prints, which must fail with this status."""
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1), result.stderr
        return result.stderr


@pytest.fixture
def tilework(build, tmp_path, monkeypatch):
    """The command, in an empty working directory."""
    monkeypatch.chdir(tmp_path)
    return Command(build / "bin/tilework")
