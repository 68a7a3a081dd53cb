"""Forward 2-D convolution."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Operand
from .._devices import as_either, beside, gpu_of
from .work import Activation, Epilogue, Strided, Work

_LIBRARY_AXES = {"NCHW": (1, 3, 2, 0), "NHWC": (3, 2, 1, 0)}
"""Where the library's channel, x, y and image are."""


def _x_and_y(name: str, setting: int | Sequence[int]) -> list[int]:
    if np.shape(setting) not in ((), (2,)):
        raise ValueError(f"conv2d: {name} is {setting}, but must be a number, or two for height and width")
    return list(np.broadcast_to(setting, 2).tolist()[::-1])


def _padded_to_same(
    images: Any, kernels: Any, axes: Sequence[int], dilation: int | Sequence[int]
) -> tuple[Any, list[int]]:
    """The images and the padding that keep their size. Where that is odd, the images get the zeros left over."""
    reaches = [
        step * (kernels.shape[axis] - 1) for step, axis in zip(_x_and_y("dilation", dilation), axes[1:3], strict=True)
    ]
    shape = list(images.shape)
    for reach, axis in zip(reaches, axes[1:3], strict=True):
        shape[axis] += reach % 2
    padded = images
    if tuple(shape) != images.shape:
        padded = beside(images, np.zeros(shape, images.dtype))
        padded[tuple(slice(extent) for extent in images.shape)] = images
    return padded, [reach // 2 for reach in reversed(reaches)]


def conv2d(
    x: Operand,
    filters: Operand,
    bias: Operand | None = None,
    activation: Activation = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    *,
    stride: int | Sequence[int] = 1,
    padding: int | Sequence[int] | Literal["same", "valid"] = 0,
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
    if isinstance(padding, str):
        if padding not in ("same", "valid") or (padding == "same" and _x_and_y("stride", stride) != [1, 1]):
            raise ValueError(f"conv2d: padding is {padding!r}, but must be numbers, 'valid', or with stride 1 'same'")
        images, padding = _padded_to_same(images, kernels, axes, dilation) if padding == "same" else (images, 0)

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
