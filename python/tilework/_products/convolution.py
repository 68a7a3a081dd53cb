"""Convolution in one to three dimensions, and its gradients."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Operand
from .._devices import as_either, beside, gpu_of
from .types import readable
from .work import Activation, Epilogue, Strided, Work

Setting: TypeAlias = int | Sequence[int]
Padding: TypeAlias = Setting | Literal["same", "valid"]

_LAYOUTS = {3: ("NCL", "NLC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}
"""For each number of axes: with the channels first, which is the default, and last."""


def _library_axes(call: str, layout: str | None, ndim: int) -> tuple[int, ...]:
    """Where the library's channel, x, y, z and image are."""
    if ndim not in _LAYOUTS:
        raise ValueError(f"{call}: the arrays have {ndim} axes, but must have three to five")
    first, last = _LAYOUTS[ndim]
    if layout not in (None, first, last):
        raise ValueError(f"{call}: layout is {layout!r}, but must be {first!r} or {last!r}")
    return tuple(range(ndim))[::-1] if layout == last else (1, *range(ndim - 1, 1, -1), 0)


@dataclasses.dataclass(frozen=True)
class _Geometry:
    call: str
    axes: tuple[int, ...]

    def ours(self, shape: Sequence[int]) -> list[int]:
        return [shape[axis] for axis in self.axes]

    def tensor(self, array: Any) -> _core.Tensor:
        return Strided.of(array).tensor(self.axes)

    def from_x_on(self, name: str, setting: Any) -> list[int]:
        dimensions = len(self.axes) - 2
        if np.shape(setting) not in ((), (dimensions,)) or np.asarray(setting).dtype.kind not in "iu":
            raise ValueError(f"{self.call}: {name} is {setting!r}, but must be an integer, or {dimensions} of them")
        return list(np.broadcast_to(setting, dimensions).tolist()[::-1])

    def window(self, stride: Setting, padding: Setting, dilation: Setting, groups: int) -> _core.Window:
        settings = {"stride": stride, "padding": padding, "dilation": dilation}
        strides, paddings, dilations = ([*self.from_x_on(name, x), 1, 1][:3] for name, x in settings.items())
        return _core.Window(strides, paddings, dilations, groups)

    def output_shape(self, images: Sequence[int], filters: Sequence[int], window: _core.Window) -> tuple[int, ...]:
        extents = _core.convolution_extents(self.ours(images), self.ours(filters), window)
        return tuple(extents[self.axes.index(axis)] for axis in range(len(self.axes)))

    def padded_to_same(self, images: Any, filter_shape: Sequence[int], dilation: Setting) -> tuple[Any, list[int]]:
        """The images and the padding that keep their size. Where that is odd, the images get the zeros left over."""
        spatial = self.axes[1:-1]
        steps = self.from_x_on("dilation", dilation)
        reaches = [step * (filter_shape[axis] - 1) for step, axis in zip(steps, spatial, strict=True)]
        shape = list(images.shape)
        for reach, axis in zip(reaches, spatial, strict=True):
            shape[axis] += reach % 2
        padded = images
        if tuple(shape) != images.shape:
            padded = beside(images, np.zeros(shape, images.dtype))
            padded[tuple(slice(extent) for extent in images.shape)] = images
        return padded, [reach // 2 for reach in reversed(reaches)]


class Filters:
    """The filters of many convolutions, copied once into the order in which the kernels read them.

    `groups` and `layout` are as in `conv2d`, whose calls then need neither. The filters go to the GPU `gpu`, or by
    default stay where they are.
    """

    def __init__(self, filters: Operand, *, groups: int = 1, layout: str | None = None, gpu: int | None = None) -> None:
        array = readable("Filters", as_either(filters))
        axes = _library_axes("Filters", layout, array.ndim)
        self.shape: tuple[int, ...] = array.shape
        self.dtype: np.dtype[Any] = array.dtype
        self.groups = groups
        self.layout = layout or _LAYOUTS[array.ndim][0]
        self.gpu = gpu_of(array) if gpu is None else gpu
        self._packed = _core.Filters(Strided.of(array).tensor(axes), groups, self.gpu)


def _epilogue_operands(geometry: _Geometry, work: Work) -> dict[str, _core.Matrix]:
    """As matrices with a row for each pixel. Those that vary with the pixel get their channels last."""
    filters = geometry.ours(work.c.shape)[0]
    matrices = {}
    for name, operand in work.operands.items():
        complaint = f"{geometry.call}: {name}"
        if name in ("row_scales", "before_activation"):
            raise TypeError(f"{complaint} is not an option of a convolution")
        if name in ("addend", "multiplier"):
            if operand.shape != work.c.shape:
                raise ValueError(f"{complaint} has shape {operand.shape}, but the result has {work.c.shape}")
            pixels = math.prod(geometry.ours(work.c.shape)[1:])
            operand = work.operands[name] = operand.transpose(geometry.axes[::-1]).reshape((pixels, filters))  # noqa: PLW2901
            matrices[name] = Strided.of(operand).matrix()
        else:
            matrices[name] = Strided.of(operand).broadcast((1, filters), complaint).matrix()
    return matrices


def _convolution(dimensions: int) -> Callable[..., Any]:
    call = f"conv{dimensions}d"

    def convolve(
        x: Operand,
        filters: Operand | Filters,
        bias: Operand | None = None,
        activation: Activation = None,
        out_dtype: DTypeLike | None = None,
        out: Operand | None = None,
        *,
        stride: Setting = 1,
        padding: Padding = 0,
        dilation: Setting = 1,
        groups: int | None = None,
        layout: str | None = None,
        **options: Any,
    ) -> Any:
        """As PyTorch's function of this name, with `matmul`'s options.

        `bias` and `col_scales` have one number for each filter, and `addend` and `multiplier` the result's shape.
        `layout` is that of x, of the result, and of the filters, whose first axis counts them: NCL, NCHW or NCDHW by
        default, or NLC, NHWC or NDHWC, which are faster.
        """
        images, kernels = as_either(x), filters if isinstance(filters, Filters) else as_either(filters)
        if not images.ndim == len(kernels.shape) == dimensions + 2:
            raise ValueError(
                f"{call}: x has shape {images.shape} and filters {kernels.shape}, but each needs {dimensions + 2} axes"
            )
        if isinstance(kernels, Filters):
            if layout not in (None, kernels.layout):
                raise ValueError(f"{call}: layout is {layout!r}, but the filters were packed for {kernels.layout!r}")
            layout, groups = kernels.layout, kernels.groups if groups is None else groups
        geometry = _Geometry(call, _library_axes(call, layout, images.ndim))
        if isinstance(padding, str):
            if padding not in ("same", "valid") or (
                padding == "same" and set(geometry.from_x_on("stride", stride)) != {1}
            ):
                raise ValueError(
                    f"{call}: padding is {padding!r}, but must be numbers, 'valid', or with stride 1 'same'"
                )
            images, padding = (
                geometry.padded_to_same(images, kernels.shape, dilation) if padding == "same" else (images, 0)
            )

        window = geometry.window(stride, padding, dilation, 1 if groups is None else groups)
        shape = geometry.output_shape(images.shape, kernels.shape, window)
        epilogue = Epilogue(bias, activation, **options)
        work = Work(call, (images, kernels), math.prod(kernels.shape[1:]), shape, out_dtype, out, epilogue)
        packed = kernels._packed if isinstance(kernels, Filters) else geometry.tensor(work.b)
        product = epilogue.options(call, _epilogue_operands(geometry, work))
        _core.convolve(geometry.tensor(work.a), packed, geometry.tensor(work.c), window, product)
        return work.result()

    convolve.__name__ = convolve.__qualname__ = call
    return convolve


conv1d = _convolution(1)
conv2d = _convolution(2)
conv3d = _convolution(3)


def _gradient(
    call: str,
    run: Callable[[_core.Tensor, _core.Tensor, _core.Tensor, _core.Window, _core.Options], None],
    inputs: Sequence[Operand],
    shape: Sequence[int],
    *,
    stride: Setting = 1,
    padding: Setting = 0,
    dilation: Setting = 1,
    groups: int = 1,
    layout: str | None = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    alpha: complex = 1,
    beta: complex = 0,
    tf32: bool = False,
    tf32x3: bool = False,
    **unknown: object,
) -> Any:
    if unknown:
        raise TypeError(f"{call}: there is no option {next(iter(unknown))!r}")
    first, second = (as_either(x) for x in inputs)
    if not first.ndim == second.ndim == len(shape):
        raise ValueError(
            f"{call}: the shapes are {first.shape}, {second.shape} and {tuple(shape)}, but need equally many axes"
        )
    geometry = _Geometry(call, _library_axes(call, layout, len(shape)))
    epilogue = Epilogue(alpha=alpha, beta=beta, tf32=tf32, tf32x3=tf32x3)
    work = Work(call, (first, second), second.size, shape, out_dtype, out, epilogue)
    window = geometry.window(stride, padding, dilation, groups)
    is_of_input = run is _core.convolution_input_gradient
    given, images, filters = (first, shape, second.shape) if is_of_input else (second, first.shape, shape)
    if given.shape != (wanted := geometry.output_shape(images, filters, window)):
        raise ValueError(f"{call}: output_gradient has shape {given.shape}, but must have {wanted}")
    run(geometry.tensor(work.a), geometry.tensor(work.b), geometry.tensor(work.c), window, epilogue.options(call, {}))
    return work.result()


def conv_input_gradient(output_gradient: Operand, filters: Operand, input_shape: Sequence[int], **options: Any) -> Any:
    """The gradient of a convolution with respect to its input, which is a transposed convolution.

    The keywords are the forward call's `stride`, `padding` (in numbers), `dilation`, `groups` and `layout`; and
    `out_dtype`, `out`, `alpha`, `beta`, `tf32` and `tf32x3`.
    """
    run = _core.convolution_input_gradient
    return _gradient("conv_input_gradient", run, (output_gradient, filters), input_shape, **options)


def conv_filter_gradient(x: Operand, output_gradient: Operand, filter_shape: Sequence[int], **options: Any) -> Any:
    """The gradient of a convolution with respect to its filters. The keywords are those of `conv_input_gradient`."""
    run = _core.convolution_filter_gradient
    return _gradient("conv_filter_gradient", run, (x, output_gradient), filter_shape, **options)
