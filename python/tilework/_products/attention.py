"""Fused attention."""

from typing import Any, Literal

from .. import _core
from .._arrays import Operand
from .._devices import empty_beside, together
from .types import readable
from .work import Strided


def attention(
    query: Operand,
    key: Operand,
    value: Operand,
    *,
    causal: bool | Literal["from_end"] = False,
    scale: float | None = None,
) -> Any:
    """`softmax(scale * query @ key.T) @ value`, as PyTorch's `scaled_dot_product_attention`, in linear memory.

    The axes are (batch, head, position, feature), of which the first two may be left out. The keys and values may have
    fewer heads than the queries, which then share them in equal groups of neighbours. All three are float32, float16
    or bfloat16 alike. By default the scale is 1/√features.

    With `causal=True`, query i sees keys 0 to i. With "from_end" the last query sees all keys, and each earlier one
    sees one fewer, as when new queries meet a cache of keys. A query that sees no key gets zeros.
    """
    if causal not in (False, True, "from_end"):
        raise ValueError(f"attention: causal is {causal!r}, but must be False, True or 'from_end'")
    arrays = together(query, key, value)
    shapes = ", ".join(str(x.shape) for x in arrays)
    if len({x.ndim for x in arrays}) > 1 or not 2 <= arrays[0].ndim <= 4:
        raise ValueError(f"attention: the shapes are {shapes}, but all must have the same two, three or four axes")
    q, k, v = ((1, 1, *x.shape)[-4:] for x in arrays)
    if (q[0], q[3]) != (k[0], k[3]) or k[:3] != v[:3] or (q[1] % k[1] if k[1] else q[1]):
        raise ValueError(
            f"attention: the shapes are {shapes}, but the keys need the queries' batches and features, a divisor of "
            "their heads, and a value each"
        )
    arrays = [readable("attention", x) for x in arrays]
    output = empty_beside(arrays[0], (*arrays[0].shape[:-1], arrays[2].shape[-1]), arrays[0].dtype)
    tensors = [
        Strided.of(x).broadcast((1, 1, *x.shape)[-4:], "attention").tensor((3, 2, 1, 0)) for x in (*arrays, output)
    ]
    _core.attention(
        tensors, scale, _core.Causal["from_end" if causal == "from_end" else "from_start" if causal else "no"]
    )
    return output
