"""The suites for the GEMM family beyond plain GEMM."""

from collections.abc import Mapping
from pathlib import Path

from cases import Case, Contender, Suite

RESNET_LAYERS = [(56, 64, 1), (56, 128, 2), (28, 128, 1), (28, 256, 2), (14, 256, 1), (14, 512, 2), (7, 512, 1)]
"""The side of the input, the channels and the stride of each of ResNet-50's 3×3 convolutions."""
BATCH = 1000


def blas_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    programs = {
        who: path
        for who, name in (("Tilework", "network"), ("oneDNN", "onednn"))
        if (path := build / f"bin/bench_{name}").exists()
    }

    def network(who: str, job: str, *numbers: int, name: str = "") -> Contender:
        return Contender(name or who, [programs[who], job, *numbers, *[0] * (4 - len(numbers))])

    def routine(library: str, symbol: str, *shape: int) -> Contender:
        return Contender(library, [build / "bin/bench_fortran", *libraries[library], symbol, *shape])

    if "Tilework" not in programs or "OpenBLAS" not in libraries:
        return []

    def narrow(job: str, rivals: list[str]) -> Suite:
        contenders = [network(who, job, 2048) for who in ("Tilework", *rivals)]
        case = Case(job, [*contenders, network("Tilework", "f32", 2048, name="our f32")])
        return Suite(job, f"{job} at 2048³", "GFLOP/s", [case], against=[*rivals, "our f32"])

    rivals = list(programs)[1:]
    has_bf16 = "bf16" in Path("/proc/cpuinfo").read_text()  # Without it oneDNN refuses the type.
    fused = Case(
        "f32", [network("Tilework", "gelu", 1024, name="Fused"), network("Tilework", "f32", 1024, name="Plain")]
    )
    layers = [
        Case(
            f"{images}×{side}²×{channels}, stride {stride}",
            [network(who, "convolve", images, side, channels, stride) for who in programs],
        )
        for images in (1, 16)
        for side, channels, stride in RESNET_LAYERS
    ]
    names = [
        f"{letter}{name}" for name in ("symm", "syrk", "syr2k", "trmm", "trsm", "gemv", "gemv-t") for letter in "ds"
    ]
    names += [f"z{name}" for name in ("hemm", "herk", "her2k", "trmm", "trsm", "gemv")]
    level_3 = [Case(name, [routine(who, name, 2048, 2048, 2048) for who in ("Tilework", "OpenBLAS")]) for name in names]
    batches = [
        Case(
            f"f64 {n}³",
            [
                Contender("Tilework", [build / "bin/bench_batch", n, BATCH]),
                routine("OpenBLAS", "dgemm-loop", n, BATCH, n),
            ],
        )
        for n in (8, 16)
    ]
    return [
        narrow("bf16", rivals if has_bf16 else []),
        narrow("i8", rivals),
        Suite("fused", "Bias and GELU at 1024³", "GFLOP/s", [fused]),
        Suite("convolve", "ResNet-50's 3×3 layers in f32", "GFLOP/s", layers),
        Suite("level3", "Other BLAS routines at 2048", "GFLOP/s", level_3),
        Suite("batch", "Batches of 1,000 products", "GFLOP/s", batches),
    ]
