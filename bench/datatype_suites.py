"""The suites for packing and unpacking."""

import re
from pathlib import Path

from cases import Case, Contender, Suite

BULK_PATTERNS = {
    "x-face": "x face of a 130³ grid",
    "y-face": "y face",
    "z-face": "z face",
    "every-second": "Every second double",
    "three-of-eight": "3 floats of every 8",
    "transpose": "512² transpose",
    "indexed": "Random indexed doubles",
    "struct": "Structs of 29 bytes in 32",
    "subarray": "16⁴ of a 32⁴ array",
    "triangle": "Lower triangle, 512",
    "nested": "Vectors nested five deep",
}
SMALL_PATTERNS = {"small-strided": "Every second of 16 doubles", "small-contiguous": "8 doubles in a row"}
MPIS = {"MPICH": "mpich", "Open MPI": "ompi-c"}


def mpi_versions(build: Path) -> dict[str, str]:
    found = dict(re.findall(r"^(\S+)_VERSION:INTERNAL=(.+)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
    return {name: found[package] for name, package in MPIS.items() if package in found}


def datatype_suites(build: Path) -> list[Suite]:
    programs = {
        name: [build / "bin/bench_pack", mover]
        for name, mover in [
            ("Tilework", "whole"),
            ("In pieces", "pieces"),
            ("yaksa.h", "yaksa"),
            ("Loop", "loop"),
            ("memcpy", "memcpy"),
        ]
    }
    programs |= {name: [path] for name, package in MPIS.items() if (path := build / f"bin/bench_{package}").exists()}

    def suite(
        name: str, title: str, way: str, patterns: dict[str, str], movers: list[str], against: list[str]
    ) -> Suite:
        cases = [
            Case(label, [Contender(mover, [*programs[mover], way, pattern]) for mover in movers if mover in programs])
            for pattern, label in patterns.items()
        ]
        return Suite(
            name, title, "GB/s", cases, threaded=False, against=[rival for rival in against if rival in programs]
        )

    everyone = ["Tilework", "Loop", *MPIS, "memcpy"]
    return [
        suite("pack", "Pack", "pack", BULK_PATTERNS, everyone, ["Loop", "MPICH"]),
        suite("unpack", "Unpack", "unpack", BULK_PATTERNS, everyone, ["Loop", "MPICH"]),
        suite("pieces", "Pack in 8 KiB pieces", "pack", BULK_PATTERNS, ["In pieces", "Tilework"], []),
        suite("small", "Pack 64 bytes", "pack", SMALL_PATTERNS, ["yaksa.h", "Tilework", "Loop", *MPIS], ["MPICH"]),
    ]
