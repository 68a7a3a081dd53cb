"""Matrix products."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Operand
from .._devices import as_either, gpu_of
from .types import readable
from .work import Activation, Epilogue, Strided, Work


class Weights:
    """The right factor of many products, copied once into the order in which the kernels read it.

    int8 weights against floating-point inputs need `scales`: a row for each group of `group_size` rows of b, with one
    for each column. With `bits=4` they must lie from -8 to 7, and take half the memory. The weights go to the GPU
    `gpu`, or by default stay where b is.
    """

    def __init__(
        self, b: Operand, scales: Operand | None = None, *, group_size: int = 0, bits: int = 8, gpu: int | None = None
    ) -> None:
        given = as_either(b)
        if given.dtype != np.int8 and scales is not None:
            raise ValueError(f"Weights: b is {given.dtype}, but only int8 takes scales; subtract any zero point first")
        matrix = readable("Weights", given)
        factors = None if scales is None else Strided.of(readable("Weights", as_either(scales)))
        while factors is not None and len(factors.shape) < 2:
            factors = factors.with_axis(len(factors.shape))
        if matrix.ndim != 2 or (factors is not None and len(factors.shape) > 2):
            raise ValueError("Weights: b must have two axes, and scales at most two")
        self.shape: tuple[int, ...] = matrix.shape
        self.dtype: np.dtype[Any] = matrix.dtype
        self.gpu = gpu_of(matrix) if gpu is None else gpu
        scale_matrix = None if factors is None else factors.matrix()
        self._packed = _core.Weights(Strided.of(matrix).matrix(), scale_matrix, group_size, bits, self.gpu)

    @property
    def nbytes(self) -> int:
        return self._packed.bytes()


def _batches(stacks: Sequence[Strided]) -> Iterator[list[_core.Matrix]]:
    """Stacks of one shape as strided batches, as few as their strides allow."""
    axes: list[tuple[int, list[int]]] = []
    for axis, extent in enumerate(stacks[0].shape[:-2]):
        strides = [x.strides[axis] for x in stacks]
        if axes and axes[-1][1] == [extent * stride for stride in strides]:
            axes[-1] = (axes[-1][0] * extent, strides)
        elif extent != 1:
            axes.append((extent, strides))
    (count, steps), *outer = sorted(axes, reverse=True) or [(1, [0] * len(stacks))]
    for position in itertools.product(*(range(extent) for extent, _ in outer)):
        offsets = [
            sum(i * strides[k] for i, (_, strides) in zip(position, outer, strict=True)) for k in range(len(stacks))
        ]
        yield [
            _core.Matrix(*x.memory(offset), (*x.shape[-2:], count), (*x.strides[-2:], step), gpu_of(x.array))
            for x, offset, step in zip(stacks, offsets, steps, strict=True)
        ]


def _plan(
    call: str,
    left: Operand,
    right: Operand | Weights,
    out_dtype: DTypeLike | None,
    out: Operand | None,
    epilogue: Epilogue,
) -> tuple[Work, list[_core.Product]]:
    a, b = as_either(left), right if isinstance(right, Weights) else as_either(right)
    if not a.shape or not b.shape or a.shape[-1] != b.shape[-2 if len(b.shape) > 1 else 0]:
        raise ValueError(f"{call}: a has shape {a.shape} and b {b.shape}, but a's columns must equal b's rows")
    try:
        counts = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise ValueError(f"{call}: the stacks of shapes {a.shape} and {b.shape} cannot be broadcast together") from None
    has_rows, has_cols = len(a.shape) > 1, len(b.shape) > 1
    m, n, k = a.shape[-2] if has_rows else 1, b.shape[-1] if has_cols else 1, a.shape[-1]
    shape = (*counts, *[m] * has_rows, *[n] * has_cols)
    work = Work(call, (a, b), k, shape, out_dtype, out, epilogue)

    def stack(x: Strided, name: str, rows: int, cols: int) -> Strided:
        return x.broadcast((*counts, rows, cols), f"{call}: {name}")

    def like_result(array: Any, name: str) -> Strided:
        x = Strided.of(array).broadcast(shape, f"{call}: {name}")
        x = x if has_cols else x.with_axis(0)
        return x if has_rows else x.with_axis(1)

    def scales(array: Any, name: str, extent: int) -> Strided:
        return Strided.of(array).broadcast((*counts, extent), f"{call}: {name}")

    row_scales, col_scales, bias = work.operands
    stacks = {"c": like_result(work.c, "out"), "a": stack(Strided.of(work.a), "a", m, k)}
    if not isinstance(b, Weights):
        stacks["b"] = stack(Strided.of(work.b) if has_cols else Strided.of(work.b).with_axis(0), "b", k, n)
    if row_scales is not None:
        stacks["row_scales"] = scales(row_scales, "row_scales", m).with_axis(0)
    if col_scales is not None:
        stacks["col_scales"] = scales(col_scales, "col_scales", n).with_axis(1)
    if bias is not None:
        stacks["bias"] = like_result(bias, "bias")

    products = []
    for batch in _batches(list(stacks.values())):
        matrices = dict(zip(stacks, batch, strict=True))
        options = epilogue.options(call, [matrices.get(name) for name in ("row_scales", "col_scales", "bias")])
        packed = b._packed if isinstance(b, Weights) else None
        products.append(_core.Product(matrices["a"], matrices.get("b", batch[0]), packed, matrices["c"], options))
    return work, products


def matmul(
    a: Operand,
    b: Operand | Weights,
    *ambiguous: object,
    bias: Operand | None = None,
    activation: Activation = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    **options: Any,
) -> Any:
    """The matrix product, as `numpy.matmul`: stacks broadcast, and a vector is a row or a column as needed.

    The result is `clamp(activation(alpha * row_scales * (a @ b) * col_scales + beta * out + bias))`, rounded once to
    `out_dtype`. The other options are keywords: `alpha`, `beta`, `row_scales`, `col_scales`, `clamp=(lowest, highest)`,
    `tf32` and `split_k`.
    """
    if ambiguous:
        raise TypeError("matmul: a third argument needs its name: out= for the result's memory, or bias= for a term")
    is_bare = bias is None and activation is None and out_dtype is None and out is None and not options
    if is_bare and type(a) is type(b) is np.ndarray and (product := _core.plain_product(a, b)) is not None:
        return product
    work, products = _plan("matmul", a, b, out_dtype, out, Epilogue(bias, activation, **options))
    _core.multiply_group(products)
    result = work.result()
    is_matrix = isinstance(a, np.matrix) or isinstance(b, np.matrix)
    return (
        result.view(np.matrix)
        if is_matrix and out is None and type(result) is np.ndarray and result.ndim <= 2
        else result
    )


def grouped_matmul(
    a: Sequence[Operand],
    b: Sequence[Operand | Weights],
    bias: Sequence[Operand | None] | None = None,
    activation: Activation = None,
    out_dtype: DTypeLike | None = None,
    **options: Any,
) -> list[Any]:
    """`matmul` of each pair, run together. The shapes may differ, but the types may not."""
    biases = [None] * len(a) if bias is None else bias
    if not len(a) == len(b) == len(biases):
        raise ValueError(
            f"grouped_matmul: a, b and bias have {len(a)}, {len(b)} and {len(biases)} items, but must agree"
        )
    plans = [
        _plan(f"grouped_matmul: product {k}", a[k], b[k], out_dtype, None, Epilogue(biases[k], activation, **options))
        for k in range(len(a))
    ]
    _core.multiply_group([product for _, products in plans for product in products])
    return [work.result() for work, _ in plans]
