"""Forward 2-D convolution."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Operand
from ._devices import as_either, gpu_of
from ._products import Activation, Epilogue, Strided, Work

_LIBRARY_AXES = {"NCHW": (1, 3, 2, 0), "NHWC": (3, 2, 1, 0)}
"""Where the library's channel, x, y and image are."""


def _x_and_y(name: str, setting: int | Sequence[int]) -> list[int]:
    if np.shape(setting) not in ((), (2,)):
        raise ValueError(f"conv2d: {name} is {setting}, but must be a number, or two for height and width")
    return list(np.broadcast_to(setting, 2).tolist()[::-1])


def conv2d(
    x: Operand,
    filters: Operand,
    bias: Operand | None = None,
    activation: Activation = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    *,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    dilation: int | Sequence[int] = 1,
    groups: int = 1,
    layout: Literal["NCHW", "NHWC"] = "NCHW",
    **options: Any,
) -> Any:
    """As PyTorch's `conv2d`, with `matmul`'s options. `bias` and `col_scales` have one number for each filter.

    `layout` is that of x, of the result, and of the filters, whose first axis counts them. NHWC is the faster.
    """
    if layout not in _LIBRARY_AXES:
        raise ValueError(f"conv2d: layout is {layout!r}, but must be 'NCHW' or 'NHWC'")
    images, kernels, axes = as_either(x), as_either(filters), _LIBRARY_AXES[layout]
    if images.ndim != 4 or kernels.ndim != 4:
        raise ValueError(f"conv2d: x has shape {images.shape} and filters {kernels.shape}, but each needs four axes")

    def ours(numbers: Sequence[int]) -> list[int]:
        return [numbers[axis] for axis in axes]

    def described(array: Any) -> _core.Images:
        strided = Strided.of(array)
        return _core.Images(*strided.memory(), ours(strided.shape), ours(strided.strides), gpu_of(array))

    window = _core.Window(
        _x_and_y("stride", stride), _x_and_y("padding", padding), _x_and_y("dilation", dilation), groups
    )
    extents = _core.convolution_extents(ours(images.shape), ours(kernels.shape), window)
    shape = [extents[axes.index(axis)] for axis in range(4)]
    epilogue = Epilogue(bias, activation, **options)
    if epilogue.row_scales is not None:
        raise TypeError("conv2d: there are no row_scales; col_scales has one for each filter")
    work = Work("conv2d", (images, kernels), math.prod(kernels.shape[1:]), shape, out_dtype, out, epilogue)
    operands = [
        None if operand is None else Strided.of(operand).broadcast((1, extents[0]), f"conv2d: {name}").matrix()
        for operand, name in zip(work.operands, ("row_scales", "col_scales", "bias"), strict=True)
    ]
    _core.convolve(
        described(work.a), described(work.b), described(work.c), window, epilogue.options("conv2d", operands)
    )
    return work.result()
