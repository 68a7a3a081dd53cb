"""Prints what the machine code of the hot GPU kernels shows, and fails if one has got worse.

gpu_audit.py LIBRARY [CUBIN OF CUTLASS'S KERNELS]
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from machine_code import Kernel, count_matrix_instructions, cuobjdump, disassemble, list_kernels

MOST_OF_CUTLASS = 1.15
# Of one of Hopper's multiprocessors. Each block also takes a KiB of shared memory for the driver.
REGISTERS = 65536
SHARED_BYTES = 228 * 1024


@dataclass(frozen=True)
class Hot:
    title: str
    pattern: str
    longest_loop: float = 0  # In instructions for each matrix instruction. Without it, the kernel is no product.
    rival: str = ""
    has_wide_accesses: bool = False
    runs_beside_update: bool = False


def product(title: str, pattern: str, longest_loop: float, rival: str = "") -> Hot:
    return Hot(title, pattern, longest_loop, rival, has_wide_accesses=True)


UPDATE = "f64 dmma-128x64"
BF16 = r"SmallFloat<unsigned short, 8>"
HOT = [
    product(UPDATE, r"Doubles<\S*Tiling\{128, 64,", 3.2, r"GemmShape<128, 64, 16>"),
    product("f64 mma-128x128", r"Staged<\S*Mma<double>, \S*Tiling\{128", 3.6, r"GemmShape<128, 128, 16>"),
    product("bf16 mma-128x128", rf"Staged<\S*{BF16} >, \S*Tiling\{{128", 2.6, r"GemmShape<128, 128, 64>"),
    product("bf16 wgmma-256x256", rf"Pipelined<\S*{BF16}, 256, 2", 13.8, "MainloopSm90TmaGmma"),
    product("e4m3 wgmma-256x256", r"Pipelined<\S*SmallFloat<unsigned char, 4>, 256, 2", 25),
    Hot("int8 wgmma-256x256", r"Pipelined<signed char, 256, 2", 13.8),  # It reads C only in bulk.
    product("tf32 wgmma-256x256", r"Pipelined<float, 256, 2", 13.8),
    Hot("LU leaf", r"FactorLuLeaf<double>", runs_beside_update=True),
    Hot("QR leaf", r"FactorQrLeaf<double>", runs_beside_update=True),
    Hot("Cholesky leaf", r"FactorCholeskyDoubles", runs_beside_update=True),
    Hot("Triangular solve", r"SubstituteDoubles", runs_beside_update=True),
    Hot("Symmetric product", r"::Multiply<double>"),
    Hot("Batched LU", r"FactorByLeaves<double, 128>"),
    Hot("bf16 attention", rf"Attend<\S*{BF16}"),
    Hot("bf16 2:4", rf"TwoOfFour<\S*{BF16}"),
    Hot("3×TF32", r"Staged<\S*SplitMma"),
    Hot("LDL panel", r"FactorPanel<double>"),
    Hot("Batched SVD", r"Orthogonalize<double>"),
]


def find(binary: Path, patterns: dict[str, str]) -> dict[str, Kernel]:
    kernels = list_kernels(binary)
    found = {}
    for title, pattern in patterns.items():
        matches = [kernel for kernel in kernels if re.search(pattern, kernel.name)]
        if len(matches) != 1:
            sys.exit(f"{binary} has {len(matches)} kernels for sm_90a that match {title}'s pattern, {pattern}")
        found[title] = matches[0]
    disassemble(binary, list(found.values()))
    return found


def read_ours(library: Path) -> dict[str, Kernel]:
    return find(library, {hot.title: hot.pattern for hot in HOT})


def loop_length(kernel: Kernel) -> float:
    """Of the longest main loop, for each matrix instruction."""
    return max((len(loop) / count_matrix_instructions(loop) for loop in kernel.main_loops()), default=0)


def is_serialised(kernel: Kernel) -> bool:
    """Whether it waits for each wgmma, and not only for each batch of four."""
    return any(
        4 * sum(text.startswith("WARPGROUP.DEPBAR") for text in loop) > count_matrix_instructions(loop)
        for loop in kernel.main_loops()
    )


def shared_bytes(kernel: Kernel) -> int:
    return int(re.findall(r", (\d+)>\(", kernel.name)[0])


def block_registers(kernel: Kernel) -> int:
    """They are given out in eights."""
    return int(re.findall(r"Block<(\d+)>", kernel.name)[0]) * -(-kernel.registers // 8) * 8


def faults(hot: Hot, kernel: Kernel, update: Kernel, rival: Kernel | None = None) -> Iterator[str]:
    if kernel.stack_bytes > 0 or kernel.count("STL") > 0:
        yield "it spills registers"
    if is_serialised(kernel):
        yield "its wgmma is serialised"
    for operation, accesses in ("LD", "loads"), ("ST", "stores"):
        if hot.has_wide_accesses and kernel.widths(operation)[128] == 0:
            yield f"it has no 128-bit {accesses}"
    if "wgmma" in hot.title and (kernel.count("UTMASTG") == 0 or kernel.count("UTMALDG.3D.MULTICAST") == 0):
        yield "it lacks bulk stores or multicast"
    length = loop_length(kernel)
    if hot.longest_loop > 0 and not 0 < length <= hot.longest_loop:
        yield f"its main loop has {length:.2f} instructions for each matrix one, and may have {hot.longest_loop}"
    if rival is not None and length > MOST_OF_CUTLASS * loop_length(rival):
        yield f"its main loop is {length / loop_length(rival):.2f} times as long as CUTLASS's"
    if hot.runs_beside_update and (
        block_registers(kernel) + block_registers(update) > REGISTERS
        or shared_bytes(kernel) + shared_bytes(update) + 2048 > SHARED_BYTES
    ):
        yield "it does not fit on a multiprocessor beside a block of the update"


def trapping(listing: str) -> list[str]:
    """The kernels that can stop the GPU. nvcc compiles a use of the host's memory to a trap, and says nothing."""
    return [part.split("\n", 1)[0] for part in listing.split("Function : ")[1:] if "BPT.TRAP" in part]


