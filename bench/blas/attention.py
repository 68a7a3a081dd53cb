"""Prints the GFLOP/s of attention: LIBRARY BATCH HEADS KEY_HEADS QUERIES KEYS FEATURES IS_CAUSAL."""

import functools
import importlib
import sys
import timeit

import numpy as np

library = importlib.import_module(sys.argv[1])
batch, heads, key_heads, queries, keys, features, is_causal = map(int, sys.argv[2:])
dice = np.random.default_rng(0)
shapes = (heads, queries), (key_heads, keys), (key_heads, keys)
q, k, v = (dice.standard_normal((batch, *shape, features), np.float32) for shape in shapes)
if library.__name__ == "torch":
    tensors = [library.from_numpy(x) for x in (q, k, v)]
    fused = library.nn.functional.scaled_dot_product_attention
    attend = functools.partial(fused, *tensors, is_causal=bool(is_causal), enable_gqa=heads != key_heads)
else:
    attend = functools.partial(library.attention, q, k, v, causal=bool(is_causal))

seconds = min(timeit.repeat(attend, number=1, repeat=12))
weights = np.exp(np.einsum("kf,f->k", k[-1, -1], q[-1, -1, -1]) / np.sqrt(features))
np.testing.assert_allclose(np.asarray(attend())[-1, -1, -1], weights @ v[-1, -1] / weights.sum(), atol=1e-5)
print((2 if is_causal else 4) * q.size * keys / seconds * 1e-9)
