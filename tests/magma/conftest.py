"""The library through ctypes, with arrays that lie on its device."""

import ctypes
import re
import subprocess

import numpy as np
import pytest

SCALARS = {"float": ctypes.c_float, "double": ctypes.c_double, "magma_int_t": ctypes.c_int, "size_t": ctypes.c_size_t}


def pair_of(part):
    return type("Pair", (ctypes.Structure,), {"_fields_": [("x", part), ("y", part)]})


PAIRS = {"magmaFloatComplex": pair_of(ctypes.c_float), "magmaDoubleComplex": pair_of(ctypes.c_double)}


def converted(declaration, value):
    kind = declaration.split()[0]
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    if "*" in declaration or kind in ("magma_queue_t", "magma_event_t"):
        return ctypes.c_void_p(value)
    return PAIRS[kind](value.real, value.imag) if kind in PAIRS else SCALARS.get(kind, ctypes.c_int)(value)


class Magma:
    """Each attribute is a routine, whose arguments are converted as the header declares."""

    def __init__(self, library, header):
        self.library = ctypes.CDLL(library)
        self.declared = dict(re.findall(r"\bmagma(?:blas)?_(\w+)\(([^()]*)\);", header))
        self.owned = []
        self.init()
        self.queue = self.made(self.queue_create, 0)

    def __getattr__(self, name):
        routine = getattr(self.library, f"magma_{name}", None) or getattr(self.library, f"magmablas_{name}")
        parameters = [each for each in self.declared[name].split(",") if each != "void"]
        return lambda *values: routine(*(converted(*each) for each in zip(parameters, values, strict=True)))

    def made(self, create, *arguments):
        handle = np.zeros(1, np.uintp)
        create(*arguments, handle)
        return int(handle[0])

    def put(self, array):
        """The address of a copy on the device, in Fortran's order."""
        array = np.asfortranarray(array)
        self.owned.append(self.made(lambda memory: self.malloc(memory, array.nbytes)))
        self.setvector(array.size, array.itemsize, array, 1, self.owned[-1], 1, self.queue)
        return self.owned[-1]

    def get(self, address, like):
        array = np.empty_like(like, order="F")
        self.getvector(array.size, array.itemsize, address, 1, array, 1, self.queue)
        return array

    def put_each(self, arrays):
        """The address of a list of addresses, and a function that fetches the arrays."""
        addresses = [self.put(array) for array in arrays]
        return self.put(np.array(addresses, np.uintp)), lambda: list(map(self.get, addresses, arrays))

    def integers(self, values):
        return self.put(np.array(values, np.int32))


@pytest.fixture
def magma(root, build):
    header = subprocess.check_output(["cc", "-E", "-P", root / "include/tilework/compat/magma_v2.h"], text=True)
    library = Magma(build / "lib/libtilework_magma.so", header)
    yield library
    for address in library.owned:
        library.free(address)
    library.queue_destroy(library.queue)
    library.finalize()
