import ctypes

import pytest


@pytest.fixture(scope="session")
def ours(build):
    return ctypes.CDLL(build / "lib/libtilework_lapack.so")


@pytest.fixture(scope="session")
def under_tilework(build):
    """The start of a command."""
    return [build / "bin/tilework", "run", "--report", "--"]