def row(title: str, kernel: Kernel, rival: Kernel | None) -> str:
    def widths(operation: str, bulk: str) -> str:
        bits = [str(bits) for bits in sorted(kernel.widths(operation), reverse=True)]
        return ", ".join(["bulk"] * (kernel.count(bulk) > 0) + bits)

    length = loop_length(kernel)
    cells = [
        title,
        kernel.registers,
        f"{shared_bytes(kernel) / 1024:.0f}",
        kernel.stack_bytes,
        widths("LD", "UTMALDG"),
        widths("ST", "UTMASTG"),
        f"{length:.2f}" if length else "",
        f"{loop_length(rival):.2f}" if rival else "",
        f"{length / loop_length(rival):.2f}" if rival else "",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("cutlass", type=Path, nargs="?")
    arguments = parser.parse_args()
    ours = read_ours(arguments.library)
    theirs = find(arguments.cutlass, {hot.title: hot.rival for hot in HOT if hot.rival}) if arguments.cutlass else {}

    print("| Kernel | Registers | Shared KiB | Spilled bytes | Loads | Stores | Main loop | CUTLASS's | Ratio |")
    print("|---" * 9 + "|")
    for hot in HOT:
        print(row(hot.title, ours[hot.title], theirs.get(hot.title)))
    found = [
        f"{hot.title}: {fault}"
        for hot in HOT
        for fault in faults(hot, ours[hot.title], ours[UPDATE], theirs.get(hot.title))
    ]
    found += [f"{name}: it has a trap" for name in trapping(cuobjdump("-sass", arguments.library))]
    print("\n" + "\n".join(found or ["No kernel has a fault."]))
    return len(found) > 0


if __name__ == "__main__":
    sys.exit(main())
