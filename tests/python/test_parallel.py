"""The parallel primitives against NumPy."""

import itertools

import ml_dtypes
import numpy as np
import pytest
import tilework as tw
from numpy.testing import assert_allclose, assert_array_equal

UFUNCS = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum} | {
    name: getattr(np, name) for name in map("_".join, itertools.product(["bitwise", "logical"], ["and", "or", "xor"]))
}
SHAPES = [(0,), (1,), (70001,), (3, 0), (0, 3), (5, 40, 3), (300, 400)]


@pytest.fixture(params=["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"])
def numbers(request):
    """Makes arrays of small whole numbers, with NaNs and both zeros among the real ones if asked."""
    generator = np.random.default_rng(0)

    def make(shape, special=False, most=50):
        x = generator.integers(-most, most + 1, shape).astype(request.param)
        if special and x.dtype.kind == "f":
            odd = generator.random(shape) < 0.1
            x[odd] = generator.choice([np.nan, -np.nan, 0.0, -0.0, np.inf], odd.sum())
        return x

    return make


def axes_of(shape):
    return [None, *range(-1, len(shape))]


def assert_identical(found, expected):
    assert type(found) is type(expected)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.flags.c_contiguous
    assert found.tobytes() == expected.tobytes()


def test_sorts_are_numpys_stable_ones_to_the_bit(numbers):
    for shape in SHAPES:
        x = numbers(shape, special=True)
        for axis in axes_of(shape):
            assert_identical(tw.argsort(x, axis), np.argsort(x, axis, kind="stable"))
            assert_identical(tw.sort(x, axis), np.sort(x, axis, kind="stable"))


def test_descending_sorts_and_top_k_keep_ties_in_order(numbers):
    x = numbers((300, 7), special=True, most=5 if numbers(1).dtype != np.uint64 else 0)
    order = np.argsort(-x.astype(float), 0, kind="stable")
    assert_identical(tw.argsort(x, 0, descending=True), order)
    assert_identical(tw.sort(x, 0, descending=True), np.take_along_axis(x, order, 0))
    values, places = tw.top_k(x, 20, 0)
    assert_identical(places, order[:20])
    assert_identical(values, np.take_along_axis(x, order[:20], 0))
    assert_array_equal(tw.top_k(x, 2, largest=False)[0], np.sort(x)[:, :2])


def test_partition_puts_one_item_in_place(numbers):
    x = numbers((900, 3), special=True)
    found, expected = tw.partition(x, -400, axis=0), np.sort(x, 0, kind="stable")
    assert_array_equal(
        np.concatenate([np.sort(part, 0, kind="stable") for part in np.split(found, [500, 501])]), expected
    )


@pytest.mark.parametrize("op", UFUNCS)
def test_reductions_and_scans_have_numpys_values_and_types(numbers, op):
    for shape in [(1,), (2000,), (5, 40, 3), (3, 0)]:
        x = numbers(shape, most=1)
        if "bitwise" in op and x.dtype.kind == "f":
            with pytest.raises(TypeError, match="have no bitwise"):
                tw.reduce(x, op)
            continue
        for axis in axes_of(shape) + [(0, 2)] * (x.ndim == 3):
            if op in ("min", "max") and x.size == 0 and axis != 0:
                with pytest.raises(ValueError, match="empty"):
                    tw.reduce(x, op, axis=axis)
                continue
            for keepdims in False, True:
                expected = UFUNCS[op].reduce(x, axis, keepdims=keepdims)
                assert_array_equal(tw.reduce(x, op, axis=axis, keepdims=keepdims), expected, strict=True)
            if not isinstance(axis, tuple):
                expected = UFUNCS[op].accumulate(x.ravel() if axis is None else x, axis or 0)
                assert_array_equal(tw.scan(x, op, axis=axis), expected, strict=True)


def test_extremes_are_found_as_numpy_finds_them(numbers):
    for shape, special in itertools.product([(1,), (70001,), (5, 40, 3), (300, 400)], [False, True]):
        x = numbers(shape, special)
        for axis in axes_of(shape):
            assert_identical(tw.argmin(x, axis), np.argmin(x, axis))
            assert_identical(tw.argmax(x, axis, keepdims=True), np.argmax(x, axis, keepdims=True))


def test_unique_select_and_searchsorted_are_numpys(numbers):
    for shape in SHAPES:
        x = numbers(shape, special=True)
        # NumPy's unstable sort can leave float16 out of order.
        items, counts = np.unique(x.astype("f4" if x.dtype == "f2" else x.dtype), return_counts=True)
        assert_array_equal(tw.unique(x), items.astype(x.dtype), strict=True)
        assert_identical(tw.unique(x, return_counts=True)[1], counts)
        assert_identical(tw.select(x, x > 0), x[x > 0])
        mask = np.arange(shape[0]) % 3
        assert_identical(tw.select(x, mask, axis=0), np.compress(mask, x, axis=0))
        table = np.sort(numbers(200, special=True), kind="stable")
        for side in "left", "right":
            assert_identical(tw.searchsorted(table, x, side), np.searchsorted(table, x, side))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "u1"])
