"""Reads the sm_90a machine code of CUDA kernels, through NVIDIA's cuobjdump and nvdisasm."""

import os
import re
import subprocess
import sysconfig
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

MATRIX_INSTRUCTION = re.compile(r"[HDIQ]G?MMA\.")
INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+\s+)?(.*?)\s*;")
USAGE = re.compile(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)")


@dataclass
class Kernel:
    symbol: str
    name: str
    registers: int
    stack_bytes: int
    instructions: list[tuple[int, str]] = field(default_factory=list)  # Each with its address.

    def widths(self, operation: str) -> Counter[int]:
        """How many global loads ("LD") or stores ("ST") there are of each number of bits."""
        opcodes = (text.split()[0] for _, text in self.instructions if re.match(operation + r"(G|GSTS)?\.E", text))
        sizes = (re.search(r"\.[US]?(8|16|64|128)\b", opcode) for opcode in opcodes)
        return Counter(int(size[1]) if size else 32 for size in sizes)

    def count(self, start: str) -> int:
        return sum(text.startswith(start) for _, text in self.instructions)

    def main_loops(self) -> list[list[str]]:
        """The innermost loops with matrix instructions. There is one for each way round that the factors may lie."""
        matrix = [address for address, text in self.instructions if MATRIX_INSTRUCTION.match(text)]
        branches = ((address, re.match(r"BRA.*0x([0-9a-f]+)", text)) for address, text in self.instructions)
        spans = [(int(target[1], 16), address) for address, target in branches if target]
        spans = [(first, last) for first, last in spans if any(first <= address <= last for address in matrix)]
        loops: list[tuple[int, int]] = []
        for first, last in sorted(spans, key=lambda span: span[1] - span[0]):
            if not any(first <= end and start <= last for start, end in loops):
                loops.append((first, last))
        return [[text for address, text in self.instructions if first <= address <= last] for first, last in loops]


def count_matrix_instructions(loop: list[str]) -> int:
    return sum(MATRIX_INSTRUCTION.match(text) is not None for text in loop)


def cuobjdump(*arguments: str | Path) -> str:
    packaged = [str(folder) for folder in Path(sysconfig.get_path("purelib")).glob("nvidia/cu*/bin")]
    environment = os.environ | {"PATH": os.pathsep.join([*packaged, os.environ["PATH"]])}
    command = ["cuobjdump", "-arch", "sm_90a", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def list_kernels(binary: Path) -> list[Kernel]:
    """Without their instructions, which take long to read."""
    usages = {
        symbol: (int(registers), int(stack))
        for symbol, registers, stack in USAGE.findall(cuobjdump("-res-usage", binary))
    }
    names = subprocess.run(
        ["c++filt", "--no-recurse-limit"], input="\n".join(usages), capture_output=True, text=True, check=True
    ).stdout
    return [Kernel(symbol, name, *usages[symbol]) for symbol, name in zip(usages, names.splitlines(), strict=True)]


def disassemble(binary: Path, kernels: list[Kernel]) -> None:
    listing = cuobjdump("-sass", "-fun", ",".join(kernel.symbol for kernel in kernels), binary)
    bodies = dict(part.split("\n", 1) for part in listing.split("Function : ")[1:])
    for kernel in kernels:
        kernel.instructions = [(int(address, 16), text) for address, text in INSTRUCTION.findall(bodies[kernel.symbol])]
