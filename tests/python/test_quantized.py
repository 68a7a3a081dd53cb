"""Quantized, block-scaled and 2:4 weights. The values are such that every sum is exact."""

import pickle
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import tilework as tw
from narrow_numbers import BF16, E4M3, E5M2, back, shuffled, small
from numpy.testing import assert_allclose, assert_array_equal

E2M1, E8M0 = ml_dtypes.float4_e2m1fn, ml_dtypes.float8_e8m0fnu
SHAPES = [(1, 72, 37), (2, 1100, 5), (3, 33, 70), (5, 136, 17), (20, 61, 19), (0, 8, 3), (2, 0, 3), (2, 8, 0)]
FORMATS = {"mxfp8_e4m3": E4M3, "mxfp8_e5m2": E5M2, "mxfp4": E2M1, "nvfp4": E2M1, "fp8_e4m3": E4M3, "fp8_e5m2": E5M2}


def product(there, a, weights, **options):
    return back(tw.matmul(there(a), weights, out_dtype=np.float32, **options))


def check_products(there, weights, values, m, dtype):
    a = small(m, len(values), dtype=dtype)
    exact = a.astype(float) @ values.astype(float)
    assert_array_equal(product(there, a, weights), exact)
    assert_array_equal(product(there, a, pickle.loads(pickle.dumps(weights)), bias=1, split_k=2), exact + 1)