@pytest.mark.parametrize(
    "arguments", [(), (7, (0.1, 0.8)), (1000,), (1000, (-100, 100)), ([-5, 0, 0, 0.3, np.inf],), ("sturges",)]
)
def test_histograms_are_numpys(random, dtype, arguments):
    x = (np.abs(random(50000)) * (1 if dtype[0] == "f" else 30)).round(1).astype(dtype)
    for found, expected in zip(tw.histogram(x, *arguments), np.histogram(x, *arguments), strict=True):
        assert_identical(found, expected)
    assert_allclose(tw.histogram(x, density=True)[0], np.histogram(x, density=True)[0])


def test_any_layout_gives_the_same_bits(random, laid_out):
    for x in random(40000), random(30, 50):
        for function in tw.sort, tw.argsort, tw.scan, tw.reduce, tw.argmin, tw.unique:
            assert_identical(function(laid_out(x)), function(x))
        assert_array_equal(tw.select(laid_out(x), laid_out(x > 0)), x[x > 0])


def test_segments_and_keys_group_the_items(random):
    x, offsets = random(100), [0, 0, 7, 60, 100]
    parts = np.split(x, offsets[1:-1])
    assert_allclose(tw.reduce(x, offsets=offsets), [part.sum() for part in parts])
    assert_allclose(tw.scan(x, offsets=offsets), np.concatenate([part.cumsum() for part in parts]))
    assert_identical(tw.sort(x, offsets=offsets), np.concatenate([np.sort(part) for part in parts]))
    keys, greatest = tw.reduce_by_key(np.repeat([4, 9, 4], [7, 53, 40]), x, "max")
    assert (keys.tolist(), greatest.tolist()) == ([4, 9, 4], [part.max() for part in parts[1:]])


def test_a_scan_may_be_exclusive_wider_or_in_place():
    ones = np.ones(260, np.uint8)
    assert tw.scan(ones)[-1] == 260
    assert tw.scan(ones, dtype=np.uint8)[-1] == 4
    assert tw.scan(ones, dtype=np.float32, exclusive=True)[[0, -1]].tolist() == [0, 259]
    for axis, order in itertools.product([0, 1], "CF"):
        x = np.ones((3, 4), np.float32, order)
        assert tw.scan(x, out=x, axis=axis) is x
        assert_array_equal(x, np.ones((3, 4)).cumsum(axis))


def test_bfloat16_is_a_number(random):
    x = random(3000).astype(ml_dtypes.bfloat16)
    wide = x.astype(np.float32)
    assert_identical(tw.sort(x), np.sort(wide).astype(x.dtype))
    assert_identical(tw.scan(x), tw.scan(wide).astype(x.dtype))
    assert tw.reduce(x, "max") == wide.max()
    assert_identical(tw.histogram(x)[0], np.histogram(wide)[0])


@pytest.mark.parametrize("dtype", [complex, object, "U3", "M8[s]"])
def test_anything_can_be_selected(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    assert_array_equal(tw.select(x, [[1, 0, 0], [0, 1, 1]]), x.ravel()[[0, 4, 5]], strict=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: tw.scan(x[:-1], out=x[1:]), ValueError, "partly overlaps"),
        (lambda x: tw.scan(np.ones(3), out=x), ValueError, "has shape"),
        (lambda x: tw.scan(x, out=x, offsets=[0, 4, 2, 6]), ValueError, r"offsets\[2\] is 2"),
        (lambda x: tw.sort(x, offsets=[0, 4]), ValueError, "from 0 to the length"),
        (lambda x: tw.reduce(x, offsets=[0, 1.5, 6]), ValueError, "integers"),
        (lambda x: tw.reduce(x, "mean"), ValueError, "must be one of sum"),
        (lambda x: tw.reduce(x, axis=(0, -1)), ValueError, "twice"),
        (lambda x: tw.sort(x, axis=1), np.exceptions.AxisError, "out of bounds"),
        (lambda x: tw.sort(x * 1j), TypeError, "complex128"),
        (lambda x: tw.select(x, [True]), ValueError, "shape"),
        (lambda x: tw.argmin(x[:0]), ValueError, "empty"),
        (lambda x: tw.top_k(x, 7), ValueError, "6 items"),
        (lambda x: tw.partition(x, 6), ValueError, "6 items"),
        (lambda x: tw.reduce_by_key(x, x[1:]), ValueError, "shape"),
        (lambda x: tw.histogram(x * np.nan), ValueError, "not finite"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(call, error, message):
    x = np.arange(6.0)
    with pytest.raises(error, match=message):
        call(x)
    assert_array_equal(x, np.arange(6))


def test_corners_follow_numpy():
    halves = np.full(4, 0.5)
    assert_array_equal(tw.scan(halves, out=np.empty(4, "i8")), np.cumsum(halves, out=np.empty(4, "i8")))
    times = 2**60 + np.arange(10)
    assert_array_equal(tw.histogram(times, times[[0, 3, 9]])[0], [3, 7])
    many = np.arange(300)[::-1]
    assert tw.partition(many, np.int8(-1))[-1] == 299
    assert tw.partition(np.empty((2, 0)), 0).shape == (2, 0)
    for axis in 0, -1:
        assert (tw.reduce(np.array(3), axis=axis), tw.argmin(np.array(3), axis)) == (3, 0)
        assert tw.scan(np.array(3), axis=axis).tolist() == [3]
    with pytest.raises(ValueError, match="must be one of"):
        tw.reduce(many, np.add)
    for function in tw.reduce, tw.scan, tw.sort:
        with pytest.raises(TypeError, match="mask would be ignored"):
            function(np.ma.masked_less(many, 5))
