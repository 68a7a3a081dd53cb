import os
import platform
import re
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def run():
    """The output of a command that must succeed, outside any path of the tests' own."""

    def run(*command, env=None, **options):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | (env or {})
        result = subprocess.run(
            list(map(str, command)),
            env={name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            **options,
        )
        assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
        return result.stdout

    return run


@pytest.fixture(scope="session")
def version(root):
    return re.search(r'version = "(.+)"', (root / "include/tilework/base/version.hpp").read_text())[1]


@pytest.fixture(scope="session")
def archive(run, root, version, tmp_path_factory):
    """What `make dist` makes."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, root)
    return folder / f"tilework-{version}.tar.gz"


@pytest.fixture
def quickly(tmp_path):
    """An environment in which any recipe builds one instruction set, unoptimised."""
    isa = "baseline" if platform.machine() == "x86_64" else "neon"
    settings = tmp_path / "quickly.cmake"
    settings.write_text(
        f'set(TILEWORK_ISAS {isa} CACHE STRING "")\nset(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG" CACHE STRING "")\n'
    )
    return {"CMAKE_TOOLCHAIN_FILE": settings}


@pytest.fixture
def configure(root, tmp_path):
    """Configures a new build, and gives what CMake printed as errors and warnings, on one line, and its cache."""

    def configure(*options, **variables):
        folder = tmp_path / f"build-{len(list(tmp_path.iterdir()))}"
        command = "cmake", "-G", "Ninja", "-S", root, "-B", folder, "-DBUILD_TESTING=OFF", *options
        result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (folder / "CMakeCache.txt").read_text(), re.MULTILINE))
        assert (result.returncode != 0) == ("CMake Error" in result.stderr), result.stderr
        return " ".join(result.stderr.split()), cache

    return configure
