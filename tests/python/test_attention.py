import numpy as np
import pytest
import tilework as tw
from narrow_numbers import BF16, back, shuffled
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special


def by_definition(q, k, v, causal, scale=None):
    q, k, v = (x.astype(float) for x in (q, k, v))
    k, v = (x.repeat(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.swapaxes(2, 3) * (scale or max(q.shape[3], 1) ** -0.5)
    queries, keys = scores.shape[2:]
    is_seen = np.tri(queries, keys, {False: keys, True: 0, "from_end": keys - queries}[causal], dtype=bool)
    weights = special.softmax(np.where(is_seen, scores, -1e300), 3) if keys else scores
    return (weights * is_seen) @ v


# Heads, heads of keys, queries, keys, features, and the values' features.
SHAPES = [
    (2, 2, 1, 200, 40, 72),
    (4, 1, 1, 130, 9, 5),
    (6, 2, 23, 101, 24, 17),
    (1, 1, 131, 70, 70, 133),
    (2, 1, 3, 2, 1, 1),
]
SHAPES += [(2, 1, 0, 3, 4, 4), (2, 1, 3, 0, 4, 4), (1, 1, 7, 3, 0, 4), (1, 1, 3, 3, 4, 0)]


@pytest.mark.parametrize("causal", [False, True, "from_end"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 4e-6), (np.float16, 2e-3), (BF16, 2e-2)])
def test_agrees_with_the_definition(there, random, dtype, tolerance, causal):
    dice = np.random.default_rng(len(str(causal)))
    for heads, key_heads, queries, keys, features, outputs in SHAPES:
        batch = 2 if queries < 4 else 1
        shapes = (heads, queries, features), (key_heads, keys, features), (key_heads, keys, outputs)
        arrays = [random(batch, *shape).astype(dtype) for shape in shapes]
        found = back(
            tw.attention(
                *(shuffled(there, x, dice) if dice.random() < 0.5 else there(x) for x in arrays), causal=causal
            )
        )
        assert found.dtype == dtype
        assert_allclose(found.astype(float), by_definition(*arrays, causal), rtol=0, atol=tolerance)


@pytest.mark.parametrize("queries", [2, 40])
def test_scores_far_apart_neither_overflow_nor_vanish(there, random, queries):
    q, v = np.sign(random(1, 1, queries, 1, dtype="f4")), random(1, 1, 300, 3, dtype="f4")
    k = (np.arange(300, dtype="f4") * 64 + 2**14).reshape(1, 1, 300, 1)
    assert_allclose(
        back(tw.attention(there(q), there(k), there(v), scale=1)), by_definition(q, k, v, False, 1), atol=1e-6
    )


@pytest.mark.parametrize("queries", [3, 40])
def test_nan_in_a_key_reaches_only_the_queries_that_see_it(there, random, queries):
    q, k, v = (random(queries, 8, dtype="f4") for _ in range(3))
    k[2, 3] = np.nan
    found = back(tw.attention(there(q), there(k), there(v), causal=True))
    assert_array_equal(np.isnan(found), np.broadcast_to(np.arange(queries)[:, None] >= 2, found.shape))


def test_long_sequences_keep_their_accuracy_and_their_bits_on_any_threads(random):
    q, k, v = (random(1, 2, 1500, 32, dtype="f4") for _ in range(3))
    threads, results = tw.get_num_threads(), []
    for count in 1, 5, threads:
        tw.set_num_threads(count)
        results.append(tw.attention(q, k, v, causal=True))
    assert_array_equal(results[0], results[1])
    assert_allclose(results[0], by_definition(q, k, v, True), rtol=0, atol=4e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_value_that_is_not_finite_reaches_only_the_queries_that_see_it(there, dtype):
    ones = np.ones((70, 3), dtype)
    values, expected = ones.copy(), ones.copy()
    for key, feature, value in (5, 0, np.inf), (39, 1, np.nan), (69, 2, -np.inf):
        values[key, feature] = expected[key:, feature] = value
    assert_allclose(back(tw.attention(there(ones), there(ones), there(values), causal=True)), expected, rtol=1e-6)


def test_names_what_does_not_fit():
    x = np.ones((1, 3, 4, 8), np.float32)
    for text, arrays in [
        ("a divisor of their heads", (x, x[:, :2], x[:, :2])),
        (r"\(1, 3, 4, 2\).* batches and features", (x, x[..., :2], x)),
        ("a value each", (x, x, x[:, :, :2])),
        ("must all be f32, all f16 or all bf16", (x, x, x.astype(np.float16))),
        ("the same two, three or four axes", (x, x[0], x[0])),
    ]:
        with pytest.raises(ValueError, match=text):
            tw.attention(*arrays)
