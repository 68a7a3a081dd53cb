"""Addends, multipliers, second outputs, gates and reductions, and 3×TF32."""

import numpy as np
import pytest
import tilework as tw
from narrow_numbers import BF16, back, shuffled, small
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

SHAPES = [(70, 40, 136), (1, 90, 33), (33, 5, 1), (3, 0, 4), (0, 3, 4)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, BF16, np.int8])
def test_the_steps_come_in_the_documented_order(there, dtype):
    dice = np.random.default_rng(0)
    for m, k, n in SHAPES:
        a, b = small(m, k, dtype=dtype), small(k, n, dtype=dtype)
        addend, multiplier, bias = small(m, n, dtype=np.float16, seed=1), small(m, 1, seed=2), small(n)
        second = shuffled(there, np.zeros((m, n), np.float32), dice)
        options = {
            "alpha": 2,
            "beta": -3,
            "bias": bias,
            "activation": "relu",
            "clamp": (-50, 60),
            "out_dtype": np.float32,
        }
        found = tw.matmul(
            there(a),
            there(b),
            addend=shuffled(there, addend, dice),
            multiplier=multiplier,
            before_activation=second,
            **options,
        )
        argument = 2 * a.astype(float) @ b.astype(float) - 3 * addend + bias
        assert_array_equal(back(second), argument)
        assert_array_equal(back(found), np.clip(np.maximum(argument, 0) * multiplier, -50, 60))


def test_an_addend_of_the_outputs_type_stays_as_it_was(there):
    a, b, addend = (small(136, 136, dtype=np.float16, seed=seed) for seed in range(3))
    placed = there(addend.copy())
    assert_array_equal(back(tw.matmul(there(a), there(b), addend=placed, beta=2)), a.astype(float) @ b + 2 * addend)
    assert_array_equal(back(placed), addend)
    assert_array_equal(
        back(tw.matmul(there(a), there(b), addend=placed, beta=2, out=placed)), a.astype(float) @ b + 2 * addend
    )


def test_a_gated_layer_is_rounded_once(there):
    a, gate, up = small(9, 40, dtype=BF16), small(40, 21, dtype=BF16, seed=1), small(40, 21, dtype=BF16, seed=2)
    found = tw.gated_matmul(
        there(a), tw.Weights(there(gate)), there(up), alpha=0.125, up_bias=0.25, out_dtype=np.float32
    )
    argument = a.astype(float) @ gate.astype(float) / 8
    assert_allclose(
        back(found), argument * special.expit(argument) * (a.astype(float) @ up.astype(float) + 0.25), rtol=2e-6
    )


REDUCERS = {
    "sum": lambda x, axis: x.sum(axis),
    "sum_of_squares": lambda x, axis: (x * x).sum(axis),
    "max": lambda x, axis: x.max(axis, initial=-np.inf),
    "min": lambda x, axis: x.min(axis, initial=np.inf),
    "max_magnitude": lambda x, axis: abs(x).max(axis, initial=0),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64, BF16])
def test_reductions_see_the_result_before_it_is_rounded(there, dtype):
    names = list(REDUCERS)
    for number, (m, k, n) in enumerate([*SHAPES, (600, 3, 9)] if there is np.asarray else SHAPES):
        a, b, old = small(m, k, dtype=dtype), small(k, n, dtype=dtype), small(m, n, dtype=dtype)
        old[1:2, 2:3] = np.nan
        exact = a.astype(float) @ b.astype(float) + old + 300.5
        rows, cols = names[number % 5], names[(number + np.dtype(dtype).itemsize) % 5]
        found = tw.matmul_and_reduce(there(a), there(b), rows=rows, cols=cols, bias=300.5, beta=1, out=there(old))
        assert_array_equal(back(found[0]).astype(float), exact.astype(dtype).astype(float))
        assert_allclose(back(found[1]), REDUCERS[rows](exact, 1), rtol=1e-7)
        assert_allclose(back(found[2]), REDUCERS[cols](exact, 0), rtol=1e-7)


def test_three_products_in_tf32_keep_nearly_all_of_a_floats_bits(there, random):
    a, b = random(40, 50, dtype="f4"), random(50, 30, dtype="f4")
    a[0], a[1, 0], b[0, :2] = np.finfo("f4").max, np.inf, 1
    b[:, 2] = np.eye(50)[0] / 2
    found = back(tw.matmul(there(a), there(b), tf32x3=True))
    assert np.all(abs(found[2:] - a[2:].astype(float) @ b) <= 2**-20 * (abs(a[2:]) @ abs(b)))
    assert_array_equal(found[1, :2], np.inf)
    assert_allclose(found[0, 2], np.finfo("f4").max / 2, rtol=2**-20)


def test_a_refused_call_writes_nothing():
    a, out = np.ones((4, 4), np.float32), np.zeros((4, 4), np.float32)
    for text, options in [
        ("beta, which scales it, is 0", {"addend": a}),
        (r"before_activation has shape \(2, 4\)", {"before_activation": out[:2]}),
        ("before_activation overlaps a", {"before_activation": a}),
        ("out overlaps before_activation", {"before_activation": out[::-1]}),
        ("only one can be", {"tf32": True, "tf32x3": True}),
        ("there is no reducer 'mean'", {"rows": "mean"}),
    ]:
        with pytest.raises(ValueError, match=text):
            tw.matmul_and_reduce(a, a, out=out, **options)
    assert not out.any()
