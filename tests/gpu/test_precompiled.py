"""A compiler that makes no kernels asks the library for each GPU algorithm, by the name of its signature's type."""

import re
import subprocess

import pytest


def signatures_in(path):
    names = set(re.findall(rb"N8tilework6detail3gpu9SignatureI\w+(?=\0)", path.read_bytes()))
    return set(subprocess.check_output(["c++filt", "-t"], input=b"\n".join(names)).decode().splitlines())


def is_private(signature):
    """Whether it names a type that only a test or one source file can see."""
    return "tilework::test::" in signature or "(anonymous namespace)" in signature


@pytest.fixture
def offered(build):
    if not (build / "bin/test_gpu").exists():
        pytest.skip("this build has no GPU suite")
    signatures = signatures_in(build / "lib/libtilework.so")
    assert len(signatures) > 100
    return signatures


def test_the_library_has_every_instance_that_numbers_can_ask_for(build, offered):
    """numbers_test.cpp and the Python module compile each primitive for each number type and operator."""
    callers = [*build.glob("tests/**/numbers_test.cpp.o"), *build.glob("python/tilework/_core*.so")]
    called = set().union(*map(signatures_in, callers))
    wanted = {name for name in called if not is_private(name)}
    offered = {name for name in offered if not is_private(name)}
    assert sorted(wanted - offered) == []
    assert sorted(offered - wanted) == [], "nothing compiles a call of these, so the line above may miss their kin"
