import numpy as np

from . import _core
from ._arrays import Array, DType, Operand, as_array, as_output, converted, is_usable, stacked

_REAL_TYPES = (np.dtype(np.float64), np.dtype(np.float32))


def _arithmetic_for(result: DType, a: Array, b: Array) -> DType:
    """The type to multiply in. Integers go through float64, where that is exact."""
    if result.char in "fdFD":
        return result
    if result.char == "e":
        return np.dtype(np.float32)
    if result.kind not in "biu":
        raise TypeError(f"matmul: arrays of {result} are not supported")
    largest_a, largest_b = (max(int(x.max(initial=0)), -int(x.min(initial=0))) for x in (a, b))
    if largest_a * largest_b * a.shape[-1] > 2**53:
        raise OverflowError("matmul: these integers are too large to multiply exactly; convert them to float64")
    return np.dtype(np.float64)


def _is_plain_product(a: Array, b: Array) -> bool:
    """Whether a real matrix multiplies a matrix or a vector as they lie, which spares small ones most of the cost."""
    shapes_fit = a.ndim == 2 and 1 <= b.ndim <= 2 and a.shape[1] == b.shape[0]
    return shapes_fit and a.dtype is b.dtype and a.dtype in _REAL_TYPES and a.flags.aligned and b.flags.aligned


def matmul(a: Operand, b: Operand, *, out: Operand | None = None) -> Array:
    """The matrix product, as `numpy.matmul`: stacks broadcast, and a vector is a row or a column as needed."""
    a, b = as_array(a), as_array(b)
    if out is None and _is_plain_product(a, b):
        product = np.empty(a.shape[:1] + b.shape[1:], a.dtype)
        _core.multiply(a, b, product)
        return product

    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[-2 if b.ndim > 1 else 0]:
        raise ValueError(f"matmul: a has shape {a.shape} and b {b.shape}, but a's columns must equal b's rows")
    result_type = np.promote_types(a.dtype, b.dtype)
    dtype = _arithmetic_for(result_type, a, b)

    row_axis, column_axis = (slice(None) if x.ndim > 1 else None for x in (a, b))
    left, right = converted(a, dtype)[..., row_axis, :], converted(b, dtype)[..., column_axis]
    if left.shape[:-2] != right.shape[:-2]:
        left, right = stacked("matmul", left, right)
    shape = left.shape[:-2] + a.shape[-2:-1] + (b.shape[-1:] if b.ndim > 1 else ())

    target = None if out is None else as_output(out, "matmul: out")
    if target is not None and target.shape != shape:
        raise ValueError(f"matmul: out has shape {target.shape}, but the product has {shape}")
    is_direct = target is not None and is_usable(target, dtype) and dtype == result_type
    if target is not None and is_direct and not (np.may_share_memory(target, a) or np.may_share_memory(target, b)):
        _core.multiply(left, right, target[..., row_axis, column_axis])
        return target

    product = np.empty(shape, dtype)
    _core.multiply(left, right, product[..., row_axis, column_axis])
    if dtype != result_type:
        product = (product.astype(np.int64) if result_type.kind in "iu" else product).astype(result_type)
    if target is None:
        return product if shape else product[()]
    np.copyto(target, product)
    return target
