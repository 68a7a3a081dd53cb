"""Right factors that are packed once."""

from typing import Any

import numpy as np

from .. import _core
from .._arrays import Operand
from .._devices import as_either, gpu_of, on_host
from .block_scaled import BlockScaled
from .types import dtype_of, readable
from .work import Strided, as_bytes


def _per_group(name: str, numbers: Any) -> Strided:
    """Scales or zero points as a matrix, of which a vector is a row."""
    strided = Strided.of(readable("Weights", numbers))
    if len(strided.shape) > 2:
        raise ValueError(f"Weights: {name} has shape {strided.shape}, but must have at most two axes")
    while len(strided.shape) < 2:
        strided = strided.with_axis(len(strided.shape))
    return strided


class Weights:
    """The right factor of many products, copied once into the order in which the kernels read it.

    int8 or uint8 weights q against floating-point inputs stand for `(q - zero_points) * scales`. `scales` has a row for
    each group of `group_size` rows of b, with one for each column. With `bits=4` the weights must lie from -8 to 7, or
    if unsigned from 0 to 15, and take half the memory. With `two_of_four`, each four rows of a column may hold only two
    numbers that are not zero. b may also be the transpose of a `BlockScaled`.

    The weights go to the GPU `gpu`, or by default stay where b is. They can be pickled, and are then loaded on the GPU
    of the same number, or on the CPU if there is none.
    """

    def __init__(
        self,
        b: Operand | BlockScaled,
        scales: Operand | None = None,
        *,
        zero_points: Operand | None = None,
        group_size: int = 0,
        bits: int = 8,
        two_of_four: bool = False,
        gpu: int | None = None,
    ) -> None:
        if isinstance(b, BlockScaled):
            if scales is not None or zero_points is not None or (group_size, bits, two_of_four) != (0, 8, False):
                raise ValueError("Weights: a block-scaled b has its own scales, and takes no option but gpu")
            self.gpu = b.gpu if gpu is None else gpu
            self._packed = _core.block_scaled_weights(b._described(), self.gpu)
            return
        given = as_either(b)
        if given.dtype not in (np.int8, np.uint8) and scales is not None:
            raise ValueError(f"Weights: b is {given.dtype}, but only int8 and uint8 take scales")
        is_unsigned = given.dtype == np.uint8 and scales is not None
        matrix = as_bytes(given) if is_unsigned else readable("Weights", given)
        if matrix.ndim != 2:
            raise ValueError(f"Weights: b has shape {matrix.shape}, but must have two axes")
        factors = None if scales is None else _per_group("scales", as_either(scales))
        offsets = None if zero_points is None else _per_group("zero_points", on_host(zero_points))
        self.gpu = gpu_of(matrix) if gpu is None else gpu
        self._packed = _core.Weights(
            Strided.of(matrix).matrix(),
            is_unsigned,
            None if factors is None else factors.matrix(),
            None if offsets is None else offsets.matrix(),
            group_size,
            bits,
            two_of_four,
            self.gpu,
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self._packed.shape()

    @property
    def dtype(self) -> np.dtype[Any]:
        """int8 for all weights that have scales."""
        return dtype_of(self._packed.format())

    @property
    def nbytes(self) -> int:
        return self._packed.nbytes()

    def __getstate__(self) -> tuple[bytes, int | None]:
        return self._packed.serialize(), self.gpu

    def __setstate__(self, state: tuple[bytes, int | None]) -> None:
        stored, gpu = state
        self.gpu = gpu if gpu is not None and gpu < _core.gpu_count() else None
        self._packed = _core.deserialize_weights(stored, self.gpu)


Weights.__module__ = "tilework"  # A pickle names its class, and this name lasts.