@pytest.mark.parametrize(("codes", "bits"), [(np.int8, 8), (np.int8, 4), (np.uint8, 8), (np.uint8, 4)])
@pytest.mark.parametrize("has_zero_points", [False, True])
def test_quantized_weights_stand_for_their_shifted_and_scaled_values(there, codes, bits, has_zero_points):
    dice = np.random.default_rng(bits)
    lowest = -(2 ** (bits - 1)) if codes == np.int8 else 0
    for number, (m, k, n) in enumerate(SHAPES):
        size = (8, 24, 2000)[number % 3]
        groups = max(-(-k // size), 1)
        q = dice.integers(lowest, lowest + 2**bits, (k, n)).astype(codes)
        scales = 2.0 ** dice.integers(-2, 2, (groups, n))
        zeros = dice.integers(lowest, lowest + 2**bits, (groups, n)).astype(codes) if has_zero_points else None
        weights = tw.Weights(shuffled(there, q, dice), scales, zero_points=zeros, group_size=size, bits=bits)
        rows = np.arange(k) // size
        values = (q - (zeros[rows] if has_zero_points else 0) * 1.0) * scales[rows]
        check_products(there, weights, values, m, (np.float32, np.float16, BF16)[(number + bits) % 3])


def test_huge_activations_meet_small_scales_without_overflow(there):
    q, a = small(16, 3, dtype=np.int8), small(1, 16) * 2.0**120
    assert_array_equal(product(there, a, tw.Weights(there(q), 2.0**-100)), a.astype(float) @ q * 2.0**-100)


def two_of_four(k, n, dtype):
    ranks = np.random.default_rng(k).random((-(-k // 4), 4, n)).argsort(1).reshape(-(-k // 4) * 4, n)[:k]
    return np.where(ranks < 2, small(k, n), 0).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, BF16])
def test_two_of_four_weights_multiply_as_the_dense_ones_do(there, dtype):
    for m, k, n in [*SHAPES, (70, 390, 66)]:
        b = two_of_four(k, n, dtype)
        weights = tw.Weights(there(b), two_of_four=True)
        check_products(there, weights, b, m, dtype)
    a, out = small(k, 70, dtype=dtype), there(np.zeros((n, 70), np.float32))
    tw.matmul(there(a).swapaxes(0, 1), weights, out=out.swapaxes(0, 1))
    assert_array_equal(back(out).T, a.T.astype(float) @ b.astype(float))


def test_packed_weights_take_the_memory_of_their_codes():
    q = small(512, 128, dtype=np.int8)
    assert tw.Weights(q, 1.0, bits=4).nbytes == q.size // 2 + 4 * 128
    assert tw.Weights(two_of_four(512, 128, np.float16), two_of_four=True).nbytes == q.size + q.size // 8


def quantized_by_ml_dtypes(x, name, block):
    """The elements and the scale of each, by the formats' definitions."""
    element = FORMATS[name]
    largest = np.float32(ml_dtypes.finfo(element).max)
    scales = np.empty_like(x)
    overall = np.abs(x).max(initial=1e-30) / np.float32(448 * 6)
    for i, j in np.ndindex(-(-x.shape[0] // block[0]), -(-x.shape[1] // block[1])):
        part = np.s_[i * block[0] : (i + 1) * block[0], j * block[1] : (j + 1) * block[1]]
        size = np.abs(x[part]).max()
        if name.startswith("mx"):
            scales[part] = np.float32(
                2.0 ** max(np.floor(np.log2(float(size) or 1e-99)) - np.floor(np.log2(largest)), -127)
            ).astype(E8M0)
        elif name == "nvfp4":
            scales[part] = np.float32(np.minimum(size / largest / overall, 448).astype(E4M3)) * overall
        else:
            scales[part] = max(size / largest, np.finfo(np.float32).tiny)
    ratios = np.divide(x, scales, out=np.zeros_like(x), where=scales > 0)
    return np.clip(ratios, -largest, largest).astype(element), scales


@pytest.mark.parametrize("name", FORMATS)
def test_quantizes_as_ml_dtypes_rounds(there, name):
    dice = np.random.default_rng(1)
    for shape, dtype in [((9, 301), np.float32), ((5, 64), BF16), ((3, 7), np.float16), ((0, 4), "f4"), ((4, 0), "f4")]:
        x = dice.standard_normal(shape) * 4.0 ** dice.integers(-4, 5, (shape[0], 1))
        x[:1, :40] = 0
        x[1:2] = dice.integers(-24, 25, shape[1]) / 4  # Many ties.
        x = x.astype(dtype)
        found = tw.quantize(shuffled(there, x, dice), name, (4, 24) if name == "fp8_e5m2" else None)
        elements, scales = quantized_by_ml_dtypes(x.astype(np.float32), name, found.block)
        codes = back(found.codes)
        if name.endswith("fp4"):
            codes = np.stack([codes & 15, codes >> 4], -1).reshape(shape[0], 2 * codes.shape[1])[:, : shape[1]]
        assert_array_equal(codes, elements.view(np.uint8))
        assert_array_equal(back(found.dequantize()), elements.astype(np.float32) * scales)
        assert_array_equal(back(found.T.dequantize()), (elements.astype(np.float32) * scales).T)


@pytest.mark.parametrize("name", FORMATS)
def test_a_number_that_is_not_finite_spoils_only_its_block(there, name):
    x = np.ones((2, 256), np.float32)
    x[0, 0], x[1, 255] = np.inf, np.nan
    found = tw.quantize(there(x), name)
    spoiled = np.zeros(x.shape, bool)
    spoiled[0, : found.block[1]] = spoiled[1, -found.block[1] :] = True
    assert_allclose(back(found.dequantize()), np.where(spoiled, np.nan, 1), rtol=1e-6)
    with pytest.raises(ValueError, match="is not finite"):
        tw.Weights(found.T)


@pytest.mark.parametrize("name", FORMATS)
def test_block_scaled_products_are_those_of_the_values(there, name, random):
    for (m, k, n), other in zip(SHAPES, [name, *FORMATS, name], strict=True):
        a, b = tw.quantize(there(random(m, k, dtype="f4")), other), tw.quantize(there(random(n, k, dtype="f4")), name)
        left, right = back(a.dequantize()), back(b.dequantize()).T.astype(float)
        weights = pickle.loads(pickle.dumps(tw.Weights(b.T)))
        bound = 2e-6 * (abs(left) @ abs(right))
        for found in (
            tw.matmul(a, b.T),
            tw.matmul(a, b.T, row_scales=1, col_scales=1),
            tw.matmul(there(left), weights),
            tw.matmul(there(left), b.T),
        ):
            assert np.all(abs(back(found) - left @ right) <= bound)


def test_every_finite_code_of_a_checkpoint_has_ml_dtypes_value(there):
    for name, element in list(FORMATS.items())[:3]:
        codes = np.arange(256, dtype=np.uint8).reshape(8, 32)
        each = np.stack([codes & 15, codes >> 4], -1).reshape(8, 64) if element == E2M1 else codes
        codes = np.where(np.isfinite(codes.view(element)) | (element == E2M1), codes, 0)
        values = np.nan_to_num(each.view(element).astype(np.float32), posinf=0, neginf=0)
        scale_codes = np.arange(100, 100 + values.size // 32, dtype=np.uint8).reshape(8, -1).view(E8M0)
        values *= scale_codes.astype(np.float32).repeat(32, 1)
        stored = tw.BlockScaled(name, there(codes), scale_codes.view(np.uint8))
        assert_array_equal(back(stored.dequantize()), values)
        assert_array_equal(product(there, np.eye(values.shape[1], dtype="f4"), tw.Weights(stored.T)), values.T)


def stored_examples():
    """What version_1.pickle holds, and the values that each stands for."""
    q = (np.arange(19 * 3).reshape(19, 3) * 7 % 16).astype(np.uint8)
    scales, zeros = np.array([[1, 2, 4], [0.5, 1, 2]]), np.array([[3, 8, 15], [0, 1, 2]])
    rows = np.arange(19) // 16
    sparse = np.where(np.arange(19)[:, None] % 4 % 3 == 0, q, 0).astype(np.float16)
    floats = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6], np.float32)[q % 8] * np.where(q > 7, -1, 1)
    floats[0] = 6
    return [
        (lambda: tw.Weights(q.astype(np.float32)), q),
        (lambda: tw.Weights(q.astype(BF16)), q),
        (lambda: tw.Weights(q.view(np.int8) - 9), q - 9.0),
        (lambda: tw.Weights(q.view(np.int8), scales, group_size=16), q * scales[rows]),
        (lambda: tw.Weights(q, scales, zero_points=zeros, group_size=16, bits=4), (q - zeros[rows]) * scales[rows]),
        (lambda: tw.Weights(sparse, two_of_four=True), sparse),
        *((lambda name=name: tw.Weights(tw.quantize(floats.T, name).T), floats) for name in list(FORMATS)[:3]),
    ]


def test_weights_stored_in_version_1_open_whole():
    stored = pickle.loads(Path(__file__).with_name("version_1.pickle").read_bytes())
    for weights, (make, values) in zip(stored, stored_examples(), strict=True):
        identity = np.eye(19, dtype=weights.dtype if weights is stored[2] or weights.dtype != np.int8 else np.float32)
        assert_array_equal(tw.matmul(identity, weights).astype(float), values)
        assert weights.__getstate__() == make().__getstate__()


def test_damaged_weights_are_refused():
    stored, _ = stored_examples()[4][0]().__getstate__()
    flipped = [stored[:k] + bytes([stored[k] ^ 1]) + stored[k + 1 :] for k in range(len(stored))]
    for damaged in [*flipped, *(stored[:k] for k in range(len(stored))), stored + b"\0"]:
        with pytest.raises(ValueError, match=r"not stored weights|damaged or cut short|reads only 1"):
            tw.Weights.__new__(tw.Weights).__setstate__((damaged, None))


def test_names_what_is_wrong_with_weights():
    q, x = np.full((16, 2), 16, np.uint8), np.ones((4, 64), np.float32)
    for text, call in [
        ("4 unsigned bits hold only 0 to 15", lambda: tw.Weights(q, 1.0, bits=4)),
        (
            "zero_points is 3×2, but must broadcast to 2×2",
            lambda: tw.Weights(q, np.ones((2, 2)), zero_points=np.ones((3, 2))),
        ),
        ("scales is 1×3, but must broadcast", lambda: tw.Weights(q, np.ones(3))),
        ("need scales", lambda: tw.Weights(q.view(np.int8), zero_points=1)),
        ("rows 0 to 3 of b's column 0 hold 4 numbers", lambda: tw.Weights(x, two_of_four=True)),
        ("2:4 weights must be f32, f16 or bf16", lambda: tw.Weights(x.astype(float), two_of_four=True)),
        ("must run down its columns", lambda: tw.Weights(tw.quantize(x, "mxfp4"))),
        ("in this format must be 1×32", lambda: tw.quantize(x, "mxfp4", (2, 32))),
        ("a multiple of 8 columns", lambda: tw.quantize(x, "fp8_e4m3", (2, 12))),
        ("there is no format 'fp6'", lambda: tw.quantize(x, "fp6")),
        ("scale_codes of x are 16×2, but must be 16×1", lambda: tw.BlockScaled("mxfp4", q, q).dequantize()),
    ]:
        with pytest.raises(ValueError, match=text):
            call()
