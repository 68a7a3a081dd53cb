"""The suites for the GEMM family beyond plain GEMM."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from cases import Case, Contender, Suite

RESNET_LAYERS = [(56, 64, 1), (56, 128, 2), (28, 128, 1), (28, 256, 2), (14, 256, 1), (14, 512, 2), (7, 512, 1)]
"""The side of the input, the channels and the stride of each of ResNet-50's 3×3 convolutions."""
OTHER_RESNET_LAYERS = [
    (224, 3, 64, 7, 2),
    (56, 64, 256, 1, 1),
    (28, 512, 128, 1, 1),
    (14, 1024, 2048, 1, 2),
    (7, 2048, 512, 1, 1),
]
"""The side, channels, filters, taps and stride of its first layer, and of a 1×1 layer of each stage."""
DEPTHWISE_LAYERS = [(112, 32, 1), (112, 96, 2), (56, 144, 1), (28, 192, 1), (14, 576, 2), (7, 960, 1)]
"""As for ResNet, from MobileNetV2."""
ATTENTION = [
    (8, 12, 12, 128, 128, 64, 0),
    (1, 12, 12, 1024, 1024, 64, 0),
    (1, 12, 12, 1024, 1024, 64, 1),
    (1, 16, 4, 2048, 2048, 128, 1),
    (1, 32, 32, 1, 4096, 128, 0),
    (1, 32, 8, 1, 4096, 128, 0),
]
"""Batch, heads, heads of keys, queries, keys, features, and whether it is causal."""
BATCH = 1000


def blas_suites(build: Path, libraries: Mapping[str, tuple[Path, str]]) -> list[Suite]:
    programs = {
        who: path
        for who, name in (("Tilework", "network"), ("oneDNN", "onednn"))
        if (path := build / f"bin/bench_{name}").exists()
    }

    def network(who: str, job: str, *numbers: int, name: str = "") -> Contender:
        return Contender(name or who, [programs[who], job, *numbers, *[0] * (7 - len(numbers))])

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

    def layers(direction: str, shapes: Sequence[Sequence[int]], is_depthwise: bool = False) -> list[Case]:
        return [
            Case(
                f"{f'{direction} ' * is_depthwise}{images}×{side}²×{channels}→{filters}, {taps}×{taps}/{stride}",
                [
                    network(
                        who, direction, images, side, channels, filters, taps, stride, channels if is_depthwise else 1
                    )
                    for who in programs
                ],
            )
            for images in ((1, 16) if direction == "forward" else (16,))
            for side, channels, filters, taps, stride in shapes
        ]

    resnet = [*((side, c, c, 3, stride) for side, c, stride in RESNET_LAYERS), *OTHER_RESNET_LAYERS]
    mobilenet = [(side, c, c, 3, stride) for side, c, stride in DEPTHWISE_LAYERS]
    depthwise = [case for direction in ("forward", "input", "filter") for case in layers(direction, mobilenet, True)]
    weights = [
        Case(
            f"{kind}, m = {m}",
            [Contender(name, [build / "bin/bench_weights", name, m, 4096]) for name in (kind, "f32")],
        )
        for kind in ("i8", "i4", "u4", "mxfp4", "mxfp8", "2:4")
        for m in ((1, 2, 4, 5, 8, 16, 32, 64) if kind in ("i8", "i4") else (1, 64))
    ]
    script, pytorch = Path(__file__).with_name("blas") / "attention.py", build.parent / "pytorch/bin/python"
    attention = [
        Case(
            "{}×{}/{} heads, {}×{}×{}".format(*shape) + ", causal" * shape[-1],
            [
                Contender(
                    "Tilework", [sys.executable, script, "tilework", *shape], {"PYTHONPATH": str(build / "python")}
                ),
                Contender("PyTorch", [pytorch, script, "torch", *shape]),
            ][: 1 + pytorch.exists()],
        )
        for shape in ATTENTION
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
        Suite("weights", "m×4096 by 4096² weights", "GFLOP/s", weights),
        Suite("convolve", "ResNet-50's layers in f32", "GFLOP/s", layers("forward", resnet)),
        Suite("input-gradient", "Their inputs' gradients", "GFLOP/s", layers("input", resnet[:7] + resnet[8:])),
        Suite("filter-gradient", "Their filters' gradients", "GFLOP/s", layers("filter", resnet)),
        Suite("depthwise", "MobileNetV2's depthwise layers", "GFLOP/s", depthwise),
        Suite("attention", "Attention in f32", "GFLOP/s", attention),
        Suite("level3", "Other BLAS routines at 2048", "GFLOP/s", level_3),
        Suite("batch", "Batches of 1,000 products", "GFLOP/s", batches),
    ]
