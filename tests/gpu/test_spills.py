import re

import pytest


def test_no_kernel_for_an_amd_gpu_spills_vector_registers(build):
    """hipcc has no warning for it, but each kernel's metadata has the count, as a MessagePack integer."""
    if "TILEWORK_GPU:STRING=hip" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("this is not a HIP build")
    counts = re.findall(rb"\.vgpr_spill_count(.)", (build / "lib/libtilework.so").read_bytes(), re.DOTALL)
    assert set(counts) == {b"\0"}
