"""The arrays in a pytree, their types, and the reductions that those have."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from mpi4py import MPI

from . import _native

Tree: TypeAlias = Any
"""An array, a Python scalar, an array of PRNG keys, or a pytree of those."""

_ORDERED = jnp.integer, jnp.floating
_OPERATIONS: dict[int, tuple[str, tuple[Any, ...]]] = {
    getattr(MPI, name).handle: (name, types)
    for names, types in [
        ("SUM PROD", (jnp.number,)),
        ("MIN MAX", _ORDERED),
        ("LAND LOR LXOR", (jnp.integer, jnp.bool_)),
        ("BAND BOR BXOR", (jnp.integer,)),
        ("MINLOC MAXLOC REPLACE NO_OP OP_NULL", ()),
    ]
    for name in names.split()
}
_NUMBERS = {"bool": "bool", "bfloat16": "bf16"} | {
    np.dtype(code).name: f"{np.dtype(code).kind}{8 * np.dtype(code).itemsize}" for code in "bhiqBHIQefdFD"
}
"""Our library's names for the types that it can reduce."""


def cells_of(dtype: np.dtype[Any]) -> _native.Cells:
    return _native.Cells(_NUMBERS.get(dtype.name, ""), dtype.itemsize)


@functools.cache
def _can_be_sent(dtype: Any) -> bool:
    """XLA may pack several of the narrowest numbers in a byte."""
    return dtype != jax.dtypes.float0 and not re.match(r"u?int[124]$|float[46]_", dtype.name)


@functools.cache
def _can_be_reduced(dtype: Any, op: int) -> bool:
    types = _OPERATIONS[op][1] if op in _OPERATIONS else (jnp.generic,)
    return dtype.name in _NUMBERS and any(jnp.issubdtype(dtype, kind) for kind in types)


def name_of(op: int) -> str:
    return f"MPI.{_OPERATIONS[op][0]}" if op in _OPERATIONS else "your own operation"


def handle_of(name: str, op: MPI.Op) -> int:
    if not isinstance(op, MPI.Op):
        raise TypeError(f"{name}: op is {op!r}, but must be one of mpi4py's operations, such as MPI.SUM")
    return op.handle


def identity_of(op: int, dtype: np.dtype[Any]) -> Any:
    """The reduction of nothing, if it is known."""
    name = name_of(op).removeprefix("MPI.")
    if name in ("MIN", "MAX"):
        low, high = (
            (-np.inf, np.inf) if jnp.issubdtype(dtype, jnp.floating) else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
        return np.array(high if name == "MIN" else low, dtype)
    return np.array({"PROD": 1, "LAND": 1, "BAND": -1}.get(name, 0)).astype(dtype) if op in _OPERATIONS else None


def unwrap(name: str, leaf: Any, op: int | None = None) -> tuple[Any, Any]:
    """A leaf as an array of numbers, and for PRNG keys the generator that `wrap` needs."""
    dtype = jax.typeof(leaf).dtype
    if op is not None and not _can_be_reduced(dtype, op):
        raise TypeError(f"{name}: {dtype} cannot be reduced by {name_of(op)}")
    if not isinstance(dtype, np.dtype):
        return jax.random.key_data(leaf), jax.random.key_impl(leaf)
    if not _can_be_sent(dtype):
        raise TypeError(f"{name}: {dtype} cannot be sent; convert it to a type of whole bytes")
    return leaf, None


def wrap(numbers: Any, generator: Any) -> Any:
    return numbers if generator is None else jax.random.wrap_key_data(numbers, impl=generator)


def map_arrays(name: str, function: Callable[[Any], Any], tree: Tree, op: int | None = None) -> Tree:
    """Calls the function for each array in turn, once the types of all have been checked."""
    leaves, structure = jax.tree.flatten(tree)
    arrays = [unwrap(name, leaf, op) for leaf in leaves]
    return jax.tree.unflatten(structure, [wrap(function(numbers), generator) for numbers, generator in arrays])
