import shutil
import subprocess

import pytest


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_static_layouts_compile_to_plain_arithmetic_in_a_cuda_kernel(root, tmp_path):
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "-Werror", "all-warnings", "-I", root / "include"]
    command = ["nvcc", *flags, "--ptx", "-o", "/dev/stdout", root / "tests/layout/kernel.cu"]
    subprocess.check_call(["nvcc", *flags, "-c", "-o", tmp_path / "kernel.o", root / "tests/layout/kernel.cu"])
    kernels = subprocess.check_output(command, text=True).split(".entry")[1:]
    (transpose,) = [kernel for kernel in kernels if "transpose" in kernel]
    assert "st.shared" in transpose
    assert [word for word in (".local", "div.", "rem.", "bra", "call", "trap") if word in transpose] == []
