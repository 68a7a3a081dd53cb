"""Prints include/tilework/compat/magma.f90, from the C declarations of the routines that have a Fortran entry."""

import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ADDRESS = "integer(c_intptr_t)"
TYPES = {
    "magma_int_t": "integer",
    "magma_device_t": "integer",
    "magma_queue_t": ADDRESS,
    "float": "real(c_float)",
    "double": "real(c_double)",
    "magmaFloatComplex": "complex(c_float)",
    "magmaDoubleComplex": "complex(c_double)",
}
LETTERS = (
    "NoTrans N, Trans T, ConjTrans C, Upper U, Lower L, Full F, NonUnit N, Unit U, Left L, Right R, NoVec N, Vec V, "
    "IVec I, AllVec A, SomeVec S, OverwriteVec O, RangeAll A, RangeV V, RangeI I"
)
# A name, the type of the result if it is a function, and each argument with its type.
Procedure = tuple[str, str, list[tuple[str, str]]]
HANDWRITTEN: list[Procedure] = [
    ("init", "", []),
    ("finalize", "", []),
    ("print_environment", "", []),
    ("num_gpus", "integer", []),
    ("getdevice", "", [("device", "integer")]),
    ("setdevice", "", [("device", "integer")]),
    ("wtime", "", [("seconds", "real(c_double)")]),
    ("free", "integer", [("memory", ADDRESS)]),
    *((f"{kind}malloc", "integer", [("memory", ADDRESS), ("count", "integer")]) for kind in ("", *"isdcz")),
]


def argument(declaration: str, is_on_device: bool) -> tuple[str, str]:
    kind, name = declaration.removeprefix("const ").split()
    if is_on_device:
        return name, ADDRESS
    is_array = kind.endswith("*") and name not in ("info", "mout", "queue")
    return name + "(*)" * is_array, TYPES.get(kind.rstrip("*"), "character")


def wrapped() -> Iterator[Procedure]:
    header = subprocess.check_output(["cc", "-E", "-P", ROOT / "include/tilework/compat/magma_v2.h"], text=True)
    declarations = dict(re.findall(r"\b(magma_\w+)\(([^()]*)\);", header))
    entries = (ROOT / "compat/magma/fortran.cpp").read_text()
    for name, namesake, places in re.findall(r"^TILEWORK_MAGMAF\(magmaf_(\w+)_, (\w+)(.*)\)", entries, re.MULTILINE):
        on_device = [int(place) for place in re.findall(r"\d+", places)]
        parameters = enumerate(declarations[namesake].split(","), 1)
        arguments = [argument(parameter.strip(), place in on_device) for place, parameter in parameters]
        yield name, "integer" if name.endswith("_nb") else "", arguments


def interface(name: str, result: str, arguments: list[tuple[str, str]]) -> Iterator[str]:
    keyword = "function" if result else "subroutine"
    heading = f"{result} {keyword} magmaf_{name}({', '.join(each.removesuffix('(*)') for each, _ in arguments)})"
    yield "    " + " &\n        ".join(textwrap.wrap(heading.strip(), 110))
    kinds = dict.fromkeys(kind for _, kind in arguments)
    if any("c_" in kind for kind in kinds):
        yield "      import"
    for kind in kinds:
        yield f"      {kind} :: {', '.join(each for each, its_kind in arguments if its_kind == kind)}"
    yield f"    end {keyword}"


def lines() -> Iterator[str]:
    yield "! MAGMA's Fortran module. Compile this file with your program, and link libtilework_magma."
    yield "! Each routine has the arguments of its namesake in magma_v2.h, with LAPACK's letters for the options."
    yield "! A queue, or an array on the device, is an integer(c_intptr_t). Written by tools/fortran_module.py."
    yield "module magma"
    yield "  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_intptr_t"
    yield "  implicit none"
    yield "  private :: c_double, c_float, c_intptr_t\n"
    for name, letter in map(str.split, LETTERS.split(",")):
        yield f"  character, parameter :: Magma{name} = '{letter}'"
    yield "\n  interface"
    for procedure in (*HANDWRITTEN, *wrapped()):
        yield from interface(*procedure)
    yield "  end interface"
    yield "end module magma"


if __name__ == "__main__":
    print(*lines(), sep="\n")
