"""The machine code of the hot kernels, and faults planted in it for each check of tools/gpu_audit.py."""

import dataclasses
import importlib
import re

import pytest


@pytest.fixture(scope="module")
def audit(root, build):
    if "TILEWORK_GPU:STRING=cuda" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("this is not a CUDA build")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "tools")
        return importlib.import_module("gpu_audit")


@pytest.fixture(scope="module")
def kernels(audit, build):
    return audit.read_ours(build / "lib/libtilework.so")


@pytest.fixture
def faults(audit, kernels):
    def of(title, kernel=None, rival=None):
        hot = next(hot for hot in audit.HOT if hot.title == title)
        return list(audit.faults(hot, kernel or kernels[title], kernels[audit.UPDATE], rival))

    return of


def rewritten(kernel, pattern, *replacements):
    """Each instruction that matches becomes several."""
    instructions = [
        (address, new)
        for address, text in kernel.instructions
        for new in ([re.sub(pattern, one, text) for one in replacements] if re.search(pattern, text) else [text])
    ]
    return dataclasses.replace(kernel, instructions=instructions)


def test_no_hot_kernel_has_a_fault(kernels, faults):
    assert {title: faults(title) for title in kernels} == {title: [] for title in kernels}


@pytest.mark.parametrize(
    ("title", "pattern", "replacements", "complaint"),
    [
        ("f64 dmma-128x64", r"^(STG?\.E)\.128", [r"\1.64"], "no 128-bit stores"),
        ("f64 dmma-128x64", r"^(LDG?\.E)\.128", [r"\1.64"], "no 128-bit loads"),
        ("f64 dmma-128x64", r"^DMMA.*", [r"\g<0>", "MOV R1, R2"], "its main loop has"),
        ("f64 dmma-128x64", r"^DMMA", ["DFMA"], "its main loop has 0.00"),
        ("bf16 wgmma-256x256", r"^HGMMA.*", [r"\g<0>", "WARPGROUP.DEPBAR.LE gsb0, 0x0"], "serialised"),
        ("bf16 wgmma-256x256", r"\.MULTICAST", [""], "multicast"),
        ("LU leaf", r"^STS", ["STL"], "spills"),
    ],
)
def test_a_fault_planted_in_the_instructions_is_found(kernels, faults, title, pattern, replacements, complaint):
    assert complaint in "".join(faults(title, rewritten(kernels[title], pattern, *replacements)))


def test_no_kernel_has_a_trap(audit, build):
    listing = audit.cuobjdump("-sass", build / "lib/libtilework.so")
    assert audit.trapping(listing) == []
    assert len(audit.trapping(listing.replace(" EXIT ", " BPT.TRAP 0x1 ", 1))) == 1


def test_a_leaf_that_cannot_run_beside_an_update_is_found(kernels, faults):
    assert "beside" in "".join(faults("QR leaf", dataclasses.replace(kernels["QR leaf"], registers=168)))


def test_a_loop_much_longer_than_the_rivals_is_found(kernels, faults):
    title = "bf16 mma-128x128"
    assert "CUTLASS" in "".join(faults(title, rival=rewritten(kernels[title], r"^LDSM")))
