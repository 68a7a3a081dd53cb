"""Matrix products."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Operand
from .._devices import as_either, empty_beside, gpu_of
from .block_scaled import BlockScaled
from .types import choose_factors
from .weights import Weights
from .work import Activation, Epilogue, Reductions, Strided, Work

Reducer: TypeAlias = Literal["sum", "sum_of_squares", "max", "min", "max_magnitude"] | None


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


def _as_factor(x: Any) -> Any:
    return x if isinstance(x, Weights | BlockScaled) else as_either(x)


def _plan(
    call: str,
    left: Operand | BlockScaled,
    right: Operand | Weights | BlockScaled,
    out_dtype: DTypeLike | None,
    out: Operand | None,
    epilogue: Epilogue,
    reductions: Reductions = (None, None),
) -> tuple[Work, list[_core.Product]]:
    """Two block-scaled factors are multiplied at once, and leave no products to run."""
    a, b = _as_factor(left), _as_factor(right)
    if isinstance(a, BlockScaled) != isinstance(b, BlockScaled):
        a, b = (
            x.dequantize(y.dtype if y.dtype.itemsize == 2 else np.float32) if isinstance(x, BlockScaled) else x
            for x, y in ((a, b), (b, a))
        )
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

    stacks = {"c": like_result(work.c, "out")}
    if not isinstance(a, BlockScaled):
        stacks["a"] = stack(Strided.of(work.a), "a", m, k)
    if not isinstance(b, Weights | BlockScaled):
        stacks["b"] = stack(Strided.of(work.b) if has_cols else Strided.of(work.b).with_axis(0), "b", k, n)
    for name, operand in work.operands.items():
        if name.endswith("scales"):
            stacks[name] = (
                scales(operand, name, m).with_axis(0) if name == "row_scales" else scales(operand, name, n).with_axis(1)
            )
        else:
            stacks[name] = like_result(operand, name)

    products = []
    for batch in _batches(list(stacks.values())):
        matrices = dict(zip(stacks, batch, strict=True))
        options = epilogue.options(call, matrices, reductions)
        if isinstance(a, BlockScaled):
            _core.multiply_block_scaled(a._described(), b._described(), matrices["c"], options)
            continue
        packed = b._packed if isinstance(b, Weights) else None
        products.append(_core.Product(matrices["a"], matrices.get("b", batch[0]), packed, matrices["c"], options))
    return work, products


def matmul(
    a: Operand | BlockScaled,
    b: Operand | Weights | BlockScaled,
    *ambiguous: object,
    bias: Operand | None = None,
    activation: Activation = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    **options: Any,
) -> Any:
    """The matrix product, as `numpy.matmul`: stacks broadcast, and a vector is a row or a column as needed.

    The result is `clamp(multiplier * activation(alpha * row_scales * (a @ b) * col_scales + beta * addend + bias))`,
    rounded once to `out_dtype`. The addend is by default `out`. Each of those names is a keyword, with
    `clamp=(lowest, highest)`. So are `tf32`, `tf32x3`, `split_k`, and `before_activation`, a second array to write.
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


def _epilogue_type(call: str, a: Any, b: Any) -> np.dtype[Any]:
    """The type in which a product is finished."""
    sums = choose_factors(call, _as_factor(a), _as_factor(b), 0).sums
    return np.dtype(np.float32) if sums == np.int32 else sums


def gated_matmul(
    a: Operand,
    gate: Operand | Weights,
    up: Operand | Weights,
    *,
    activation: Activation = "silu",
    up_bias: Operand | None = None,
    **options: Any,
) -> Any:
    """`activation(a @ gate + bias) * (a @ up + up_bias)`, rounded once: SwiGLU, or with "gelu" GEGLU.

    The other options are `matmul`'s, for the product with `gate`.
    """
    if (shape := _as_factor(gate).shape) != _as_factor(up).shape:
        raise ValueError(f"gated_matmul: gate has shape {shape} and up {_as_factor(up).shape}, but they must agree")
    if "multiplier" in options:
        raise TypeError("gated_matmul: the product with up is the multiplier, so there can be no other")
    arithmetic = {name: options[name] for name in ("tf32", "tf32x3") if name in options}
    multiplier = matmul(a, up, bias=up_bias, out_dtype=_epilogue_type("gated_matmul", a, up), **arithmetic)
    return matmul(a, gate, activation=activation, multiplier=multiplier, **options)


def matmul_and_reduce(
    a: Operand,
    b: Operand | Weights,
    *,
    rows: Reducer = None,
    cols: Reducer = None,
    out_dtype: DTypeLike | None = None,
    out: Operand | None = None,
    **options: Any,
) -> tuple[Any, Any, Any]:
    """`matmul` of two matrices, a reduction of each of its rows, and one of each column. Either may be None.

    They are taken before the product is rounded, and are float32, or float64 if the sums are.
    """
    call = "matmul_and_reduce"
    left, right = as_either(a), _as_factor(b)
    if len(left.shape) != 2 or len(right.shape) != 2:
        raise ValueError(f"{call}: a has shape {left.shape} and b {right.shape}, but each needs two axes")
    if unknown := {rows, cols} - {None, *_core.Reducer.__members__}:
        raise ValueError(
            f"{call}: there is no reducer {unknown.pop()!r}; choose from {', '.join(_core.Reducer.__members__)}"
        )
    dtype = _epilogue_type(call, left, right)
    if out_dtype is None and out is None and left.dtype == np.int8 and right.dtype == np.int8:
        out_dtype = dtype
    results = [
        name and empty_beside(left, [size], dtype) for name, size in ((rows, left.shape[0]), (cols, right.shape[1]))
    ]
    reductions = [
        None if name is None else (_core.Reducer[name], Strided.of(result).with_axis(0).matrix())
        for name, result in zip((rows, cols), results, strict=True)
    ]
    work, products = _plan(call, left, right, out_dtype, out, Epilogue(**options), reductions)
    _core.multiply_group(products)
    return work.result(), results[0], results[1]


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
