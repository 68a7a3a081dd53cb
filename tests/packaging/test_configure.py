"""What a build takes from its user, and how it stops when it cannot give that."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("TILEWORK_GPU=cuda TILEWORK_NVCC=/none", "install the CUDA toolkit"),
        ("TILEWORK_GPU=hip TILEWORK_HIPCC=/none", "install ROCm"),
        ("TILEWORK_GPU=sycl TILEWORK_ICPX=/none", "install Intel's oneAPI"),
        ("TILEWORK_GPU=opencl", "must be one of auto, none, cuda"),
        ("TILEWORK_ISAS=sse9", "must be some of"),
        ("TILEWORK_MPI=ON CMAKE_DISABLE_FIND_PACKAGE_MPI=ON", "install one with its mpicxx"),
        ("TILEWORK_MPI=auto MPI_CXX_COMPILER=no-such-mpicxx", "install one with its mpicxx"),
        ("TILEWORK_GPU=cuda CMAKE_CUDA_COMPILER=/none", "install the CUDA toolkit"),
        ("TILEWORK_BUILD_PYTHON=ON BUILD_SHARED_LIBS=OFF", "need BUILD_SHARED_LIBS=ON"),
        ("TILEWORK_BUILD_PYTHON=ON Python_EXECUTABLE=/none", "install python3-dev"),
        ("FETCHCONTENT_FULLY_DISCONNECTED=ON CMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON", "install zlib1g-dev"),
    ],
)
def test_an_option_that_cannot_be_met_says_what_to_do(configure, options, words):
    message, _ = configure("-DTILEWORK_MPI=OFF", *(f"-D{option}" for option in options.split()))
    assert (words in message, message.count("CMake Error")) == (True, 1), message


@pytest.mark.parametrize(
    ("gpu", "compiler", "known", "flag"),
    [("cuda", "NVCC", "80-real", "code=sm_80"), ("hip", "HIPCC", "gfx90a", "arch=gfx90a")],
)
def test_architectures_and_flags_reach_the_gpus_compiler(configure, gpu, compiler, known, flag):
    options, variable = ["-DTILEWORK_MPI=OFF", f"-DTILEWORK_GPU={gpu}"], f"CMAKE_{gpu.upper()}_ARCHITECTURES"
    message, cache = configure(
        *options, f"-D{variable}={known}", **{f"{gpu.upper()}FLAGS": "-DOF_GPU", "CXXFLAGS": "-DOF_CPU"}
    )
    if not Path(cache[f"TILEWORK_{compiler}"]).exists():
        pytest.skip(f"{compiler.lower()} is not installed")
    commands = Path(cache["tilework_BINARY_DIR"], "build.ninja").read_text()
    assert (message, flag in commands, "-DOF_GPU" in commands, "-DOF_CPU" in commands) == ("", True, True, True)
    assert f"{variable} has 123, which" in configure(*options, f"-D{variable}={known};123")[0]


def test_an_archive_with_another_hash_is_refused(root, tmp_path):
    (tmp_path / "_deps").mkdir()
    (tmp_path / "_deps/zlib.tar.gz").write_bytes(b"something else")
    command = ["cmake", "-S", root, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "is not the pinned release" in " ".join(result.stderr.split())


def test_the_manual_has_every_option(configure, root):
    options = {name for name in configure("-DTILEWORK_MPI=OFF")[1] if name.startswith("TILEWORK_")}
    assert {name for name in options if f"`{name}`" not in (root / "docs/install.md").read_text()} == set()


def test_setup_lists_what_to_install_where_there_is_no_apt(root, tmp_path):
    for name in "bash", "dirname", "cmake":
        (tmp_path / name).symlink_to(shutil.which(name))
    environment = {**os.environ, "PATH": str(tmp_path)}
    result = subprocess.run([root / "tools/setup"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Ninja" in result.stderr
    assert "CMake" not in result.stderr
