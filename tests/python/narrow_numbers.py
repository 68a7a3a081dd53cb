"""What the tests of products share."""

import ml_dtypes
import numpy as np
import tilework as tw

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2


def small(*shape, dtype=np.float32, seed=0):
    """Integers that every type holds."""
    return np.random.default_rng([seed, *shape]).integers(-4, 5, shape).astype(dtype)


def back(x):
    return x.numpy() if isinstance(x, tw.GpuArray) else x


def shuffled(there, x, dice):
    """The same values on a device, with the axes in any order in memory, and some reversed or spread out."""
    order = dice.permutation(x.ndim)
    steps = dice.choice([1, 1, 1, -1, 2], x.ndim)
    stored = np.full(
        [extent * abs(step) for extent, step in zip(x.transpose(order).shape, steps, strict=True)], 77, x.dtype
    )
    selection = tuple(slice(None, None, int(step)) for step in steps)
    stored[selection] = x.transpose(order)
    return there(stored)[selection].transpose(np.argsort(order).tolist())
